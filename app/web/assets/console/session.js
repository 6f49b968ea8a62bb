// Signing in. The key stays with this tab, unless its holder asks the device to remember it.

import { Api, Problem } from "../shared/api.js";
import { fill, h } from "./dom.js";
import { checkbox, choice, field, form } from "./forms.js";

const STORED = "rdlrr.console-key";
const FAREWELL = "rdlrr.farewell";
const LAST_SIGN_OUT = "rdlrr.last-sign-out";
const LINK = "#key=";

export function signInLink(key) {
  return `${location.origin}${location.pathname}${LINK}${key}`;
}

export function isSignInLink() {
  return location.hash.startsWith(LINK);
}

/** Resolves with `{ api, me, isAdmin }`, after asking for a key if need be. */
export async function signIn(root) {
  let complaint = sessionStorage.getItem(FAREWELL);
  sessionStorage.removeItem(FAREWELL);
  obeySignOut();
  // A tab that is open hears of it at once, and one that was put away when it comes back.
  for (const event of ["storage", "pageshow"]) addEventListener(event, () => obeySignOut() && restart());
  if (isSignInLink()) {
    sessionStorage.setItem(STORED, location.hash.slice(LINK.length));
    history.replaceState(null, "", location.pathname);
  }
  const key = sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED);
  try {
    if (key) return await open(key);
  } catch (problem) {
    if (problem.status === 401) forget();
    complaint = problem.message;
  }
  return askForKey(root, complaint);
}

/** In every tab of this browser. */
export function signOut() {
  forget();
  localStorage.setItem(LAST_SIGN_OUT, Date.now());
  restart();
}

/** Drops this tab's key, and answers true, if any tab has signed out since this one last looked. */
function obeySignOut() {
  const last = localStorage.getItem(LAST_SIGN_OUT);
  if (!last || last === sessionStorage.getItem(LAST_SIGN_OUT)) return false;
  sessionStorage.setItem(LAST_SIGN_OUT, last);
  sessionStorage.removeItem(STORED);
  return true;
}

function onInvalidKey() {
  forget();
  sessionStorage.setItem(FAREWELL, "Your key was revoked, or has expired. Sign in with another.");
  restart();
}

/** Reloading leaves nothing of the session in the page. */
function restart() {
  history.replaceState(null, "", location.pathname);
  location.reload();
}

/** Goes on in this tab with another key. */
export function switchKey(key) {
  forget();
  sessionStorage.setItem(STORED, key);
  location.reload();
}

function forget() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(STORED);
}

async function open(key) {
  const me = await new Api(key).get("me");
  if (me.role === "kiosk") {
    throw new Problem({ code: "forbidden", detail: "This is a kiosk's key. Use an admin, enroller or viewer key." });
  }
  const api = new Api(key, { onInvalidKey });
  return { api, me, isAdmin: me.role === "admin" };
}

function askForKey(root, complaint) {
  return new Promise((resolve) => {
    const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
    const remember = checkbox(false);
    const onSubmit = async () => {
      const session = await open(key.value.trim());
      forget();
      (remember.checked ? localStorage : sessionStorage).setItem(STORED, key.value.trim());
      resolve(session);
    };
    const hint = ["Ask an admin for one, or run ", h("code", {}, "rdlrr admin-key"), " on the server's machine."];
    fill(root, h("main", { class: "gate" },
      form({ submit: "Sign in", onSubmit },
        h("img", { src: "assets/icon.svg", alt: "", width: 56, height: 56 }),
        h("h1", {}, "Sign in to rdlrr"),
        field("Admin or enroller key", key, hint),
        choice("Stay signed in on this device", remember))));
    root.querySelector(".error").textContent = complaint;
    key.focus();
  });
}
