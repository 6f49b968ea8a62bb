// One event of the audit log, in words.

import { h } from "../dom.js";
import { caption, tag } from "../parts.js";
import { capitalised, clockText, dateText, nameOf, reasonText } from "../words.js";

const LABELS = {
  "attempt granted": ["Granted", "good"],
  "attempt denied": ["Denied", "bad"],
  "identify match": ["Identified"],
  "identify unknown": ["No match"],
  "verify match": ["Verified"],
  "verify unknown": ["Not verified"],
  "lock opened": ["Lock opened"],
  "lock failed": ["Lock failed", "warn"],
  open_door: ["Opened remotely", "good"],
  enroll: ["Enrolled"],
  update_subject: ["Person changed"],
  erase_subject: ["Person erased"],
  erase_image: ["Photo erased"],
  create_door: ["Door added"],
  update_door: ["Door changed"],
  remove_door: ["Door removed"],
  offer_pairing: ["Pairing offered"],
  create_key: ["Key made"],
  revoke_key: ["Key revoked"],
  retrain: ["Retraining"],
  export_model: ["Model exported"],
};
const DECISIONS = ["attempt", "identify", "verify"];

export function eventLine(event) {
  const label = LABELS[`${event.action} ${event.outcome}`] ?? LABELS[event.action] ?? [event.action];
  const person = personIn(event);
  const door = event.door_id && (event.door_name ?? "A removed door");
  const details = [
    explanation(event),
    person && door,
    event.score !== null && `score ${event.score.toFixed(1)}`,
    (person || door) && event.key_name && !["attempt", "lock"].includes(event.action) && `by ${event.key_name}`,
  ];
  return h("li", { class: "event" },
    tag(...label),
    caption(person ?? door ?? event.key_name ?? "The server", details.filter(Boolean).join(" · ")),
    h("time", { class: "muted", dateTime: event.at }, clockText(event.at), h("small", {}, dateText(event.at))));
}

function personIn(event) {
  if (event.subject) return h("a", { href: `#/person/${event.subject_id}` }, nameOf(event));
  if (event.subject_id) return "An erased person";
  return DECISIONS.includes(event.action) ? "Unknown person" : null;
}

function explanation({ action, outcome, reason }) {
  if (DECISIONS.includes(action)) return reasonText(reason);
  const changed = action.startsWith("update_") ? reason?.replaceAll(" ", ", ").replaceAll("_", " ") : reason;
  const text = ["update_subject", "create_key"].includes(action) ? (outcome ?? changed) : changed;
  return text && capitalised(text);
}
