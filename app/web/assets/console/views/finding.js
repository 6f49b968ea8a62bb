// An answer of /identify: the verdict, the faces, one of them taken apart, and the candidates against the threshold.

import { icon } from "../../shared/icons.js";
import { h } from "../dom.js";
import { caption, card } from "../parts.js";
import { nameOf, reasonText } from "../words.js";

const CANDIDATES = 5;
const HEADROOM = 1.08;
const NOTABLE_OCCLUSION = 0.05;

export function verdict(answer) {
  const isMatch = answer.decision === "match";
  const covered = answer.occlusion >= NOTABLE_OCCLUSION && `about ${Math.round(answer.occlusion * 100)}% of the face is covered`;
  const remarks = [isMatch ? "Recognised" : reasonText(answer.reason) ?? "Nobody who may be admitted", covered];
  return banner(isMatch ? "good" : "bad", isMatch ? "check" : "cross", whoIs(answer), remarks.filter(Boolean).join(" · "));
}

export function waiting() {
  return banner("", "face", "Looking…", "The photo is being taken apart");
}

export function refusal(problem) {
  return banner("bad", "warning", "No answer for this photo", problem.message);
}

/** Every face of the photo, to choose from. */
export function crowd({ faces, faces_seen: seen }, chosen, choose) {
  return card(seen > faces.length ? `The largest ${faces.length} of ${seen} faces` : `${faces.length} faces`,
    h("div", { class: "crowd" }, faces.map((each) =>
      h("button", { type: "button", class: each.subject ? "good" : "bad", "aria-pressed": each === chosen, onclick: () => choose(each) },
        image(each.aligned_image, ""),
        h("bdi", {}, whoIs(each))))));
}

export function details(answer) {
  const candidates = answer.candidates ?? (answer.subject ? [answer] : []);
  return [
    card(null, decomposition(answer), cover(answer)),
    candidates.length > 0 && card("Candidates", ranking(candidates.slice(0, CANDIDATES), answer)),
  ];
}

function whoIs(answer) {
  return answer.decision === "match" ? nameOf(answer) : "No match";
}

function banner(tone, symbol, title, text) {
  return h("div", { class: `card verdict ${tone}` },
    h("span", { class: "mark" }, icon(symbol)),
    h("div", {}, h("h2", {}, h("bdi", {}, title)), h("p", { class: "muted" }, text)));
}

function image(png, alt) {
  return h("img", { src: `data:image/png;base64,${png}`, alt });
}

function decomposition(answer) {
  const whose = answer.decision === "match" ? "Rebuilt from their photos" : "The nearest person, not a match";
  return h("div", { class: "equation" },
    term("X", "The face as it was seen", answer.aligned_image),
    h("span", { "aria-hidden": "true" }, "="),
    term("DZ", whose, answer.recovered_image),
    h("span", { "aria-hidden": "true" }, "+"),
    term("E", "What is left over", answer.error_image));
}

function cover({ cover_image: png }) {
  return png && h("div", { class: "hiding" }, image(png, "The cover"), caption("The cover", "White marks what hides the face"));
}

function term(symbol, meaning, png) {
  return h("figure", {},
    png ? image(png, symbol) : h("small", { class: "absent muted" }, "Needs a match"),
    h("figcaption", {}, h("var", {}, symbol), png && h("small", { class: "muted" }, meaning)));
}

function ranking(candidates, { threshold, subject_id: matched }) {
  const most = Math.max(threshold * 2, candidates[0].score * HEADROOM);
  const share = (score) => `${(100 * Math.max(score, 0)) / most}%`;
  return h("div", { class: "ranking", "--threshold": share(threshold) },
    h("p", { class: "scale" }, h("small", {}, `Threshold ${threshold.toFixed(2)}`)),
    h("ol", {}, candidates.map((candidate) =>
      h("li", { class: candidate.subject_id === matched ? "good" : "" },
        h("a", { href: `#/person/${candidate.subject_id}` }, h("bdi", {}, nameOf(candidate))),
        h("span", { class: "bar", "--score": share(candidate.score) }),
        h("span", { class: "score" }, candidate.score.toFixed(2))))));
}
