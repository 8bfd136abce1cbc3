// Plays the sample of a voice without leaving the list of voices.

const form = /** @type {HTMLFormElement} */ (document.getElementById("sample"));
const status = /** @type {HTMLElement} */ (document.getElementById("sample-status"));
const audio = /** @type {HTMLAudioElement} */ (document.querySelector("audio"));

/**
 * Each voice's sample. It is kept because the provider may charge for it.
 * @type {Map<string, Promise<string>>}
 */
const samples = new Map();
let wantedVoice = "";

/** Returns the audio as a `data:` address, or fails with the server's reason. */
async function fetchSample(/** @type {HTMLButtonElement} */ button) {
  const fields = /** @type {string[][]} */ ([...new FormData(form, button)]);
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(fields) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const source = page.querySelector("audio")?.getAttribute("src");
  if (!source) throw new Error(page.querySelector("main p")?.textContent ?? "The sample could not be made.");
  return source;
}

async function playSample(/** @type {HTMLButtonElement} */ button) {
  const voice = (wantedVoice = button.value);
  const sample = samples.get(voice) ?? fetchSample(button);
  samples.set(voice, sample);
  audio.pause();
  status.textContent = `Making a sample of ${voice}…`;
  try {
    const source = await sample;
    if (voice !== wantedVoice) return;
    Object.assign(audio, { src: source, autoplay: true, hidden: false });
    status.textContent = `Sample of ${voice}`;
  } catch (error) {
    samples.delete(voice);
    if (voice === wantedVoice) status.textContent = /** @type {Error} */ (error).message;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void playSample(/** @type {HTMLButtonElement} */ (event.submitter));
});
