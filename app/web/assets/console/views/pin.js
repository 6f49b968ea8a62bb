// A PIN, for somebody who refuses a face or can't be recognised.

import { h } from "../dom.js";
import { field, formDialog, input } from "../forms.js";
import { button, row } from "../parts.js";
import { nameOf } from "../words.js";
import { personFields } from "./person-fields.js";

const HINT = "4 to 12 digits. It works with their badge, at doors that take PINs.";

/** Resolves with the new person, or with nothing if the dialog is cancelled. */
export function addWithoutPhoto(session, groups) {
  const [fields, pin] = [personFields(session, groups), pinInput()];
  const onSubmit = () => session.api.post("subjects", { ...fields.read(), pin: pin.value });
  return formDialog({ title: "Add a person with no photo", submit: "Add", onSubmit }, fields.identity, field("PIN", pin, HINT), fields.extras);
}

export function pinPanel({ api, isAdmin }, person, onChanged) {
  async function ask(options, pin, ...content) {
    const onSubmit = () => api.patch(`subjects/${person.subject_id}`, { pin: pin && pin.value });
    if (await formDialog({ ...options, onSubmit }, content)) await onChanged();
  }

  const set = (pin = pinInput()) => ask({ title: `A PIN for ${nameOf(person)}`, submit: "Save" }, pin, field("PIN", pin, HINT));
  const remove = () => ask({ title: `Remove the PIN of ${nameOf(person)}?`, submit: "Remove it", danger: true }, null);
  return [
    h("h2", {}, "PIN"),
    h("p", { class: "muted" }, person.has_pin
      ? "They have one. After five wrong tries in a row, an admin must set it again."
      : "They have none. An admin can give one to somebody who refuses a face, or can't be recognised."),
    row(
      isAdmin && button(person.has_pin ? "Change the PIN" : "Give a PIN", () => set()),
      person.has_pin && button("Remove the PIN", remove, { class: "quiet danger" })),
  ];
}

function pinInput() {
  return input({ type: "password", inputMode: "numeric", pattern: "[0-9]{4,12}", title: "4 to 12 digits", required: true, autocomplete: "new-password" });
}
