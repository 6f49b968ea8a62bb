// Trading a one-time code for the kiosk's key, which the browser keeps through reboots.

import { Api } from "../shared/api.js";

const STORED = "rdlrr.kiosk-key";
const NEW_LINK = "rdlrr.kiosk-new-link"; // the code of one that has not paired; the old door waits on it
const OLD_LINKS = "rdlrr.kiosk-old-links"; // a kiosk browser may open the same link at every start

/** The key: from a code in the address, from last time, or else from a code that somebody types. */
export async function obtainKey(complaint = "") {
  const linked = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  if (linked && !oldLinks().includes(linked)) localStorage.setItem(NEW_LINK, linked);
  const code = localStorage.getItem(NEW_LINK);
  const failure = code && (await pair(code).catch((problem) => problem.message));
  if (failure || !localStorage.getItem(STORED)) await askForCode(failure || complaint);
  if (code) localStorage.setItem(OLD_LINKS, JSON.stringify([...oldLinks(), code]));
  localStorage.removeItem(NEW_LINK);
  return localStorage.getItem(STORED);
}

export function forgetKey(key) {
  if (localStorage.getItem(STORED) === key) localStorage.removeItem(STORED);
}

function oldLinks() {
  return JSON.parse(localStorage.getItem(OLD_LINKS) ?? "[]");
}

async function pair(code) {
  const { key } = await new Api(code).post("pair");
  localStorage.setItem(STORED, key);
  navigator.storage?.persist?.();
}

async function askForCode(complaint) {
  const page = document.getElementById("pairing");
  const form = page.querySelector("form");
  const error = page.querySelector(".error");
  const keep = document.getElementById("keep-door");
  error.textContent = complaint;
  keep.hidden = !localStorage.getItem(STORED);
  page.hidden = false;
  form.reset();
  form.elements.code.focus();
  await new Promise((paired) => {
    keep.onclick = paired;
    form.onsubmit = (event) => {
      event.preventDefault();
      pair(form.elements.code.value).then(paired, (problem) => (error.textContent = problem.message));
    };
  });
  form.elements.code.blur();
  page.hidden = true;
}
