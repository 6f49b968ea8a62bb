// A door's opening hours. A time field can't hold 24:00, so an end of 00:00 stands for it.

import { h } from "../dom.js";
import { checkbox } from "../forms.js";
import { button, row } from "../parts.js";
import { capitalised } from "../words.js";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const OFFICE = { days: DAYS.slice(0, 5), start: "08:00", end: "18:00" };

export function hoursText({ days, start, end }) {
  const chosen = DAYS.filter((day) => days.includes(day));
  const isRun = chosen.length > 2 && DAYS.join().includes(chosen.join());
  const names = chosen.map(capitalised);
  return `${isRun ? `${names[0]}–${names.at(-1)}` : names.join(", ")} ${start}–${end}`;
}

export function hoursEditor(hours, timeZone) {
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
    const period = h("div", { class: "period", role: "group", "aria-label": "Hours" },
      h("div", { class: "days" }, DAYS.map((day, index) => h("label", {}, boxes[index], capitalised(day)))),
      h("div", { class: "times" }, from, "to", until, button("", remove, { symbol: "cross", class: "quiet", "aria-label": "Remove these hours" })));
    period.onchange = () => boxes[0].setCustomValidity(boxes.some((box) => box.checked) ? "" : "Choose at least one day.");
    readers.set(period, () => ({
      days: DAYS.filter((_, index) => boxes[index].checked),
      start: from.value,
      end: until.value.replace("00:00", "24:00"),
    }));
    list.append(period);
  }

  hours.forEach(add);
  return {
    element: h("div", { class: "field" },
      h("span", {}, "Hours"),
      list,
      row(button("Add hours", () => add(OFFICE), { symbol: "plus" })),
      h("small", { class: "muted" }, `In the server's time zone, ${timeZone}. With none, it admits at any time.`)),
    read: () => [...readers.values()].map((read) => read()),
  };
}
