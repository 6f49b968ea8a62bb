// Trading a one-time code for the kiosk's key, which the browser keeps through reboots.

import { Api } from "../shared/api.js";

const STORED = "rdlrr.kiosk-key";

/** The key: from a code in the address, from last time, or else from a code that somebody types. */
export async function obtainKey(complaint = "") {
  const code = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  // A used code does not unpair: a kiosk browser may open the same link at every start.
  if (code) await pair(code).catch((problem) => (complaint = problem.message));
  if (!localStorage.getItem(STORED)) await askForCode(complaint);
  return localStorage.getItem(STORED);
}

export function forgetKey(key) {
  if (localStorage.getItem(STORED) === key) localStorage.removeItem(STORED);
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
  error.textContent = complaint;
  page.hidden = false;
  form.reset();
  form.elements.code.focus();
  await new Promise((paired) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      pair(form.elements.code.value).then(paired, (problem) => (error.textContent = problem.message));
    };
  });
  form.elements.code.blur();
  page.hidden = true;
}
