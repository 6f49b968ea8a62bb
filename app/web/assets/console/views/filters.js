// Filters that live in the page's address, so that Back, a reload and a bookmark keep them.

import { fill, h } from "../dom.js";
import { field, input, select } from "../forms.js";
import { complain, latestOnly } from "../tasks.js";
import { nameOf } from "../words.js";

const SUGGESTIONS = 20;

/** `controls` maps each of the API's filters to its label and control. `read` gives their values. */
export function filterBar(path, query, controls, onChange) {
  const read = () => Object.fromEntries(Object.entries(controls).map(([name, [, control]]) => [name, control.dataset.id ?? control.value]));
  for (const [name, [, control]] of Object.entries(controls)) {
    if (query.has(name) && !("id" in control.dataset)) control.value = query.get(name);
    if (control.selectedIndex === -1) control.value = ""; // such as a door that has been removed
  }
  const onchange = ({ target }) => {
    if (!target.checkValidity()) return;
    const given = new URLSearchParams(Object.entries(read()).filter(([, value]) => value));
    history.replaceState(null, "", `#/${path}?${given}`.replace(/\?$/, ""));
    onChange().catch(complain);
  };
  const fields = Object.values(controls).map(([label, control]) => field(label, control));
  const lists = Object.values(controls).map(([, control]) => control.suggestions);
  return { element: h("header", { class: "filters", onchange }, fields, lists), read };
}

export function dayInput() {
  return input({ type: "date", min: "1900-01-01", max: "2999-12-31" });
}

export async function doorSelect(api) {
  const doors = await api.all("doors");
  return select({ "": "All doors", ...Object.fromEntries(doors.map(({ id, name }) => [id, name])) });
}

/** A search box. The id of whoever is chosen goes into the address, because history keeps no names. */
export async function personInput(api, id) {
  const text = (person) => (person.display_name ? `${nameOf(person)} (${person.subject})` : person.subject);
  const search = latestOnly((q) => api.get("subjects", { q, limit: SUGGESTIONS }));
  const chosen = id && (await api.get(`subjects/${encodeURIComponent(id)}`));
  const box = input({ type: "search", placeholder: "Everybody", value: chosen ? text(chosen) : "", "data-id": id ?? "" });
  const known = new Map(chosen ? [[text(chosen), id]] : []);
  box.suggestions = h("datalist", { id: "people-found" });
  box.setAttribute("list", box.suggestions.id);

  function choose(personId) {
    box.setCustomValidity("");
    if (box.dataset.id === personId) return;
    box.dataset.id = personId;
    box.dispatchEvent(new Event("change", { bubbles: true }));
  }

  async function suggest() {
    const found = (await search(box.value.trim()))?.items;
    if (!found) return null;
    for (const person of found) known.set(text(person), person.subject_id);
    fill(box.suggestions, found.map((person) => h("option", { value: text(person) })));
    return found;
  }

  /** Enter, or leaving the box, takes the only person who fits. */
  async function settle() {
    const found = await suggest();
    if (found?.length === 1) {
      box.value = text(found[0]);
      choose(found[0].subject_id);
    } else if (found) {
      box.setCustomValidity(found.length ? "Choose one person from the list." : "Nobody has that name.");
      box.reportValidity();
    }
  }

  const isSettled = () => !box.value || known.has(box.value);
  box.oninput = () => (isSettled() ? choose(known.get(box.value) ?? "") : suggest().catch(complain));
  box.onchange = (event) => {
    if (isSettled()) return;
    event.stopPropagation();
    settle().catch(complain);
  };
  return box;
}
