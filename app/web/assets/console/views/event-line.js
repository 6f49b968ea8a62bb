// One event of the audit log, in words.

import { h } from "../dom.js";
import { button, caption, tag } from "../parts.js";
import { capitalised, clockText, dateText, nameOf, reasonText } from "../words.js";
import { hoursText } from "./hours.js";

// A grant goes by what its lock did, so it is not green before the lock has answered.
const GRANTS = {
  "attempt opened": ["Granted", "good"],
  "attempt none": ["Granted", "good"],
  "attempt failed": ["Did not open", "bad"],
  "open_door opened": ["Opened remotely", "good"],
  "open_door none": ["No lock to open"],
  "open_door failed": ["Did not open", "bad"],
};
const LABELS = {
  "attempt granted": ["Granted"],
  "attempt denied": ["Denied", "bad"],
  "identify match": ["Identified"],
  "identify unknown": ["No match"],
  "verify match": ["Verified"],
  "verify unknown": ["Not verified"],
  "lock opened": ["Lock opened"],
  "lock failed": ["Lock failed", "warn"],
  open_door: ["Told to open"],
  enroll: ["Enrolled"],
  add_subject: ["Person added"],
  update_subject: ["Person changed"],
  import_list: ["List imported"],
  erase_subject: ["Person erased"],
  erase_image: ["Photo erased"],
  create_door: ["Door added"],
  update_door: ["Door changed"],
  remove_door: ["Door removed"],
  create_group: ["Group added"],
  update_group: ["Group changed"],
  remove_group: ["Group removed"],
  set_holiday: ["Holiday set"],
  remove_holiday: ["Holiday removed"],
  offer_pairing: ["Pairing offered"],
  door_paused: ["Door paused", "warn"],
  door_offline: ["Door offline", "bad"],
  door_online: ["Door online"],
  create_receiver: ["Receiver added"],
  update_receiver: ["Receiver changed"],
  remove_receiver: ["Receiver removed"],
  create_key: ["Key made"],
  revoke_key: ["Key revoked"],
  damaged_image: ["Photo damaged: add a new one", "warn"],
  rebuild: ["Model rebuilt"],
  retrain: ["Retraining"],
  view_image: ["Photo viewed"],
  view_denied_face: ["Face viewed"],
  erase_denied_face: ["Face erased"],
  capture_face: ["Camera used"],
  export_subject: ["Data exported"],
  export_model: ["Model exported"],
  export_events: ["Events exported"],
  export_attendance: ["Times exported"],
  erase_faces: ["Faces erased"],
  update_retention: ["Retention set"],
  trust_clock: ["Clock confirmed"],
  encrypt: ["Site encrypted"],
  backup: ["Backup taken"],
  restore: ["Backup restored"],
  clock_jump: ["Clock jumped", "warn"],
};
const DECISIONS = ["attempt", "identify", "verify"];
const FIELDS = { subject: "ID", display_name: "name", starts_at: "start", expires_at: "expiry", pin: "PIN", keep_faces_days: "days to keep faces" };
const HIDDEN = "(hidden)";

export function eventLine(event, { linksPeople = true, isAhead = false, onFace } = {}) {
  const label = GRANTS[`${event.action} ${event.lock}`] ?? LABELS[`${event.action} ${event.outcome}`] ?? LABELS[event.action] ?? [event.action];
  const person = personIn(event, linksPeople);
  const door = event.door_id && (event.door_name ?? "A removed door");
  const concerned = person ?? event.target_name ?? door;
  const details = [
    isAhead && "Dated in the future by a wrong clock",
    explanation(event),
    concerned !== door && door,
    ...scoreTexts(event),
    concerned && event.key_name && !["attempt", "lock"].includes(event.action) && `by ${event.key_name}`,
  ];
  return h("li", { class: "event" },
    tag(...label),
    h("div", { class: "spread" },
      caption(concerned ?? event.key_name ?? "The server", details.filter(Boolean).join(" · ")),
      event.has_face && onFace && button("See the face", onFace, { symbol: "face" })),
    h("time", { class: "muted", dateTime: event.at }, clockText(event.at), h("small", {}, dateText(event.at))));
}

/** Whom a denied face was most like, while they are enrolled. Only admins are told. */
export function nearestOf({ nearest_id, nearest_subject, nearest_name }) {
  return nearest_subject ? { subject_id: nearest_id, subject: nearest_subject, display_name: nearest_name } : null;
}

export function scoreTexts(event) {
  const { threshold, covered } = event;
  const score = event.subject_id ? event.score : event.nearest_score ?? event.score; // an unknown badge scores nothing
  const isLikeAnother = threshold && event.subject_id && event.nearest_id !== event.subject_id && nearestOf(event);
  return [
    score !== null && `score ${score.toFixed(1)}${threshold ? ` (needs ${threshold.toFixed(1)})` : ""}`,
    isLikeAnother && `more like ${nameOf(nearestOf(event))}, at ${event.nearest_score.toFixed(1)}`,
    covered !== null && `${Math.round(100 * covered)}% covered`,
  ].filter(Boolean);
}

function personIn(event, isLinked) {
  const named = (person) => (isLinked ? h("a", { href: `#/person/${person.subject_id}` }, nameOf(person)) : nameOf(person));
  if (event.subject) return named(event);
  if (event.subject_id) return "An erased person";
  if (nearestOf(event)) return ["Unknown person. Possible match: ", named(nearestOf(event))];
  return DECISIONS.includes(event.action) ? "Unknown person" : null;
}

function explanation({ action, outcome, reason, lock, changes }) {
  if (lock === "failed") return `${action === "attempt" ? "Granted" : "Told to open"}, but the lock failed`;
  if (DECISIONS.includes(action)) return reasonText(reason);
  if (action === "clock_jump") return `${reason} ${outcome} from when a server last ran. Check that the time is right`;
  if (action.endsWith("_key")) return [changes?.role.old ?? outcome, reason].filter(Boolean).map(capitalised).join(" · ");
  if (action === "update_group") return `${reason} · ${Object.entries(changes).map(changeText).join("; ")}`;
  if (!action.startsWith("update_")) return reason && capitalised(reason);
  // Events from 0.1.0 name the fields, and hold no values.
  const parts = changes ? Object.entries(changes).map(changeText) : [outcome ?? reason.split(" ").map(fieldText).join(", ")];
  return capitalised(parts.join("; "));
}

function changeText([field, change]) {
  if (field === "suspended") return change.new ? "suspended" : "resumed";
  if (change.new === HIDDEN || change.old === change.new) return `${fieldText(field)} changed`;
  if (change.old === HIDDEN) return `${fieldText(field)} removed`;
  return `${fieldText(field)}: ${valueText(field, change.old)} → ${valueText(field, change.new)}`;
}

function fieldText(field) {
  return FIELDS[field] ?? field.replaceAll("_", " ");
}

function valueText(field, value) {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (field === "group_hours") return Object.entries(value).map(([name, own]) => `${name} ${valueText("hours", own)}`).join(", ") || "none";
  if (value === null || value.length === 0) return field === "hours" ? "always" : "none";
  if (field.endsWith("_at")) return `${dateText(value)} ${clockText(value)}`;
  return field === "hours" ? value.map(hoursText).join(", ") : [value].flat().join(", ");
}
