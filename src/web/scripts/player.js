// Adds to the browser's own player: it remembers its place, marks the current chapter, skips, jumps
// without a reload, and goes on into chapters that are finished while it plays.
//
// A chapter whose link has `data-start` is played from there in the whole file, and any other from
// a file of its own. A place is kept as a chapter and a time in it, which fits both.

/** @typedef {{ chapter: number, seconds: number }} Place */

const SKIP_SECONDS = 30;
/** A browser may land slightly before the time that it was asked to seek to. */
const SEEK_TOLERANCE_SECONDS = 0.05;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const player = byId("player");
const audio = /** @type {HTMLAudioElement} */ (player.querySelector("audio"));
const wholeFile = `/audiobooks/${String(player.dataset.audiobook)}/audio.mp3`;
const placeKey = `place:${String(player.dataset.audiobook)}`;

/** The links to the chapters that can be played. `live.js` replaces them as a job goes on. */
const links = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("a[data-chapter]"))];
const chapterOf = (/** @type {HTMLElement} */ link) => Number(link.dataset.chapter);
const linkTo = (/** @type {number} */ chapter) => links().find((link) => chapterOf(link) === chapter);
const fileOf = (/** @type {HTMLElement} */ link) => `${wholeFile}?chapter=${String(chapterOf(link))}`;
const startOf = (/** @type {HTMLElement} */ link) => Number(link.dataset.start ?? 0);
const chapterIn = (/** @type {string} */ address) => Number(new URL(address).searchParams.get("chapter"));

/** @returns {Place | undefined} */
function currentPlace() {
  if (!audio.src) return undefined;
  const { currentTime } = audio;
  const chapter = chapterIn(audio.src);
  if (chapter) return { chapter, seconds: currentTime };
  const link = links().findLast((link) => startOf(link) <= currentTime + SEEK_TOLERANCE_SECONDS);
  return link && { chapter: chapterOf(link), seconds: Math.max(0, currentTime - startOf(link)) };
}

function load(/** @type {string} */ file) {
  if (audio.getAttribute("src")?.split("#")[0] === file) return;
  // A new source would otherwise reset the speed that the listener chose.
  audio.defaultPlaybackRate = audio.playbackRate;
  audio.src = file;
  player.hidden = false;
}

function play() {
  // If the browser refuses, its player stays paused for the listener to start.
  audio.play().catch(() => undefined);
}

function goTo(/** @type {HTMLElement} */ link, seconds = 0) {
  load(link.dataset.start ? wholeFile : fileOf(link));
  audio.currentTime = startOf(link) + seconds;
  markChapter();
}

function playFrom(/** @type {HTMLElement} */ link) {
  goTo(link);
  play();
}

function skip(/** @type {number} */ seconds) {
  const target = audio.currentTime + seconds;
  const previous = links().findLast((link) => chapterOf(link) < chapterIn(audio.src));
  if (target >= 0 || !previous) {
    audio.currentTime = Math.max(0, target);
    return;
  }
  // The length of the previous chapter is known only once its own file has begun to load.
  const wasPlaying = !audio.paused;
  const seekFromEnd = () => (audio.currentTime = Math.max(0, audio.duration + target));
  audio.addEventListener("loadedmetadata", seekFromEnd, { once: true });
  load(fileOf(previous));
  if (wasPlaying) play();
}

function markChapter() {
  const current = linkTo(currentPlace()?.chapter ?? 0);
  if (!current || current.ariaCurrent) return;
  for (const link of links()) link.ariaCurrent = link === current ? "true" : null;
  const title = current.querySelector("bdi")?.textContent;
  byId("playing").textContent = title ?? "";
  navigator.mediaSession.metadata = new MediaMetadata({
    title,
    album: document.querySelector("h1")?.textContent,
    artist: document.getElementById("author")?.textContent,
  });
}

/** Shows the player once the first chapter is spoken, and plays the next when one has ended. */
function advance() {
  const place = currentPlace();
  const next = links().find((link) => chapterOf(link) > (place?.chapter ?? 0));
  if (next && !place) goTo(next);
  else if (next && audio.ended) playFrom(next);
  else markChapter();
}

function savePlace() {
  if (audio.readyState === HTMLMediaElement.HAVE_NOTHING) return;
  const isInLastChapter = document.querySelector(".chapters > :last-child > [aria-current]");
  if (audio.ended && isInLastChapter) localStorage.removeItem(placeKey);
  else localStorage.setItem(placeKey, JSON.stringify(currentPlace()));
}

function restorePlace() {
  /** @type {unknown} */
  const saved = JSON.parse(localStorage.getItem(placeKey) ?? "null");
  const place = /** @type {Place | null} */ (saved);
  const link = place && linkTo(place.chapter);
  const [first] = links();
  if (link) goTo(link, place.seconds);
  else if (first) goTo(first);
}

document.addEventListener("click", (event) => {
  const control = /** @type {Element} */ (event.target).closest("[data-chapter], [data-skip]");
  if (!(control instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.dataset.skip) skip(Number(control.dataset.skip));
  else playFrom(control);
});
document.addEventListener("liveupdate", advance);
audio.addEventListener("ended", advance);
audio.addEventListener("timeupdate", markChapter);
audio.addEventListener("timeupdate", savePlace);
navigator.mediaSession.setActionHandler("seekbackward", skip.bind(null, -SKIP_SECONDS));
navigator.mediaSession.setActionHandler("seekforward", skip.bind(null, SKIP_SECONDS));
byId("controls").hidden = false;

// An address that names a chapter starts there. It is dropped, so that a reload keeps the place.
const asked = linkTo(chapterIn(location.href));
history.replaceState(null, "", location.pathname);
audio.autoplay = false;
if (asked) playFrom(asked);
else restorePlace();
