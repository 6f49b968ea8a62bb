// How training stands, and what the model is made of.

import { download, fill, h } from "../dom.js";
import { button, card, facts, figures, notice, page, tag } from "../parts.js";
import { STATES } from "../status.js";
import { capitalised, clockText, count, dateText } from "../words.js";

const MEANINGS = {
  empty: "Training starts by itself with the first enrolment.",
  training: "Doors keep working meanwhile: a person is known from the moment of enrolment.",
  failed: "What the shard had before still serves.",
};

export async function model({ api, status, isAdmin, signal }) {
  await status.refresh();
  if (!status.model) throw status.problem;
  const content = h("div", { class: "stack" });
  status.watch(() => fill(content, describe(status.model)), signal);
  const actions = isAdmin && [
    button("Export", async () => download(await api.file("model/export"), "model.npz"), { symbol: "download" }),
    button("Retrain", () => api.post("model/retrain").then(() => status.refresh())),
  ];
  return page({ title: "Model", lead: "People are trained in parts called shards, so a change retrains only one of them.", actions }, content);
}

function describe(model) {
  return [
    training(model),
    figures({ People: model.subjects.toLocaleString(), Photos: model.images.toLocaleString(), Version: model.version.toLocaleString() }),
    h("div", { class: "columns" }, card("Decisions", decisions(model)), card("What it is made of", ingredients(model))),
  ];
}

function training(model) {
  const progress = `${model.groups_trained} of ${count(model.groups, "shard")} trained`;
  return card(null,
    h("header", { class: "spread" }, h("h2", {}, "Training"), tag(...STATES[model.state])),
    h("progress", { max: model.groups || 1, value: model.groups_trained, "aria-label": progress }),
    h("p", {}, model.groups > 0 && h("strong", {}, `${progress}. `), h("span", { class: "muted" }, MEANINGS[model.state]),
      h("span", { class: "muted" }, ` Last changed on ${dateText(model.revised_at)} at ${clockText(model.revised_at)}.`)),
    model.error && notice("bad", "The error", h("p", {}, model.error)));
}

function decisions({ stranger_rate: rate, thresholds, input }) {
  return facts({
    Aim: `At most 1 stranger in ${Math.round(1 / rate).toLocaleString()} is admitted`,
    Threshold: thresholds.fused.toFixed(2),
    "RDLRR alone": thresholds.rdlrr.toFixed(2),
    "LH-ESRC alone": thresholds.lh_esrc.toFixed(2),
    Input: input === "photos" ? "Photos: the face is found and aligned" : "Crops: faces come aligned",
  });
}

function ingredients({ weights, tuning, iterations, residuals }) {
  const listed = (values, format) => Object.entries(values).map(([name, value]) => h("div", {}, `${name}: ${format(value)}`));
  return facts({
    Dictionary: "D, learnt from the enrolled photos by RDLRR",
    Weights: weights.length
      ? weights.map((file) => h("div", {}, capitalised(file.purpose), " ", file.present ? tag("Present", "good") : tag("Missing", "warn")))
      : "None are used",
    Tuning: Object.entries(tuning).map(([name, value]) => `${name} ${value}`).join(", "),
    Iterations: iterations,
    Residuals: iterations === null ? null : listed(residuals, (value) => value.toExponential(1)),
  });
}
