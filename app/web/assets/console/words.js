// How the API's codes, times and numbers are put to people.

import REASONS from "./reasons.json" with { type: "json" }; // the server's exports and messages use it too

const UNITS = { day: 86_400, hour: 3600, minute: 60 };

export function reasonText(reason) {
  return REASONS[reason] ?? reason;
}

export function nameOf(person) {
  return person.display_name ?? person.subject;
}

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}

export function dateText(time) {
  return new Date(time).toLocaleDateString([], { dateStyle: "medium" });
}

export function clockText(time) {
  return new Date(time).toLocaleTimeString();
}

export function ago(seconds) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds >= size) ?? [];
  return unit ? `${count(Math.floor(seconds / size), unit)} ago` : "just now";
}

export function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}
