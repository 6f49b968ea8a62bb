// The face that a door kept of a denial, beside the photos of whoever it may be.

import { fill, h, picture } from "../dom.js";
import { checkbox, choice, dialog, field, form } from "../forms.js";
import { button } from "../parts.js";
import { complain, latestOnly, toast } from "../tasks.js";
import { clockText, dateText, nameOf, reasonText } from "../words.js";
import { nearestOf, scoreTexts } from "./event-line.js";
import { personInput } from "./filters.js";

const PHOTOS_SHOWN = 2;
const DOUBTS = ["not_the_person", "already_enrolled"];

/** Resolves with true if the door no longer keeps the face. */
export async function reviewDenial(api, event) {
  const path = `audit/${event.id}/face`;
  const likely = event.subject ? event : nearestOf(event);
  const [face, owner] = await Promise.all([api.get(path), personInput(api, likely?.subject_id)]);
  const [faces, denied] = [h("ul", { class: "faces" }), figure(face, "At the door")];
  const [isSure, force] = [Object.assign(checkbox(false), { required: true }), checkbox(false)];
  const forcing = Object.assign(choice("Add it anyway", force, "Only if you are sure, as with twins."), { hidden: true });
  const photosOf = latestOnly(async (id) => {
    const person = await api.get(`subjects/${id}`);
    const shown = person.photos.slice(0, PHOTOS_SHOWN);
    return Promise.all(shown.map(async (photo) => figure(await api.get(`subjects/${id}/images/${photo.id}`), nameOf(person))));
  });

  /** What was confirmed of one person does not hold for the next. */
  async function compare() {
    isSure.checked = force.checked = false;
    forcing.hidden = true;
    fill(faces, denied);
    const { id } = owner.dataset;
    const photos = id && (await photosOf(id));
    if (photos && id === owner.dataset.id) fill(faces, denied, photos);
  }

  async function add() {
    try {
      const done = await api.post(`${path}/enroll`, { subject_id: owner.dataset.id, force: force.checked });
      if (done.too_close.length) toast(`Added. They are now hard to tell from ${done.too_close_names.join(", ")}.`, "bad");
      else toast("Added to their photos.");
    } catch (problem) {
      if (DOUBTS.includes(problem.code)) forcing.hidden = false;
      throw problem;
    }
  }

  Object.assign(owner, { required: true, placeholder: "Name or ID" });
  const who = field("Who is it?", owner);
  who.onchange = () => compare().catch(complain);
  await compare();
  const facts = [`${dateText(event.at)} ${clockText(event.at)}`, reasonText(event.reason), ...scoreTexts(event)];
  return dialog(`Denied at ${event.door_name}`, (close) => {
    const erase = button("Erase the face", () => api.delete(path).then(() => close(true)), { class: "quiet danger" });
    return form({ submit: "Add to their photos", beside: [erase, button("Close", () => close())], onSubmit: () => add().then(() => close(true)) },
      h("p", { class: "muted" }, facts.join(" · ")),
      faces,
      who,
      owner.suggestions,
      choice("I can see that this is the same person", isSure, "A stranger is nearest to somebody too. This face will open their doors."),
      forcing);
  });
}

function figure(face, name) {
  return h("li", {}, h("div", { class: "thumb" }, picture(face, name)), h("small", { class: "muted" }, h("bdi", {}, name)));
}
