// What to do first, and then what is going on.

import { icon } from "../../shared/icons.js";
import { fill, h } from "../dom.js";
import { card, figures, linkButton, page } from "../parts.js";
import { poll } from "../tasks.js";
import { isOnline } from "./door-card.js";
import { eventLine } from "./event-line.js";
import { retentionWarnings } from "./retention.js";

const LATEST = 6;
const REFRESH_MS = 3000;

export async function home({ api, status, isAdmin, signal }) {
  const content = h("div", { class: "stack" });
  let shown;

  async function refresh() {
    const [doors, attempts] = isAdmin
      ? await Promise.all([api.all("doors"), api.get("audit", { action: "attempt", limit: LATEST })])
      : [];
    if (!status.model) throw status.problem;
    const { subjects, images } = status.model;
    const online = doors?.filter((door) => isOnline(api, door)).length;
    const isPaired = doors?.some((door) => door.last_heartbeat);
    const summary = JSON.stringify([subjects, images, doors?.length, online, attempts]);
    if (summary === shown) return;
    shown = summary;
    fill(content,
      !(subjects && isPaired) && firstSteps(subjects > 0, isAdmin, isPaired),
      subjects > 0 && figures({
        People: subjects.toLocaleString(),
        Photos: images.toLocaleString(),
        ...(isAdmin && { "Doors online": `${online} of ${doors.length}` }),
      }),
      isPaired && latestAttempts(attempts.items));
  }

  await status.refresh();
  await refresh();
  poll(REFRESH_MS, signal, refresh);
  const warnings = isAdmin && retentionWarnings(await api.get("retention", { limit: 1 }));
  const isNew = !status.model.subjects;
  return page(
    isNew
      ? { title: "Welcome to rdlrr", lead: "Nobody is enrolled yet. Start with yourself." }
      : { title: "Home", actions: linkButton("Enrol a person", "#/enrol", { symbol: "plus", primary: true }) },
    warnings,
    content);
}

function firstSteps(hasPeople, isAdmin, isPaired) {
  return card(isAdmin ? "Get started" : "At this desk", h("ol", { class: "steps" },
    step(hasPeople, "Enrol a person", "Take three photos with this device's camera, or drop some in.",
      !hasPeople && linkButton("Enrol a person", "#/enrol", { primary: true })),
    step(false, "Try a photo", "See who is recognised. Paint sunglasses or a mask on the face, and watch it being recovered.",
      linkButton("Try a photo", "#/try")),
    isAdmin && step(isPaired, "Set up a door", "Pair a tablet as its kiosk, or try the kiosk on this device. The lock can come later.",
      linkButton("Set up a door", "#/doors", { primary: hasPeople }))));
}

function step(isDone, title, text, action) {
  return h("li", { class: isDone ? "done" : "" },
    h("span", { class: "number", role: isDone ? "img" : null, "aria-label": isDone ? "Done" : null }, isDone && icon("check")),
    h("div", {}, h("h3", {}, title), h("p", { class: "muted" }, text)),
    action);
}

function latestAttempts(attempts) {
  return h("section", { class: "card flush" },
    h("header", { class: "spread" }, h("h2", {}, "Latest at the doors"), h("a", { href: "#/events" }, "All events")),
    h("ul", { class: "lines" },
      attempts.length ? attempts.map((attempt) => eventLine(attempt)) : h("li", { class: "muted" }, "Nobody has come to a door yet.")));
}
