// Choosing groups from those that exist. A new one is made only on purpose, since a slip would lock people out.

import { fill, h } from "../dom.js";
import { checkbox, choice, field, formDialog, input } from "../forms.js";
import { button, notice, row } from "../parts.js";

export function groupPicker({ api, isAdmin }, groups, chosen, { label = "Groups", hint } = {}) {
  const boxes = new Map();
  const list = h("div", { class: "picks" });

  function offer({ name, reserved }, checked) {
    const box = checkbox(checked);
    box.disabled = Boolean(reserved) && !isAdmin && !checked;
    boxes.set(name, box);
    list.append(choice(h("bdi", {}, name), box, reserved && "Reserved"));
  }

  async function addGroup() {
    const name = await askForGroup(api);
    if (!name) return;
    if (!boxes.has(name)) offer({ name }, false);
    if (!boxes.get(name).checked) boxes.get(name).click();
  }

  for (const group of groups) offer(group, chosen.includes(group.name));
  for (const name of chosen.filter((name) => !boxes.has(name))) offer({ name }, true);
  const isChecked = (name) => boxes.get(name).checked;
  return {
    element: h("div", { class: "field", role: "group", "aria-label": label },
      h("span", {}, label),
      list,
      row(button("New group", addGroup, { symbol: "plus" })),
      hint && h("small", { class: "muted" }, hint)),
    read: () => [...boxes.keys()].filter(isChecked),
  };
}

/** Resolves with a new name, or with that of the group that was meant. `more` are further fields. */
export function askForGroup(api, ...more) {
  const name = input({ required: true, pattern: ".*\\S.*" });
  const doubt = h("div", { role: "alert" });
  let doubted;

  function use(group) {
    name.value = group.name;
    name.form.requestSubmit();
  }

  async function onSubmit() {
    const typed = name.value.trim();
    const [near] = (await api.get("groups", { near: typed })).items;
    if (near?.name.toLowerCase() === typed.toLowerCase()) return near.name;
    if (!near || doubted === typed) return typed;
    doubted = typed;
    fill(doubt, notice("warn", `Did you mean ${near.name}?`, row(button(`Use ${near.name}`, () => use(near)))));
    throw new Error("If this is another group, press Add again.");
  }

  return formDialog({ title: "New group", submit: "Add", onSubmit }, field("Name of the group", name), more, doubt);
}
