// When each person was first and last let in, by day.

import { download, fill, h } from "../dom.js";
import { input } from "../forms.js";
import { button, caption, empty, page } from "../parts.js";
import { complain, latestOnly } from "../tasks.js";
import { nameOf } from "../words.js";
import { dayInput, doorSelect, filterBar, personInput } from "./filters.js";

const PAGE = 200;

export async function attendance({ api, me, query }) {
  const [door, person] = await Promise.all([doorSelect(api), personInput(api, query.get("subject_id"))]);
  const filters = filterBar("attendance", query, {
    subject_id: ["Person", person],
    door_id: ["Door", door],
    first_day: ["From", dayInput()],
    last_day: ["To", dayInput()],
    day_starts: ["A day starts at", input({ type: "time", value: "00:00" })],
  }, show);
  const list = h("ul", { class: "lines" });
  const nothing = empty("people", "Nobody came in", "This shows today, unless you choose other days.");
  const more = button("Show more", () => show(next), { class: "more" });
  const ask = latestOnly((after) => api.get("attendance", { ...filters.read(), limit: PAGE, after }));
  let next;

  async function show(after) {
    if (!after) fill(list); // so that a refused period shows no other period's rows
    more.hidden = nothing.hidden = true;
    const found = await ask(after);
    if (!found) return;
    list.append(...found.items.map(line));
    next = found.next;
    more.hidden = !next;
    nothing.hidden = list.childElementCount > 0;
  }

  function line(row) {
    const day = new Date(row.day).toLocaleDateString([], { dateStyle: "full", timeZone: "UTC" });
    const name = h("a", { href: `#/events?subject_id=${row.subject_id}` }, nameOf(row));
    return h("li", { class: "attendance" }, caption(name, day), moment("First in", row.first_in), moment("Last seen", row.last_seen));
  }

  function moment(label, at) {
    const text = at ? new Date(at).toLocaleTimeString([], { timeStyle: "short", timeZone: me.time_zone }) : "Lock failed";
    return h("time", { dateTime: at }, text, h("small", { class: "muted" }, label));
  }

  await show().catch(complain); // a period that is refused can then be put right
  const save = async () => download(await api.file("attendance.csv", filters.read()), "attendance.csv");
  return page(
    {
      title: "First in, last seen",
      lead: `Each person's first and last grant of the day, in ${me.time_zone} time. For night shifts, start the day at noon.`,
      back: { href: "#/events", label: "Events" },
      actions: button("Export CSV", save, { symbol: "download" }),
    },
    h("section", { class: "card flush" }, filters.element, list, nothing, more));
}
