// Who can open this door, and why can't this person? The server answers, by the rules that the doors follow.

import { fill, h } from "../dom.js";
import { dialog, field } from "../forms.js";
import { button, caption, card, row, tag } from "../parts.js";
import { complain, latestOnly } from "../tasks.js";
import { count, nameOf, reasonText } from "../words.js";
import { timeIn, timeInput } from "./person-fields.js";

export async function showWhoCanOpen(api, door) {
  const { element, refresh } = answers(api, `doors/${door.id}/rights`, (rights) => [
    h("p", { role: "status" }, rights.length ? count(rights.length, "person", "people") : "Nobody"),
    h("ul", { class: "lines bare" }, rights.map((right) => h("li", {},
      caption(h("a", { href: `#/person/${right.subject_id}` }, nameOf(right)), right.display_name && right.subject),
      right.by === "pin" && tag("By PIN")))),
  ]);
  await refresh();
  await dialog(`Who can open ${door.name}?`, (close) => [element, h("footer", {}, row(button("Done", () => close(), { class: "primary" })))]);
}

export function doorsOf(api, person) {
  const { element, refresh } = answers(api, `subjects/${person.subject_id}/rights`, (rights) => rights.length
    ? h("ul", { class: "lines bare" }, rights.map(({ door_name, by, reason }) => h("li", {},
        caption(door_name, reason && reasonText(reason)),
        by ? tag(by === "pin" ? "Opens by PIN" : "Opens", "good") : tag("Stays shut", "bad"))))
    : h("p", { class: "muted" }, "There are no doors yet."));
  return { element: card("Which doors open for them?", element), refresh };
}

function answers(api, path, draw) {
  const when = timeInput();
  const list = h("div", { class: "stack" });
  const ask = latestOnly(() => api.all(path, { at: timeIn(when) }));

  async function refresh() {
    const rights = await ask();
    if (rights) fill(list, draw(rights));
  }

  when.min = "2000-01-01T00:00";
  when.onchange = () => when.validity.valid && refresh().catch(complain);
  return { element: h("div", { class: "stack" }, field("At", when, "In this device's time zone. Empty means now."), list), refresh };
}
