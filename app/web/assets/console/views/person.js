// One person: their details, their stored faces, suspension and erasure.

import { fill, h, picture } from "../dom.js";
import { changes, form, formDialog } from "../forms.js";
import { button, card, linkButton, page, row } from "../parts.js";
import { toast } from "../tasks.js";
import { count, dateText, nameOf } from "../words.js";
import { standing } from "./people.js";
import { personFields } from "./person-fields.js";

export async function person(session) {
  const { api, isAdmin, argument, reload } = session;
  const path = `subjects/${argument}`;
  const person = await api.get(path);
  const fields = personFields(person);
  const before = fields.read();

  async function change(details, message) {
    await api.patch(path, details);
    toast(message);
    await reload();
  }

  const suspension = person.suspended
    ? button("Resume", () => change({ suspended: false }, "Resumed."))
    : button("Suspend", () => change({ suspended: true }, "Suspended. No door admits them now."));
  return page(
    {
      title: nameOf(person),
      lead: [standing(api, person), ` Enrolled on ${dateText(person.created_at)}`],
      back: { href: "#/people", label: "People" },
      actions: [suspension, isAdmin && button("Erase", () => erase(api, path, person), { class: "danger" })],
    },
    h("div", { class: "columns" },
      card("Details", form(
        { submit: "Save", onSubmit: () => change(changes(before, fields.read()), "Saved.") },
        fields.identity, fields.extras)),
      card(count(person.photos.length, "photo"),
        isAdmin
          ? h("ul", { class: "faces" }, person.photos.map((photo, index) =>
              storedFace(session, `${path}/images/${photo.id}`, index + 1, person.photos.length > 1)))
          : h("p", { class: "muted" }, "Only an admin sees stored faces."),
        row(
          linkButton("Add photos", `#/enrol/${person.subject_id}`, { symbol: "plus" }),
          isAdmin && linkButton("Their events", `#/events/${person.subject_id}`, { symbol: "events" })))));
}

function storedFace({ api, reload }, path, number, isRemovable) {
  const frame = h("div", { class: "thumb" });
  api.get(path).then((face) => fill(frame, picture(face, `Photo ${number}`)), () => fill(frame, "Not loaded"));
  async function remove() {
    const options = { title: `Delete photo ${number}?`, submit: "Delete", danger: true, onSubmit: () => api.delete(path) };
    if (await formDialog(options, h("p", {}, "The photo, and all that was learnt from it, is erased."))) await reload();
  }
  return h("li", {}, frame,
    isRemovable && button("", remove, { symbol: "cross", class: "remove", "aria-label": `Delete photo ${number}` }));
}

async function erase(api, path, person) {
  const options = { title: `Erase ${nameOf(person)}?`, submit: "Erase for good", danger: true, onSubmit: () => api.delete(path) };
  const warning = "Their name, their photos and all that was learnt from them are erased. This can't be undone. " +
    "To keep them out for a while, suspend them instead.";
  if (!(await formDialog(options, h("p", {}, warning)))) return;
  toast("Erased.");
  location.replace("#/people");
}
