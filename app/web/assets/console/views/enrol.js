// Enrolling a new person, or adding photos to a known one.

import { multipart, Problem } from "../../shared/api.js";
import { sleep } from "../../shared/time.js";
import { fill, h } from "../dom.js";
import { form, formDialog } from "../forms.js";
import { button, caption, card, linkButton, notice, page, row } from "../parts.js";
import { PhotoSource } from "../photo-source.js";
import { count, dateText, nameOf, reasonText } from "../words.js";
import { doorCamera } from "./door-camera.js";
import { personFields } from "./person-fields.js";
import { PhotoTray } from "./photo-tray.js";

const POSES = ["Look at the camera", "Turn a little to your left", "Now a little to your right"];
const POSE_MS = 1500;
export const FORCE_WARNING = "Force it only if you are sure, as with twins. One of them may then be taken for the other, or refused.";

export async function enrol(session) {
  const { api, status, isAdmin, argument, signal, reload } = session;
  const known = argument && (await api.get(`subjects/${argument}`));
  const fields = personFields(session, await api.all("groups"));
  const tray = new PhotoTray();
  const shutter = button(`Take ${POSES.length} photos`, takePoses, { symbol: "camera", class: "primary" });
  const source = new PhotoSource({ multiple: true, shutter, onFiles: (files) => tray.add(files), signal });
  const atDoor = isAdmin && (await doorCamera(api, (file) => tray.add([file])));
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
    await send(false);
  }

  /** A known person is named by id and a new one as new, so the server neither merges two nor makes one anew. */
  async function send(force, owner = person) {
    const images = tray.files;
    const details = owner ? { subject_id: owner.subject_id } : { ...fields.read(), new: true };
    fill(outcome);
    try {
      const done = await api.post("enroll", multipart({ ...details, images, force }));
      tray.report(images, done.images);
      succeed({ ...details, ...owner, ...done });
    } catch (problem) {
      if (problem.code === "subject_exists") return offerHolder(await api.get(`subjects/${problem.subject_id}`));
      tray.report(images, problem.images ?? []);
      if (problem.code !== "already_enrolled" && !hasOtherFace(problem)) throw problem;
      const isNamesake = owner !== person;
      const cause = isNamesake ? `This does not look like ${nameOf(owner)}. Give them an ID of their own.` : problem.message;
      fill(outcome, notice("warn", "Nothing was enrolled", h("p", {}, cause), row(
        problem.subject_id && linkButton("See who", `#/person/${problem.subject_id}`), !isNamesake && forceButton())));
    }
    outcome.focus();
  }

  async function offerHolder(holder) {
    const options = { title: `${nameOf(holder)} already has this ID`, submit: "Add to them", onSubmit: () => true };
    const text = `These photos would go to ${nameOf(holder)}, whose details stay as they are. ` +
      "If this is somebody else, give them an ID of their own.";
    if (await formDialog(options, h("p", {}, text))) await send(false, holder);
  }

  function succeed(done) {
    person = done;
    source.rest();
    status.refresh();
    fill(who, caption(nameOf(person), "Further photos are added to this person."));
    sheet.querySelector(":scope > .row button").textContent = "Add photos";
    fill(outcome,
      notice("good", `${nameOf(person)} is enrolled`, h("p", {}, tally(done.images), startOf(done)), row(
        linkButton("Try a photo", "#/try", { primary: true }),
        button("Enrol another", () => (known ? (location.hash = "#/enrol") : reload())),
        hasOtherFace(done) && forceButton())),
      done.barred && notice("warn", "No door admits them now", h("p", {}, `${reasonText(done.barred)}.`)),
      done.too_close.length > 0 && notice("warn", "Now hard to tell apart from", h("p", {}, done.too_close_names.join(", "))));
  }

  function forceButton() {
    const title = person ? `Add these photos to ${nameOf(person)}?` : "Force this enrolment?";
    async function ask() {
      const options = { title, submit: "Force it", danger: true, onSubmit: () => true };
      if (await formDialog(options, h("p", {}, FORCE_WARNING))) await send(true);
    }
    return isAdmin && button(person ? "Add anyway" : "Enrol anyway", () => sheet.reportValidity() && ask(), { class: "danger" });
  }

  const who = h("div", { class: "stack" }, known
    ? caption(nameOf(known), `Has ${count(known.images, "photo")}.`)
    : [fields.identity, h("details", {}, h("summary", {}, "Groups, dates and consent"), h("div", { class: "stack" }, fields.extras))]);
  const sheet = form({ submit: known ? "Add photos" : "Enrol", onSubmit: submit }, who);
  return page(
    {
      title: known ? "Add photos" : "Enrol a person",
      lead: "Three to five photos work best: the face to the camera, in even light.",
      back: known ? { href: `#/person/${known.subject_id}`, label: "Back" } : { href: "#/people", label: "People" },
    },
    outcome,
    h("div", { class: "columns wide-first" }, card("Photos", source.element, atDoor, tray.element), card("Who it is", sheet)));
}

function startOf({ starts_at }) {
  return new Date(starts_at) > new Date() && ` Their access starts on ${dateText(starts_at)}.`;
}

function hasOtherFace(answer) {
  return Boolean(answer.images?.some((image) => image.error === "not_the_person"));
}

function tally(images) {
  const refused = images.filter((image) => image.error).length;
  const added = `${count(images.filter((image) => image.added).length, "photo")} added.`;
  return refused ? `${added} ${refused} left out: see why below.` : added;
}
