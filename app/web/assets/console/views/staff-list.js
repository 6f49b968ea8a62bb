// Importing the staff list. The server reads it and plans; this page shows the plan and sends the photos.

import { multipart } from "../../shared/api.js";
import { fill, h } from "../dom.js";
import { checkbox, choice, field, formDialog, input } from "../forms.js";
import { button, card, linkButton, notice, page, row } from "../parts.js";
import { complain, latestOnly } from "../tasks.js";
import { count } from "../words.js";
import { planView, stepList } from "./staff-plan.js";
import { columnChoices, questionView } from "./staff-questions.js";

const PHOTO = /\.(avif|bmp|gif|hei[cf]|jfif|jpe?g|png|tiff?|webp|p[bgnp]m)$/i;
const HIDDEN = /(^|\/)(\.|(__MACOSX|@eaDir)\/)/;
const BATCH_PHOTOS = 16;
const KEPT_ANSWERS = "rdlrr.staff-list";

export async function staffList({ api, status, signal, reload }) {
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx,.xlsm", onchange: begin });
  const folder = h("input", { type: "file", webkitdirectory: true, onchange: look });
  const name = input({ value: "staff", onchange: begin });
  const sync = Object.assign(checkbox(false), { onchange: () => answer({ max_leavers: null }) });
  const outcome = h("div", { class: "stack", "aria-live": "polite" });
  const askPlan = latestOnly((body) => api.post("staff-list/preview", body));
  const listName = () => name.value.trim() || "staff";
  let answers = {};

  /** What the columns are is asked once, and kept for next week. */
  function begin() {
    answers = { columns: JSON.parse(localStorage.getItem(`${KEPT_ANSWERS}.${listName()}`)) ?? {}, meanings: {}, bring_back: [] };
    return look();
  }

  function answer(more) {
    Object.assign(answers, more);
    return look();
  }

  function request(photos, more) {
    const [list] = file.files;
    const options = {
      ...answers,
      name: listName(),
      sync: sync.checked,
      saved_at: new Date(list.lastModified).toISOString(),
      photos: Object.fromEntries([...photos].map(([path, photo]) => [path, photo.size])),
      ...more,
    };
    return multipart({ file: list, options: JSON.stringify(options) });
  }

  async function look() {
    if (!file.files.length) return fill(outcome);
    const photos = photosIn(folder.files);
    fill(outcome, card(null, h("p", { class: "muted" }, "Reading the list…")));
    try {
      const plan = await askPlan(request(photos));
      if (!plan) return;
      const start = button("Import", () => carryOut(plan, photos), { class: "primary" });
      fill(outcome, planView(plan, answers, answer), columnChoices(plan.columns, answers, answer), !plan.refusal && row(start));
    } catch (problem) {
      if (!problem.code) complain(problem);
      fill(outcome, problem.question ? questionView(problem, answers, answer) : notice("bad", "The list can't be used", h("p", {}, problem.message)));
    }
  }

  async function carryOut({ leavers }, photos) {
    const title = `Suspend ${count(leavers.length, "person", "people")}?`;
    const text = "They are no longer on the list. Only an admin can lift a suspension.";
    if (leavers.length && !(await formDialog({ title, submit: "Suspend and import", danger: true, onSubmit: () => true }, h("p", {}, text)))) return;
    const progress = h("progress", { "aria-label": "Photos sent" });
    choices.inert = true;
    fill(outcome, card("Importing", h("p", { class: "muted" }, "Keep this page open until it has finished."), progress));
    try {
      const plan = await api.post("staff-list", request(photos, { leavers: leavers.map((step) => step.subject_id) }));
      localStorage.setItem(`${KEPT_ANSWERS}.${listName()}`, JSON.stringify(answers.columns));
      const waiting = plan.steps.filter((step) => step.photos.length);
      Object.assign(progress, { max: waiting.length || 1, value: 0 });
      for (const step of waiting) {
        if (signal.aborted) return;
        await sendPhotos(api, plan, step, photos);
        progress.value++;
      }
      fill(outcome, result(plan, reload));
      status.refresh();
    } catch (problem) {
      fill(outcome, notice("bad", "The import stopped", h("p", {}, problem.message), row(button("Look again", look))));
    } finally {
      choices.inert = false;
    }
  }

  const choices = card(null,
    h("div", { class: "columns" },
      field("The list", file, "An Excel workbook or a CSV file, with a row for each person."),
      field("The folder of photos", folder, "Needed only for newcomers. Only photos that the list asks for are sent.")),
    choice("Suspend people who are no longer on the list", sync, "Only those whom an earlier list named. You see who they are first."),
    h("details", {}, h("summary", {}, "If you keep several lists"),
      field("This list's name", name, "Such as staff or contractors. One list never suspends another's people.")));
  return page(
    { title: "Import a staff list", lead: "Nothing changes until you press Import.", back: { href: "#/people", label: "People" } },
    choices, outcome);
}

/** By their paths inside the chosen folder. */
function photosIn(files) {
  const named = [...files].map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]);
  return new Map(named.filter(([path]) => PHOTO.test(path) && !HIDDEN.test(path)));
}

/** What is refused joins the step's notes. Anything else, such as a lost server, stops the import. */
async function sendPhotos(api, { list_name, listed_at }, step, photos) {
  const refuse = (detail) => step.notes.push({ code: "refused", detail });
  for (let first = 0; first < step.photos.length; first += BATCH_PHOTOS) {
    const who = step.subject_id ? { subject_id: step.subject_id } : { subject: step.subject, ...step.fields, new: true };
    const images = step.photos.slice(first, first + BATCH_PHOTOS).map((path) => new File([photos.get(path)], path));
    const done = await api.post("enroll", multipart({ ...who, list_name, listed_at, images })).catch((problem) => {
      if (![404, 409, 413, 422].includes(problem.status)) throw problem;
      if (!problem.images) refuse(problem.message);
      return { images: problem.images ?? [] };
    });
    step.subject_id ??= done.subject_id;
    for (const image of done.images.filter((image) => image.error)) refuse(`${image.filename}: ${image.detail}`);
    for (const other of done.too_close_names ?? []) step.notes.push({ code: "too_close", detail: `They are hard to tell from ${other}.` });
  }
}

function result({ steps, leavers }, reload) {
  const enrolled = steps.filter((step) => ["enroll", "add"].includes(step.action) && step.subject_id);
  const updated = steps.filter((step) => step.action === "update");
  const troubled = steps.filter((step) => step.notes.some(({ code }) => ["refused", "missing_photo", "too_close"].includes(code)));
  return [
    notice(troubled.length ? "warn" : "good", troubled.length ? "The list was imported in part" : "The list was imported",
      h("p", {}, `${enrolled.length} enrolled, ${updated.length} updated, ${leavers.length} suspended.`),
      row(linkButton("See everybody", "#/people", { primary: true }), button("Import another", reload))),
    stepList("Needs your attention", troubled.map((step) => ({ ...step, fields: {}, photos: [] }))),
  ];
}
