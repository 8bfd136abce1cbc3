// Keeps a page up to date while a job runs, without the reload that would stop its player.
// It fetches the page again, and replaces each element marked `data-live` that has changed.

const INTERVAL_MS = 3000;
const LIVE = "[data-live]";

/** Each element as the server last sent it. Other scripts may have changed it since. */
const received = new Map(Array.from(document.querySelectorAll(LIVE), (element) => [element.id, element.outerHTML]));

/** @returns {Promise<boolean>} True if more changes are to come. */
async function update() {
  const response = await fetch(location.href);
  // The page has been deleted or hidden, or the sign-in has ended. A reload says which.
  if (response.status === 404 || response.status === 403 || response.redirected) {
    location.reload();
    return false;
  }
  if (!response.ok) return true;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const element of page.querySelectorAll(LIVE)) {
    if (received.get(element.id) === element.outerHTML) continue;
    received.set(element.id, element.outerHTML);
    document.getElementById(element.id)?.replaceWith(element);
  }
  document.dispatchEvent(new Event("liveupdate"));
  return page.querySelector('script[src$="/live.js"]') !== null;
}

async function poll() {
  // A tab in the background still needs new chapters if someone is listening to it.
  const isInUse = !document.hidden || Boolean(document.querySelector("audio")?.played.length);
  const isUnfinished = !isInUse || (await update().catch(() => true));
  if (isUnfinished) setTimeout(() => void poll(), INTERVAL_MS);
}

setTimeout(() => void poll(), INTERVAL_MS);
