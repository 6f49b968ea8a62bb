// What surrounds every view: navigation, who is signed in, and warnings about the server.

import { icon } from "../shared/icons.js";
import { fill, h } from "./dom.js";
import { button, caption, notice, tag } from "./parts.js";
import { signOut } from "./session.js";
import { STATES } from "./status.js";
import { printedKeyNotice } from "./views/keys.js";
import { capitalised } from "./words.js";

export function shell({ api, me, status }, sections, main) {
  const state = h("a", { class: "state", href: "#/model" });
  const warnings = h("div", { class: "warnings stack", role: "status" });
  const keyNotice = me.expires_at && printedKeyNotice({ api, me });
  status.watch(() => {
    fill(state, status.problem ? tag("Offline", "bad") : tag(...STATES[status.model.state]));
    fill(warnings, keyNotice, warningsAbout(status));
  });
  return h("div", { class: "shell" },
    h("header", { class: "side" },
      h("a", { class: "brand", href: "#/" }, h("img", { src: "assets/icon.svg", alt: "", width: 30, height: 30 }), "rdlrr"),
      state,
      h("nav", { "aria-label": "Sections" },
        sections.map(({ path, label, symbol }) => h("a", { href: `#/${path}` }, icon(symbol), label))),
      h("div", { class: "account" },
        caption(me.name, capitalised(me.role)),
        button("", () => signOut(), { symbol: "leave", class: "quiet", "aria-label": "Sign out", title: "Sign out" }))),
    h("div", { class: "content" }, warnings, main));
}

export function markCurrent(path) {
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${path}` ? "page" : null;
  }
}

function warningsAbout({ problem, model }) {
  if (problem) return notice("bad", "Reconnecting", h("p", {}, problem.message));
  const missing = model.weights.filter((file) => !file.present);
  const recognition = model.detector ? "Faces are still recognised, but less well." : "No face can be found in a photo.";
  return [...new Set(missing.map((file) => file.purpose))].map((purpose) =>
    notice("warn", `The ${purpose} weights are missing`,
      h("p", {}, purpose === "picture check" ? "Only the head-turn challenge stops a photo that is held up to a door." : recognition),
      h("details", {}, h("summary", {}, "How to add them"),
        missing.filter((file) => file.purpose === purpose).map((file) => `${file.advice} `), "Then restart the server.")));
}
