// One person: their details, their stored faces, suspension, consent, export and erasure.

import { download, fill, h, picture } from "../dom.js";
import { changes, form, formDialog } from "../forms.js";
import { button, card, linkButton, page, row } from "../parts.js";
import { toast } from "../tasks.js";
import { count, dateText, nameOf, reasonText } from "../words.js";
import { standing } from "./people.js";
import { localTime, personFields } from "./person-fields.js";
import { pinPanel } from "./pin.js";
import { doorsOf } from "./rights.js";

export async function person(session) {
  const { api, isAdmin, argument, reload } = session;
  const path = `subjects/${argument}`;
  let person = await api.get(path);
  const fields = personFields(session, await api.all("groups"), person);
  const before = fields.read();
  const lead = h("span");
  const actions = row();
  const [faces, pin] = [card(), card()];
  const doors = doorsOf(api, person);

  /** Draws all but the form, which keeps what has been typed. */
  function draw() {
    fill(lead, standing(person), ` Enrolled on ${dateText(person.created_at)}`);
    fill(actions,
      person.suspended ? isAdmin && button("Resume", resume) : button("Suspend", suspend),
      person.barred !== "no_consent" && button("Withdraw consent", withdrawConsent),
      isAdmin && button("Erase", () => erase(api, path, person), { class: "danger" }));
    fill(pin, pinPanel(session, person, refresh));
    fill(faces,
      h("h2", {}, count(person.photos.length, "photo")),
      isAdmin
        ? h("ul", { class: "faces" }, person.photos.map((photo, index) =>
            storedFace(api, `${path}/images/${photo.id}`, index + 1, (person.photos.length > 1 || person.has_pin) && refresh)))
        : h("p", { class: "muted" }, "Only an admin sees stored faces."),
      row(
        linkButton("Add photos", `#/enrol/${person.subject_id}`, { symbol: "plus" }),
        isAdmin && linkButton("Their events", `#/events/${person.subject_id}`, { symbol: "events" }),
        isAdmin && button("Export their data", exportData, { symbol: "download" })));
  }

  async function refresh() {
    [person] = await Promise.all([api.get(path), doors.refresh()]);
    draw();
    view.querySelector("h1").focus({ preventScroll: true }); // the pressed button is gone
  }

  async function suspend() {
    await api.patch(path, { suspended: true });
    toast("Suspended. No door admits them until an admin resumes them.");
    await refresh();
  }

  async function resume() {
    const onSubmit = async () => report("Resumed", await api.patch(path, { suspended: false }));
    const options = { title: `Resume ${nameOf(person)}?`, submit: "Resume", onSubmit };
    if (await formDialog(options, h("p", {}, "This ends their suspension."))) await refresh();
  }

  async function withdrawConsent() {
    const consent = `withdrawn ${localTime(Date.now()).slice(0, 10)}`;
    const options = { title: `Has ${nameOf(person)} withdrawn consent?`, submit: "Record it", danger: true };
    const warning = "No door admits them by their face from now on. Their photos stay until an admin erases them.";
    if (!(await formDialog({ ...options, onSubmit: () => api.patch(path, { consent }) }, h("p", {}, warning)))) return;
    fields.consent.value = before.consent = consent;
    await refresh();
  }

  async function exportData() {
    download(await api.file(`${path}/export`), "personal-data.zip");
  }

  async function save() {
    report("Saved", await api.patch(path, changes(before, fields.read())));
    await reload();
  }

  draw();
  await doors.refresh();
  const view = page(
    { title: nameOf(person), lead, back: { href: "#/people", label: "People" }, actions },
    h("div", { class: "columns" },
      card("Details", form({ submit: "Save", onSubmit: save }, fields.identity, fields.extras)),
      h("div", { class: "stack" }, doors.element, faces, pin)));
  return view;
}

function report(done, { barred }) {
  if (barred) toast(`${done}. No door admits them now: ${reasonText(barred).toLowerCase()}.`, "bad");
  else toast(`${done}.`);
}

/** Without `onRemoved`, the photo can't be removed. */
function storedFace(api, path, number, onRemoved) {
  const frame = h("div", { class: "thumb" });
  api.get(path).then((face) => fill(frame, picture(face, `Photo ${number}`)), () => fill(frame, "Not loaded"));
  async function remove() {
    const options = { title: `Delete photo ${number}?`, submit: "Delete", danger: true, onSubmit: () => api.delete(path) };
    if (await formDialog(options, h("p", {}, "The photo, and all that was learnt from it, is erased."))) await onRemoved();
  }
  return h("li", {}, frame,
    onRemoved && button("", remove, { symbol: "cross", class: "remove", "aria-label": `Delete photo ${number}` }));
}

async function erase(api, path, person) {
  const options = { title: `Erase ${nameOf(person)}?`, submit: "Erase for good", danger: true, onSubmit: () => api.delete(path) };
  const warning = "Their name, their photos and all that was learnt from them are erased. This can't be undone. " +
    "To keep them out for a while, suspend them instead.";
  if (!(await formDialog(options, h("p", {}, warning)))) return;
  toast("Erased.");
  location.replace("#/people");
}
