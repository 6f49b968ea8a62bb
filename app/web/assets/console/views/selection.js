// People who are ticked in a list, and what can be done to all of them at once.

import { Problem } from "../../shared/api.js";
import { fill, h } from "../dom.js";
import { checkbox, field, formDialog, input } from "../forms.js";
import { button, row } from "../parts.js";
import { toast } from "../tasks.js";
import { count, nameOf } from "../words.js";

const AT_ONCE = 200; // the most that the server takes
const NAMES_SHOWN = 8;

export class Selection {
  element = h("div", { class: "selection spread", hidden: true });
  #people = new Map();
  #boxes = new Map();
  #api;
  #isAdmin;
  #everybody;
  #onChange;

  /** `everybody` gives all who match the search, on any page. `onChange` is called after a change to them. */
  constructor({ api, isAdmin, everybody, onChange }) {
    this.#api = api;
    this.#isAdmin = isAdmin;
    this.#everybody = everybody;
    this.#onChange = onChange;
  }

  /** A tick box for a line. A tick outlasts a search, so that people can be gathered from several. */
  box(person) {
    const box = Object.assign(checkbox(this.#people.has(person.subject_id)), { ariaLabel: `Select ${nameOf(person)}` });
    box.onchange = () => this.#set([person], box.checked);
    this.#boxes.set(person.subject_id, box);
    return box;
  }

  #set(people, isSelected) {
    for (const person of people) {
      if (isSelected) this.#people.set(person.subject_id, person);
      else this.#people.delete(person.subject_id);
    }
    for (const [id, box] of this.#boxes) box.checked = this.#people.has(id);
    this.element.hidden = !this.#people.size;
    fill(this.element,
      row(h("strong", { role: "status" }, `${this.#people.size.toLocaleString()} selected`),
        button("Select all", async () => this.#set(await this.#everybody(), true), { class: "quiet" }),
        button("Clear", () => this.#set([...this.#people.values()], false), { class: "quiet" })),
      row(button("Change groups", () => this.#regroup()),
        button("Suspend", () => this.#suspend(true)),
        this.#isAdmin && button("Resume", () => this.#suspend(false)),
        this.#isAdmin && button("Erase", () => this.#erase(), { class: "danger" })));
  }

  #suspend(suspended) {
    const [verb, done] = suspended ? ["Suspend", "Suspended"] : ["Resume", "Resumed"];
    return this.#ask({ verb, submit: verb, done, send: (subject_ids) => this.#api.post("subjects/changes", { subject_ids, suspended }) });
  }

  async #regroup() {
    const held = new Set([...this.#people.values()].flatMap((person) => person.groups));
    const add = groupChoice((await this.#api.all("groups")).map((group) => group.name));
    const remove = groupChoice([...held].sort());
    const send = (subject_ids) => {
      if (add.value === remove.value) throw new Problem({ code: "no_change", detail: "Choose a group to join, another to leave, or both." });
      const [add_groups, remove_groups] = [add, remove].map(({ value }) => (value ? [value] : []));
      return this.#api.post("subjects/changes", { subject_ids, add_groups, remove_groups });
    };
    return this.#ask({ verb: "Regroup", submit: "Change groups", done: "Regrouped", send }, field("Put them in", add), field("Take them out of", remove));
  }

  #erase() {
    const proof = input({ required: true, pattern: String(this.#people.size), inputMode: "numeric" });
    const send = (subject_ids) => this.#api.post("subjects/erasures", { subject_ids });
    return this.#ask({ verb: "Erase", submit: "Erase for good", done: "Erased", danger: true, send },
      h("p", {}, "Their photos and names are deleted. This can't be undone."),
      field(`Type ${this.#people.size} to go on`, proof));
  }

  async #ask({ verb, done, send, ...options }, ...content) {
    const people = [...this.#people.values()];
    const howMany = count(people.length, "person", "people");
    const names = people.slice(0, NAMES_SHOWN).map(nameOf).join(", ");
    const others = people.length > NAMES_SHOWN ? ` and ${count(people.length - NAMES_SHOWN, "other")}` : "";
    const onSubmit = async () => {
      // Those who are done are unticked, so that after a failure the rest can be tried again.
      while (this.#people.size) {
        const batch = [...this.#people.values()].slice(0, AT_ONCE);
        await send(batch.map((person) => person.subject_id));
        this.#set(batch, false);
      }
    };
    if (await formDialog({ title: `${verb} ${howMany}?`, onSubmit, ...options }, h("p", {}, `${names}${others}.`), content)) toast(`${done} ${howMany}.`);
    if (this.#people.size < people.length) await this.#onChange();
  }
}

function groupChoice(names) {
  return h("select", {}, h("option", { value: "" }, "No group"), names.map((value) => h("option", { value }, value)));
}
