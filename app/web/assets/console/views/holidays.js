// The site's holidays.

import { h } from "../dom.js";
import { field, formDialog, input } from "../forms.js";
import { button, caption, card, empty, page } from "../parts.js";
import { dateText } from "../words.js";

const DAY_MS = 86_400_000;
const MAX_DAYS = 366;

export async function holidays({ api, reload }) {
  const all = await api.all("holidays");

  function line({ day, name }) {
    const when = dateText(`${day}T12:00`); // a bare date would be read as UTC
    async function remove() {
      const options = { title: `Remove ${name}?`, submit: "Remove it", danger: true, onSubmit: () => api.delete(`holidays/${day}`) };
      if (await formDialog(options, h("p", {}, `${when} becomes an ordinary day.`))) await reload();
    }
    return h("li", {}, caption(when, name), button("Remove", remove, { class: "quiet danger", "aria-label": `Remove ${when}` }));
  }

  async function add() {
    const name = input({ required: true, placeholder: "New Year" });
    const [first, last] = [true, false].map((required) => input({ type: "date", required, max: "2999-12-31" }));
    async function onSubmit() {
      for (const day of daysBetween(first.value, last.value || first.value)) await api.put(`holidays/${day}`, { name: name.value });
    }
    const fields = [field("Name", name), field("Day", first), field("Until", last, "The last day, if there are several.")];
    if (await formDialog({ title: "Add a holiday", submit: "Add", onSubmit }, fields)) await reload();
  }

  return page(
    {
      title: "Holidays",
      lead: "On a holiday, only hours with Holidays ticked begin. A door with no hours admits as on any day.",
      back: { href: "#/doors", label: "Doors" },
      actions: button("Add a holiday", add, { symbol: "plus", class: "primary" }),
    },
    all.length
      ? h("section", { class: "card flush" }, h("ul", { class: "lines" }, all.map(line)))
      : card(null, empty("clock", "No holidays yet", "Add the days on which the usual hours do not apply.")));
}

function daysBetween(first, last) {
  const length = (Date.parse(last) - Date.parse(first)) / DAY_MS + 1;
  if (!(length >= 1 && length <= MAX_DAYS)) throw new Error("The last day must be on or after the first, and within a year of it.");
  return Array.from({ length }, (_, index) => new Date(Date.parse(first) + index * DAY_MS).toISOString().slice(0, 10));
}
