// Adding or editing a door.

import { fill, h } from "../dom.js";
import { changes, checkbox, choice, field, formDialog, input } from "../forms.js";
import { groupPicker } from "./group-picker.js";
import { hoursEditor } from "./hours.js";
import { lockEditor } from "./lock-form.js";

const NEW_DOOR = { name: "", lock: null, groups: [], hours: [], group_hours: {}, challenge: true, badge: false, pin: false, keep_faces_days: 0 };

/** Resolves with the saved door, or with nothing if the dialog is cancelled. */
export async function editDoor(session, door = { ...NEW_DOOR, challenge: session.status.model?.input !== "crops" }) {
  const { api, me } = session;
  const name = input({ required: true, value: door.name, placeholder: "Front door" });
  const [challenge, badge, pin] = [door.challenge, door.badge, door.pin].map(checkbox);
  const keepFaces = input({ type: "number", required: true, min: 0, max: 30, value: door.keep_faces_days });
  const groups = groupPicker(session, await api.all("groups"), door.groups, {
    label: "Groups admitted",
    hint: "With none ticked, it admits everyone enrolled.",
  });
  const hours = hoursEditor(door.hours, "Hours", `In the server's time zone, ${me.time_zone}. With none, it admits at any time, on holidays too.`);
  const [ownHours, lock] = [groupHours(groups, door.group_hours), lockEditor(door.lock)];
  const read = () => ({
    name: name.value,
    challenge: challenge.checked,
    badge: badge.checked,
    pin: pin.checked,
    keep_faces_days: keepFaces.valueAsNumber,
    groups: groups.read(),
    hours: hours.read(),
    group_hours: ownHours.read(),
    lock: lock.read(),
  });
  const before = read();
  const onSubmit = () => (door.id ? api.patch(`doors/${door.id}`, changes(before, read())) : api.post("doors", read()));
  return formDialog({ title: door.id ? `Edit ${door.name}` : "Add a door", submit: door.id ? "Save" : "Add", onSubmit },
    field("Name", name),
    choice("Ask for head turns", challenge, "Without them, a photo held up to the camera opens the door."),
    choice("Ask for a badge too", badge, "A reader on the kiosk types its number, and the face must be its owner's."),
    choice("Take a badge and PIN in place of a face", pin, "Only from people to whom an admin has given a PIN."),
    field("Days to keep the faces of denials", keepFaces, "Strangers' faces too, so tell people at the door. With 0, none is kept."),
    lock.element,
    groups.element,
    hours.element,
    ownHours.element);
}

/** An editor for each group that is ticked. */
function groupHours(picker, saved) {
  const element = h("div", { class: "stack" });
  const editors = new Map();
  const hours = new Map(Object.entries(saved));

  function editorOf(name) {
    if (!editors.has(name)) editors.set(name, hoursEditor(hours.get(name) ?? [], `Hours of ${name}`, "With none, it has the door's hours."));
    return editors.get(name);
  }

  picker.element.onchange = () => fill(element, picker.read().map((name) => editorOf(name).element));
  picker.element.onchange();
  return {
    element,
    read: () => Object.fromEntries(picker.read().map((name) => [name, editorOf(name).read()]).filter(([, own]) => own.length)),
  };
}
