// Everybody who is enrolled. The server searches and pages, so the page holds only what is asked for.

import { fill, h } from "../dom.js";
import { input } from "../forms.js";
import { button, caption, empty, linkButton, page, row, tag } from "../parts.js";
import { complain, latestOnly } from "../tasks.js";
import { count, nameOf } from "../words.js";

const PAGE = 50;
const TYPING_MS = 150;
const HUES = 360;
const BARS = {
  no_consent: ["No consent", "bad"],
  suspended: ["Suspended", "bad"],
  expired: ["Expired", "warn"],
  not_started: ["Not started", "warn"],
  no_photo: ["No photo", "warn"],
  pin_locked: ["PIN locked", "bad"],
};

export async function people({ api, status }) {
  const search = input({ type: "search", placeholder: "Search by name or ID", "aria-label": "Search people" });
  const list = h("ul", { class: "lines" });
  const nobody = h("div", { role: "status" });
  const more = button("Show more", () => load(next), { class: "more" });
  const ask = latestOnly((after) => api.get("subjects", { q: search.value.trim(), limit: PAGE, after }));
  let next, typing;

  async function load(after) {
    const found = await ask(after);
    if (!found) return;
    const lines = found.items.map(line);
    if (after) list.append(...lines);
    else fill(list, lines);
    if (after) lines[0]?.firstChild.focus({ preventScroll: true });
    next = found.next;
    more.hidden = !next;
    fill(nobody, !list.children.length && (search.value.trim()
      ? empty("people", "Nobody matches", "Try a part of a name or an ID.")
      : empty("people", "Nobody is enrolled yet", "Enrol a person from the camera, or from photos.")));
  }

  search.oninput = () => {
    more.hidden = true; // its cursor belongs to the last search
    clearTimeout(typing);
    typing = setTimeout(() => load().catch(complain), TYPING_MS);
  };
  await Promise.all([load(), status.refresh()]);
  return page(
    {
      title: "People",
      lead: status.model && `${count(status.model.subjects, "person", "people")} enrolled`,
      actions: linkButton("Enrol a person", "#/enrol", { symbol: "plus", primary: true }),
    },
    h("section", { class: "card flush" }, h("header", {}, search), list, nobody, more));
}

/** Why this person matches nowhere, as a tag; or nothing. */
export function standing({ barred }) {
  return barred && tag(...BARS[barred]);
}

function line(person) {
  const details = [person.display_name && person.subject, count(person.images, "photo"), person.groups.join(", ")];
  return h("li", {}, h("a", { href: `#/person/${person.subject_id}` },
    avatar(person),
    caption(nameOf(person), details.filter(Boolean).join(" · ")),
    row(standing(person))));
}

function avatar(person) {
  const initials = nameOf(person).match(/(?<![\p{L}\p{N}\p{M}'’])[\p{L}\p{N}]/gu) ?? [];
  const hue = parseInt(person.subject_id.slice(0, 4), 16) % HUES;
  return h("span", { class: "avatar", "aria-hidden": "true", "--hue": hue }, initials.slice(0, 2).join("").toUpperCase());
}
