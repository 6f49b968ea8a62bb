// Every group: its size, its doors, its name, and who may hand it out.

import { h } from "../dom.js";
import { changes, checkbox, choice, field, formDialog, input } from "../forms.js";
import { button, caption, card, empty, page, row, tag } from "../parts.js";
import { count } from "../words.js";
import { askForGroup } from "./group-picker.js";

export async function groups({ api, isAdmin, reload }) {
  const all = await api.all("groups");

  function line(group) {
    const doors = group.doors.length ? `Doors: ${group.doors.join(", ")}` : "No door lists it";
    return h("li", {},
      caption(h("a", { href: `#/people/${group.id}` }, group.name), `${count(group.people, "person", "people")} · ${doors}`),
      row(
        group.reserved && tag("Reserved"),
        isAdmin && button("Edit", () => edit(group), { "aria-label": `Edit ${group.name}` }),
        isAdmin && button("", () => remove(group), { symbol: "cross", class: "quiet danger", "aria-label": `Remove ${group.name}` })));
  }

  async function add() {
    const reserved = checkbox(false);
    const name = await askForGroup(api, reservation(reserved));
    if (!name) return;
    await api.post("groups", { name, reserved: reserved.checked });
    await reload();
  }

  async function edit(group) {
    const [name, reserved] = [input({ required: true, value: group.name }), checkbox(group.reserved)];
    const onSubmit = () => api.patch(`groups/${group.id}`, changes(group, { name: name.value, reserved: reserved.checked }));
    const fields = [field("Name", name, "Its people and its doors follow a new name."), reservation(reserved)];
    if (await formDialog({ title: `Edit ${group.name}`, submit: "Save", onSubmit }, fields)) await reload();
  }

  async function remove(group) {
    const options = { title: `Remove ${group.name}?`, submit: "Remove it", danger: true, onSubmit: () => api.delete(`groups/${group.id}`) };
    if (await formDialog(options, h("p", {}, `It has ${count(group.people, "person", "people")}, who will leave it.`))) await reload();
  }

  return page(
    {
      title: "Groups",
      back: { href: "#/people", label: "People" },
      actions: isAdmin && button("Add a group", add, { symbol: "plus", class: "primary" }),
    },
    all.length
      ? h("section", { class: "card flush" }, h("ul", { class: "lines" }, all.map(line)))
      : card(null, empty("people", "No groups yet", "A door can be kept to some groups, each with its own hours.")));
}

function reservation(box) {
  return choice("Reserved", box, "Only an admin may put people in it.");
}
