// What a staff list would change, person by person.

import { h } from "../dom.js";
import { button, caption, figures, notice, row, tag } from "../parts.js";
import { capitalised, count, dateText, nameOf } from "../words.js";

const PAGE = 50;
const FIELDS = { display_name: "name", starts_at: "start", expires_at: "expiry" };
const NOTES = {
  no_consent: ["No consent"],
  inactive: ["Not active"],
  erased: ["Erased", "warn"],
  held_back: ["Held back", "warn"],
  missing_photo: ["No photo", "bad"],
  refused: ["Refused", "bad"],
  too_close: ["Lookalike", "warn"],
};

export function planView(plan, answers, answer) {
  const [enroll, add, update, skip, keep] = ["enroll", "add", "update", "skip", "keep"]
    .map((action) => plan.steps.filter((step) => step.action === action));
  const leaving = plan.leavers.length + update.filter((step) => step.fields.suspended).length;
  const bringBack = (step) => step.notes.some((note) => note.code === "erased") &&
    button("Bring back", () => answer({ bring_back: [...answers.bring_back, step.subject] }));
  return [
    plan.refusal && notice("bad", "Too many people would be suspended", h("p", {}, plan.refusal),
      row(button(`Yes, ${count(leaving, "person has", "people have")} left`, () => answer({ max_leavers: leaving }), { class: "danger" }))),
    plan.is_old && notice("warn", "This is an old list", h("p", {}, "A newer one has been imported, so this one only takes access away."),
      row(button("It is the newest", () => answer({ newest: true })))),
    plan.new_groups.length > 0 && notice("warn", `The list names ${count(plan.new_groups.length, "new group")}`,
      plan.new_groups.map(({ name, nearest }) => h("p", {}, h("bdi", {}, name), nearest && [". Did you mean ", h("bdi", {}, nearest), "?"]))),
    figures({ New: enroll.length + add.length, Changed: update.length, Leaving: plan.leavers.length, Same: plan.people - (plan.steps.length - keep.length) }),
    stepList("No longer on the list, and to be suspended", plan.leavers.map((step) => ({ ...step, fields: {} }))),
    stepList("Not to be enrolled", skip, bringBack),
    stepList("To be changed", update, bringBack),
    stepList("To be enrolled", enroll),
    stepList("To be added with no photo", add),
    stepList("To stay as they are", keep, bringBack),
  ];
}

/** A card of people, a page at a time; or nothing, if there are none. */
export function stepList(title, steps, action = () => null) {
  const list = h("ul", { class: "lines" });
  const more = button("Show more", showMore, { class: "more" });
  function showMore() {
    const shown = list.children.length;
    list.append(...steps.slice(shown, shown + PAGE).map((step) => line(step, action(step))));
    more.hidden = list.children.length === steps.length;
  }
  showMore();
  return steps.length > 0 && h("section", { class: "card flush", "aria-label": title }, h("header", {}, h("h2", {}, title)), list, more);
}

function line(step, action) {
  const changes = Object.entries(step.fields).filter(([name]) => name !== "display_name" || name in step.before);
  const parts = [step.display_name && step.subject, ...changes.map(([name, value]) => changeText(name, step.before, value)),
    step.photos.length > 0 && count(step.photos.length, "photo")];
  const text = caption(nameOf(step), parts.filter(Boolean).join(" · "));
  text.append(...step.notes.map((note) => h("small", {}, note.detail)));
  return h("li", {}, text, row([...new Set(step.notes.map((note) => note.code))].map((code) => tag(...NOTES[code])), action));
}

function changeText(name, before, value) {
  if (name === "suspended") return null; // a note says so, and why
  const text = (value) => (value?.length ? (name.endsWith("_at") ? dateText(value) : [value].flat().join(", ")) : "none");
  return `${capitalised(FIELDS[name] ?? name)}: ${name in before ? `${text(before[name])} → ` : ""}${text(value)}`;
}
