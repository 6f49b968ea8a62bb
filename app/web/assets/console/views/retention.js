// When faces are erased, and whose are next.

import { h } from "../dom.js";
import { changes, field, form, input } from "../forms.js";
import { button, caption, card, notice, page, row, tag } from "../parts.js";
import { toast } from "../tasks.js";
import { count, dateText, nameOf } from "../words.js";

const RULES = {
  expired_days: "Days after their access expires",
  no_consent_days: "Days after they withdraw consent",
  unseen_days: "Days after they were last seen",
};
const CAUSES = { expired: "Expired", no_consent: "No consent", unseen: "Not seen" };

export async function retention({ api, reload }) {
  const state = await api.get("retention");
  const boxes = Object.keys(RULES).map((name) =>
    [name, input({ type: "number", min: 1, max: 36500, placeholder: "Never", value: state[name] })]);

  async function send(body, done) {
    await api.patch("retention", body);
    toast(done);
    await reload();
  }

  const read = () => Object.fromEntries(boxes.map(([name, box]) => [name, box.value ? Number(box.value) : null]));
  const save = () => send(changes(state, read()), "Saved. Nothing is erased for a day, so check who is next.");
  const trust = () => send({ trust_clock: true }, "Erasing goes on in a day.");
  const unreached = state.still_held.filter((due) => !due.erase_at);
  return page(
    { title: "Retention", lead: "Photos, and all that was learnt from them, are erased for good. Names and events stay." },
    state.clock_in_doubt && clockWarning(
      h("p", {}, `The server says that today is ${dateText(state.now)}.`),
      row(button("That is right", trust))),
    heldWarning(state),
    h("div", { class: "columns" },
      card("Erase a person's faces", form({ submit: "Save", onSubmit: save },
        boxes.map(([name, box]) => field(RULES[name], box)))),
      h("div", { class: "stack" },
        list("Who is next", state.next, state.next_count, "No rule reaches anybody."),
        unreached.length > 0 && list("Held with no rule", unreached, unreached.length))));
}

/** For the home page. */
export function retentionWarnings(state) {
  const link = () => h("p", {}, h("a", { href: "#/retention" }, "See retention"));
  return [state.clock_in_doubt && clockWarning(link()), heldWarning(state, link())];
}

function clockWarning(...content) {
  return notice("warn", "The server's clock has jumped ahead, so no faces are being erased", content);
}

function heldWarning({ still_held_count: held }, ...content) {
  return held > 0 &&
    notice("warn", `Faces are still held of ${count(held, "person", "people")} who expired or withdrew consent`, content);
}

function list(title, people, total, ifEmpty) {
  return h("section", { class: "card flush" },
    h("header", {}, h("h2", {}, title)),
    h("ul", { class: "lines" },
      people.length ? people.map(line) : h("li", { class: "muted" }, ifEmpty),
      total > people.length && h("li", { class: "muted" }, `And ${(total - people.length).toLocaleString()} more`)));
}

function line(due) {
  return h("li", { class: "spread" },
    caption(h("a", { href: `#/person/${due.subject_id}` }, nameOf(due)), `${CAUSES[due.cause]}, counted from ${dateText(due.since)}`),
    due.erase_at ? tag(dateText(due.erase_at)) : tag("Kept", "warn"));
}
