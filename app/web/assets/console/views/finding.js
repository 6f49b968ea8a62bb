// An answer of /identify: the verdict, the face taken apart, and the candidates against the threshold.

import { icon } from "../../shared/icons.js";
import { h } from "../dom.js";
import { card } from "../parts.js";
import { nameOf, reasonText } from "../words.js";

const CANDIDATES = 5;
const HEADROOM = 1.08;
const NOTABLE_OCCLUSION = 0.05;

export function finding(answer) {
  const candidates = answer.candidates ?? (answer.subject ? [answer] : []);
  return [
    card(null, verdict(answer), decomposition(answer)),
    candidates.length > 0 && card("Candidates", ranking(candidates.slice(0, CANDIDATES), answer)),
  ];
}

function verdict(answer) {
  const isMatch = answer.decision === "match";
  const covered = answer.occlusion >= NOTABLE_OCCLUSION && `about ${Math.round(answer.occlusion * 100)}% of the face is covered`;
  const details = [isMatch ? "Recognised" : reasonText(answer.reason) ?? "Nobody who may be admitted", covered];
  return h("div", { class: `verdict ${isMatch ? "good" : "bad"}` },
    h("span", { class: "mark" }, icon(isMatch ? "check" : "cross")),
    h("div", {},
      h("h2", {}, h("bdi", {}, isMatch ? nameOf(answer) : "No match")),
      h("p", { class: "muted" }, details.filter(Boolean).join(" · "))));
}

function decomposition(answer) {
  const whose = answer.decision === "match" ? "Rebuilt from their photos" : "Only the nearest person, who did not match";
  return h("div", { class: "equation" },
    term("X", "The face as it was seen", answer.aligned_image),
    h("span", { "aria-hidden": "true" }, "="),
    term("DZ", whose, answer.recovered_image),
    h("span", { "aria-hidden": "true" }, "+"),
    term("E", "What is left over", answer.error_image),
    term("Cover", "White is hidden", answer.cover_image));
}

function term(symbol, meaning, png) {
  return h("figure", {},
    png ? h("img", { src: `data:image/png;base64,${png}`, alt: symbol }) : h("small", { class: "absent muted" }, "Needs a match"),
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
