// Everybody who is enrolled. The server searches and pages, so the page holds only what is asked for.

import { fill, h } from "../dom.js";
import { input, select } from "../forms.js";
import { button, caption, empty, linkButton, page, row, tag } from "../parts.js";
import { complain, latestOnly } from "../tasks.js";
import { count, dateText, nameOf } from "../words.js";
import { addWithoutPhoto } from "./pin.js";
import { Selection } from "./selection.js";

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
const STANDINGS = {
  "Any standing": {},
  Suspended: { suspended: true },
  "Not suspended": { suspended: false },
  "Expiring in 7 days": { expires_within: 7 },
  "Expiring in 30 days": { expires_within: 30 },
};

export async function people(session) {
  const { api, status, isAdmin, argument } = session;
  const groups = await api.all("groups");
  const groupNames = Object.fromEntries(groups.map(({ id, name }) => [id, name]));
  const group = select({ "": "Any group", ...groupNames }, { "aria-label": "Group", value: argument in groupNames ? argument : "" });
  const state = select(Object.fromEntries(Object.keys(STANDINGS).map((name) => [name, name])), { "aria-label": "Standing" });
  const order = select({ name: "By name", subject: "By ID" }, { "aria-label": "Order" });
  const search = input({ type: "search", placeholder: "Search by name, ID or badge", "aria-label": "Search people" });
  const list = h("ul", { class: "lines" });
  const nobody = h("div", { role: "status" });
  const more = button("Show more", () => load(next), { class: "more" });
  const only = () => ({ q: search.value.trim(), group: groupNames[group.value], ...STANDINGS[state.value] });
  const ask = latestOnly((after) => api.get("subjects", { ...only(), order: order.value, limit: PAGE, after }));
  const selection = new Selection({ api, isAdmin, everybody: () => api.all("subjects", only()), onChange: session.reload });
  let next, typing;

  async function load(after) {
    const found = await ask(after);
    if (!found) return;
    const lines = found.items.map((person) => line(person, selection.box(person)));
    if (after) list.append(...lines);
    else fill(list, lines);
    if (after) lines[0]?.lastChild.focus({ preventScroll: true });
    next = found.next;
    more.hidden = !next;
    fill(nobody, !list.children.length && (search.value.trim() || group.selectedIndex || state.selectedIndex
      ? empty("people", "Nobody matches", "Try a part of a name or an ID, or fewer filters.")
      : empty("people", "Nobody is enrolled yet", "Enrol a person from the camera, or from photos.")));
  }

  async function addByPin() {
    const added = await addWithoutPhoto(session, groups);
    if (added) location.hash = `#/person/${added.subject_id}`;
  }

  search.oninput = group.onchange = state.onchange = order.onchange = () => {
    more.hidden = true; // its cursor belongs to the last search
    clearTimeout(typing);
    typing = setTimeout(() => load().catch(complain), TYPING_MS);
  };
  await Promise.all([load(), status.refresh()]);
  return page(
    {
      title: "People",
      lead: status.model && `${count(status.model.subjects, "person", "people")} enrolled with photos`,
      actions: [
        linkButton("Groups", "#/groups"),
        isAdmin && button("Add with no photo", addByPin),
        linkButton("Import a list", "#/import"),
        linkButton("Enrol a person", "#/enrol", { symbol: "plus", primary: true }),
      ],
    },
    h("section", { class: "card flush" }, h("header", { class: "finder" }, search, group, state, order), list, nobody, more),
    selection.element);
}

/** Why this person matches nowhere, as a tag; or nothing. */
export function standing({ barred }) {
  return barred && tag(...BARS[barred]);
}

function line(person, box) {
  const details = [
    person.display_name && person.subject,
    count(person.images, "photo"),
    person.has_pin && "PIN",
    person.groups.join(", "),
    person.expires_at && `until ${dateText(person.expires_at)}`,
  ];
  return h("li", { class: "selectable" }, h("label", {}, box), h("a", { href: `#/person/${person.subject_id}` },
    avatar(person),
    caption(nameOf(person), details.filter(Boolean).join(" · ")),
    row(standing(person))));
}

function avatar(person) {
  const initials = nameOf(person).match(/(?<![\p{L}\p{N}\p{M}'’])[\p{L}\p{N}]/gu) ?? [];
  const hue = parseInt(person.subject_id.slice(0, 4), 16) % HUES;
  return h("span", { class: "avatar", "aria-hidden": "true", "--hue": hue }, initials.slice(0, 2).join("").toUpperCase());
}
