// Trying a photo, with or without a cover. No lock is fired.

import { multipart } from "../../shared/api.js";
import { jpeg } from "../../shared/camera.js";
import { icon } from "../../shared/icons.js";
import { fill, h } from "../dom.js";
import { select } from "../forms.js";
import { button, card, empty, page } from "../parts.js";
import { PhotoSource } from "../photo-source.js";
import { latestOnly } from "../tasks.js";
import { COVER_NAMES, CoverCanvas } from "./cover.js";
import { crowd, details, refusal, verdict, waiting } from "./finding.js";

const METHODS = { fused: "Fused, as at doors", rdlrr: "RDLRR alone", lh_esrc: "LH-ESRC alone" };
const PAINTED_QUALITY = 0.95;
const EXPLANATION = "The face X is split into DZ, which an enrolled person's photos explain, and E, which they don't.";

export async function trial({ api, isAdmin, signal }) {
  const method = select(METHODS, { "aria-label": "Method", hidden: !isAdmin, onchange: identify });
  const shutter = button("Take a photo", () => load(source.snapshot()), { symbol: "camera", class: "primary" });
  const source = new PhotoSource({ multiple: false, shutter, onFiles: ([first]) => load(first), signal });
  const result = h("div", { class: "stack result", "aria-live": "polite" });
  const covers = h("div", { class: "covers stack", hidden: true },
    h("div", {}, h("h2", {}, "Cover the face"), h("p", { class: "muted" }, "Drag over the photo to paint, or put something on.")),
    h("div", { class: "row" },
      COVER_NAMES.map((name) => button(name, () => canvas.put(name))),
      button("Clear", () => canvas.clear(), { class: "quiet" })));
  const decode = latestOnly(async (chosen) => ({ photo: await createImageBitmap(chosen).catch(() => null) }));
  const ask = latestOnly((image) => api.post("identify", multipart({ image }), { method: method.value, faces: "all" }));
  let file, canvas;

  async function load(chosen) {
    file = null; // an answer that is still on its way is about somebody else
    fill(result, waiting());
    const decoded = await decode(chosen);
    if (!decoded) return;
    file = chosen;
    canvas = decoded.photo && new CoverCanvas(decoded.photo, identify);
    covers.hidden = !canvas;
    source.rest(canvas?.element ?? h("div", { class: "invitation" }, icon("photo"), `This browser can't show ${file.name}.`));
    await identify();
  }

  async function identify() {
    if (!file) return;
    const [asked, isPainted] = [file, canvas?.isPainted];
    result.setAttribute("aria-busy", "true");
    try {
      const answer = await ask(isPainted ? jpeg(canvas.element, PAINTED_QUALITY) : file);
      if (!answer || asked !== file) return;
      const chosen = answer.faces.find(({ face }) => canvas?.isAimedAt(face)) ?? answer.faces[0];
      if (!isPainted) canvas?.locate(chosen.face);
      show(answer, chosen);
    } catch (problem) {
      if (asked !== file) return;
      fill(result, refusal(problem));
    }
    result.removeAttribute("aria-busy");
  }

  function show(answer, chosen) {
    const choose = (another) => {
      canvas?.locate(another.face);
      show(answer, another);
      result.querySelector("[aria-pressed=true]").focus();
    };
    fill(result, verdict(chosen), answer.faces.length > 1 && crowd(answer, chosen, choose), details(chosen));
  }

  return page(
    { title: "Try a photo", lead: "See who is recognised, and why. No door opens, and the photo is not kept.", actions: method },
    h("div", { class: "columns trial" },
      card(null, source.element, covers),
      result,
      h("div", { class: "card explanation" }, empty("face", "X = DZ + E", EXPLANATION))));
}
