// Adding or editing a door.

import { h } from "../dom.js";
import { changes, checkbox, choice, commaList, field, formDialog, input, select } from "../forms.js";
import { hoursEditor } from "./hours.js";

const NEW_DOOR = { name: "", lock: null, groups: [], hours: [], challenge: true, badge: false };
const LOCKS = { "": "None for now", http: "A relay, called over HTTP", webhook: "A signed webhook" };
const SECRET_BYTES = 32;

/** Resolves with the saved door, or with nothing if the dialog is cancelled. */
export function editDoor({ api, me, status }, door = { ...NEW_DOOR, challenge: status.model?.input !== "crops" }) {
  const name = input({ required: true, value: door.name, placeholder: "Front door" });
  const [challenge, badge] = [checkbox(door.challenge), checkbox(door.badge)];
  const groups = input({ maxLength: 5000, value: door.groups.join(", ") });
  const [hours, lock] = [hoursEditor(door.hours, me.time_zone), lockEditor(door.lock)];
  const read = () => ({
    name: name.value,
    challenge: challenge.checked,
    badge: badge.checked,
    groups: commaList(groups.value),
    hours: hours.read(),
    lock: lock.read(),
  });
  const before = read();
  const onSubmit = () => (door.id ? api.patch(`doors/${door.id}`, changes(before, read())) : api.post("doors", read()));
  return formDialog({ title: door.id ? `Edit ${door.name}` : "Add a door", submit: door.id ? "Save" : "Add", onSubmit },
    field("Name", name),
    choice("Ask for head turns", challenge, "Without them, a photo held up to the camera opens the door."),
    choice("Ask for a badge too", badge, "A reader on the kiosk types the person's ID, and the face must be theirs."),
    lock.element,
    field("Groups admitted", groups, "Separated by commas. Empty admits everyone enrolled."),
    hours.element);
}

function lockEditor(lock) {
  const kind = select(LOCKS, { value: lock?.kind ?? "", onchange: reveal });
  const url = input({ type: "url", required: true, maxLength: 2000, value: lock?.url, placeholder: "http://192.0.2.11/relay/0?turn=on&timer=3" });
  const method = select({ GET: "GET", POST: "POST", PUT: "PUT" }, { value: lock?.method ?? "GET", onchange: reveal });
  const body = input({ maxLength: 2000, value: lock?.body });
  const secret = input({ required: true, class: "secret", value: lock?.secret ?? newSecret() });
  const element = h("div", { class: "stack" },
    field("Lock", kind),
    field("Address", url, "A call may arrive twice, so use one that opens for a set time, not one that toggles."),
    field("Method", method),
    field("Body", body, "JSON or a form."),
    field("Signing secret", secret, "Give this to the receiver, which checks each call with it."));

  function reveal() {
    const isRelay = kind.value === "http";
    const wanted = [[url, kind.value], [method, isRelay], [body, isRelay && method.value !== "GET"], [secret, kind.value === "webhook"]];
    for (const [control, isWanted] of wanted) control.disabled = control.parentElement.hidden = !isWanted;
  }

  function read() {
    if (kind.value === "webhook") return { kind: "webhook", url: url.value, secret: secret.value };
    if (kind.value === "http") return { kind: "http", url: url.value, method: method.value, body: (!body.disabled && body.value) || null };
    return null;
  }

  reveal();
  return { element, read };
}

function newSecret() {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(SECRET_BYTES))))}`;
}
