// Adding or editing a door.

import { changes, checkbox, choice, commaList, field, formDialog, input } from "../forms.js";
import { hoursEditor } from "./hours.js";
import { lockEditor } from "./lock-form.js";

const NEW_DOOR = { name: "", lock: null, groups: [], hours: [], challenge: true, badge: false };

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
