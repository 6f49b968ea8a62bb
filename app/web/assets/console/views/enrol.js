// Enrolling a new person, or adding photos to a known one.

import { multipart, Problem } from "../../shared/api.js";
import { sleep } from "../../shared/time.js";
import { fill, h } from "../dom.js";
import { form, formDialog } from "../forms.js";
import { button, caption, card, linkButton, notice, page, row } from "../parts.js";
import { PhotoSource } from "../photo-source.js";
import { count, nameOf } from "../words.js";
import { personFields } from "./person-fields.js";
import { PhotoTray } from "./photo-tray.js";

const POSES = ["Look at the camera", "Turn a little to your left", "Now a little to your right"];
const POSE_MS = 1500;
const FORCE_WARNING = "Force it only if you are sure, as with twins. One of them may then be taken for the other, or refused.";

export async function enrol({ api, status, isAdmin, argument, signal, reload }) {
  const known = argument && (await api.get(`subjects/${argument}`));
  const fields = personFields();
  const tray = new PhotoTray();
  const shutter = button(`Take ${POSES.length} photos`, takePoses, { symbol: "camera", class: "primary" });
  const source = new PhotoSource({ multiple: true, shutter, onFiles: (files) => tray.add(files), signal });
  const outcome = h("div", { class: "stack", tabIndex: -1 });
  let person = known;

  async function takePoses() {
    for (const pose of POSES) {
      source.cue(pose);
      await sleep(POSE_MS);
      if (source.isLive) tray.add([source.snapshot()]);
    }
    source.cue("");
  }

  async function submit() {
    if (!tray.files.length) throw new Problem({ code: "no_photo", detail: "Take or choose a photo first." });
    if (person || (await isMeantForThisLabel(api, fields.read().subject))) await send(false);
  }

  async function send(force) {
    const images = tray.files;
    const details = person ? { subject: person.subject } : fields.read();
    fill(outcome);
    try {
      const done = await api.post("enroll", multipart({ ...details, images, force }));
      tray.report(images, done.images);
      succeed({ ...details, ...person, ...done });
    } catch (problem) {
      tray.report(images, problem.images ?? []);
      if (problem.code !== "already_enrolled" && !hasOtherFace(problem)) throw problem;
      fill(outcome, notice("warn", "Nothing was enrolled", h("p", {}, problem.message), row(
        problem.subject_id && linkButton("See who", `#/person/${problem.subject_id}`), forceButton())));
    }
    outcome.focus();
  }

  function succeed(done) {
    person = done;
    source.rest();
    status.refresh();
    fill(who, caption(nameOf(person), "Further photos are added to this person."));
    sheet.querySelector(":scope > .row button").textContent = "Add photos";
    fill(outcome,
      notice("good", `${nameOf(person)} is enrolled`, h("p", {}, tally(done.images)), row(
        linkButton("Try a photo", "#/try", { primary: true }),
        button("Enrol another", () => (known ? (location.hash = "#/enrol") : reload())),
        hasOtherFace(done) && forceButton())),
      done.too_close.length > 0 && notice("warn", "Now hard to tell apart from", h("p", {}, done.too_close.join(", "))));
  }

  function forceButton() {
    const options = { title: "Force this enrolment?", submit: "Force it", danger: true, onSubmit: () => send(true) };
    return isAdmin && button("Enrol anyway", () => formDialog(options, h("p", {}, FORCE_WARNING)), { class: "danger" });
  }

  const who = h("div", { class: "stack" }, known
    ? caption(nameOf(known), `Has ${count(known.images, "photo")}.`)
    : [fields.identity, h("details", {}, h("summary", {}, "Groups, expiry and consent"), h("div", { class: "stack" }, fields.extras))]);
  const sheet = form({ submit: known ? "Add photos" : "Enrol", onSubmit: submit }, who);
  return page(
    {
      title: known ? "Add photos" : "Enrol a person",
      lead: "Three to five photos work best: the face to the camera, in even light.",
      back: known ? { href: `#/person/${known.subject_id}`, label: "Back" } : { href: "#/people", label: "People" },
    },
    outcome,
    h("div", { class: "columns wide-first" }, card("Photos", source.element, tray.element), card("Who it is", sheet)));
}

/** The API adds to whoever has the label, which a namesake would not want. */
async function isMeantForThisLabel(api, label) {
  const { items } = await api.get("subjects", { q: label, limit: 1000 });
  const holder = items.find(({ subject }) => subject.localeCompare(label, "en", { sensitivity: "accent" }) === 0);
  return !holder || formDialog(
    { title: `${holder.subject} is already enrolled`, submit: "Add to them", onSubmit: () => true },
    h("p", {}, `These photos and details would go to ${nameOf(holder)}. If this is somebody else, give them an ID of their own.`));
}

function hasOtherFace(answer) {
  return Boolean(answer.images?.some((image) => image.error === "not_the_person"));
}

function tally(images) {
  const refused = images.filter((image) => image.error).length;
  const added = `${count(images.filter((image) => image.added).length, "photo")} added.`;
  return refused ? `${added} ${refused} left out: see why below.` : added;
}
