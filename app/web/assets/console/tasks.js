// Running requests on a user's behalf, and telling them how it went.

import { sleep } from "../shared/time.js";
import { h } from "./dom.js";

const TOAST_MS = { good: 4000, bad: 8000 };

export function toast(text, tone = "good") {
  const note = h("p", { class: `toast ${tone}` }, text);
  document.getElementById("toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS[tone]);
}

export function complain(error) {
  if (!error.code) console.error(error);
  toast(error.message, "bad");
}

/** A second press meanwhile does nothing. The button is not disabled, since that would drop the focus. */
export async function whileBusy(button, work, onError = complain) {
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    onError(error);
  } finally {
    button.removeAttribute("aria-busy");
  }
}

/** Repeat while the tab is in view. The shell reports a lost server, so failures only wait for the next turn. */
export async function poll(ms, signal, work) {
  for (await sleep(ms); !signal.aborted; await sleep(ms)) {
    if (!document.hidden) await work().catch((error) => error.code || console.error(error));
  }
}

/** Wraps `ask` so that it answers null once a later call has overtaken it. */
export function latestOnly(ask) {
  let calls = 0;
  return async (...values) => {
    const call = ++calls;
    try {
      const answer = await ask(...values);
      return call === calls ? answer : null;
    } catch (error) {
      if (call === calls) throw error;
      return null;
    }
  };
}
