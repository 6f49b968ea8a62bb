// A door's opening hours. A time field can't hold 24:00, so an end of 00:00 stands for it.

import { h } from "../dom.js";
import { checkbox } from "../forms.js";
import { button, row } from "../parts.js";
import { capitalised } from "../words.js";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun", "hol"];
const OFFICE = { days: DAYS.slice(0, 5), start: "08:00", end: "18:00" };

const dayText = (day) => (day === "hol" ? "Holidays" : capitalised(day));
const isOvernight = ({ start, end }) => end < start;

export function hoursText({ days, start, end }) {
  const week = DAYS.slice(0, 7).filter((day) => days.includes(day));
  const isRun = week.length > 2 && DAYS.join().includes(week.join());
  const names = isRun ? [`${dayText(week[0])}–${dayText(week.at(-1))}`] : week.map(dayText);
  if (days.includes("hol")) names.push(dayText("hol"));
  return `${names.join(", ")} ${start}–${end}${isOvernight({ start, end }) ? " next day" : ""}`;
}

export function hoursEditor(hours, label, hint) {
  const readers = new Map();
  const list = h("div", { class: "stack" });

  function add({ days, start, end }) {
    const boxes = DAYS.map((day) => checkbox(days.includes(day)));
    const from = h("input", { type: "time", required: true, value: start, "aria-label": "From" });
    const until = h("input", { type: "time", required: true, value: end.replace("24:00", "00:00"), "aria-label": "Until" });
    const remove = () => {
      readers.delete(period);
      period.remove();
    };
    const overnight = h("small", { class: "muted" });
    const period = h("div", { class: "period stack" },
      h("div", { class: "days" }, DAYS.map((day, index) => h("label", {}, boxes[index], dayText(day)))),
      h("div", { class: "times" }, from, "to", until),
      overnight,
      row(button("Remove these hours", remove, { symbol: "cross", class: "quiet" })));
    const read = () => ({
      days: DAYS.filter((_, index) => boxes[index].checked),
      start: from.value,
      end: until.value.replace("00:00", "24:00"),
    });
    period.onchange = () => {
      const now = read();
      boxes[0].setCustomValidity(now.days.length ? "" : "Choose at least one day.");
      until.setCustomValidity(now.start === now.end ? "For a whole day, choose 00:00 to 00:00." : "");
      overnight.hidden = !now.end || !isOvernight(now);
      overnight.textContent = `These hours begin on the ticked days, and end at ${now.end} on the next day.`;
    };
    period.onchange();
    readers.set(period, read);
    list.append(period);
  }

  hours.forEach(add);
  return {
    element: h("div", { class: "field", role: "group", "aria-label": label },
      h("span", {}, label),
      list,
      row(button("Add hours", () => add(OFFICE), { symbol: "plus" })),
      h("small", { class: "muted" }, hint)),
    read: () => [...readers.values()].map((read) => read()),
  };
}
