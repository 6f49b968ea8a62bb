// The audit log, followed live.

import { download, fill, h } from "../dom.js";
import { select } from "../forms.js";
import { button, empty, linkButton, page, tag } from "../parts.js";
import { poll } from "../tasks.js";
import { reviewDenial } from "./denial.js";
import { eventLine } from "./event-line.js";
import { dayInput, doorSelect, filterBar, personInput } from "./filters.js";

const PAGE = 50;
const MAX_LIVE = 1000; // lines that a page left open may gather
const REFRESH_MS = 1500;
const AHEAD_SECONDS = 60;
const KINDS = {
  "": "All events",
  attempt: "Door attempts",
  lock: "Lock calls",
  open_door: "Remote openings",
  identify: "Identifications",
  enroll: "Enrolments",
  erase_subject: "Erasures",
};
const OUTCOMES = { "": "Any outcome", granted: "Granted", denied: "Denied", failed: "Lock failed", match: "Identified", unknown: "No match" };

export async function events({ api, status, isAdmin, argument, query, signal }) {
  const [door, person] = await Promise.all([doorSelect(api), personInput(api, argument ?? query.get("subject_id"))]);
  const filters = filterBar("events", query, {
    subject_id: ["Person", person],
    action: ["Kind of event", select(KINDS)],
    outcome: ["Outcome", select(OUTCOMES)],
    door_id: ["Door", door],
    first_day: ["From", dayInput()],
    last_day: ["To", dayInput()],
  }, restart);
  const wanted = () => ({ ...filters.read(), possible_matches: true });
  const list = h("ul", { class: "lines" });
  const nothing = empty("events", "No events yet", "Those that fit the filters appear here as they happen.");
  const more = button("Show older", older, { class: "more" });
  const live = h("span");
  let feed; // replaced whenever the list starts afresh, which outdates the requests under way

  function linesFor(events) {
    const fresh = events.filter((event) => !feed.shown.has(event.id));
    const lines = fresh.map(draw);
    nothing.hidden = feed.shown.size > 0;
    return lines;
  }

  function draw(event) {
    const isAhead = api.secondsSince(event.at) < -AHEAD_SECONDS;
    const onFace = async () => (await reviewDenial(api, event)) && restart();
    const line = eventLine(event, { linksPeople: isAdmin, isAhead, onFace });
    feed.shown.set(event.id, { line, lock: event.lock });
    return line;
  }

  /** A grant is recorded before its lock answers. */
  function showLocks(events) {
    for (const event of events) {
      const shown = feed.shown.get(event.id);
      if (shown && shown.lock !== event.lock) shown.line.replaceWith(draw(event));
    }
  }

  async function ask(after) {
    const asked = feed;
    const found = await api.get("audit", { ...wanted(), limit: PAGE, after });
    return asked === feed ? found : null;
  }

  function begin(found) {
    feed = { shown: new Map(), next: found.next, gathered: 0 };
    fill(list, linesFor(found.items));
    more.hidden = !found.next;
  }

  async function restart() {
    feed = { shown: new Map(), gathered: Infinity };
    await newer();
  }

  async function newer() {
    const found = await ask();
    if (!found) return;
    const hasGap = found.next && !found.items.some((event) => feed.shown.has(event.id));
    if (hasGap || feed.gathered > MAX_LIVE) return begin(found);
    showLocks(found.items);
    const lines = linesFor(found.items);
    lines.forEach((line) => line.classList.add("fresh"));
    feed.gathered += lines.length;
    list.prepend(...lines);
  }

  async function older() {
    const found = await ask(feed.next);
    if (!found) return;
    list.append(...linesFor(found.items));
    feed.next = found.next;
    more.hidden = !found.next;
  }

  await restart();
  poll(REFRESH_MS, signal, newer);
  status.watch(() => fill(live, status.problem ? tag("Paused", "warn") : tag("Live", "good")), signal);
  const save = async () => download(await api.file("audit.csv", wanted()), "audit.csv");
  return page(
    {
      title: "Events",
      lead: "Every decision and change. A kiosk is never told why somebody was denied.",
      back: argument && { href: `#/person/${argument}`, label: "Back" },
      actions: [
        live,
        linkButton("First in, last seen", "#/attendance"),
        isAdmin && linkButton("Receivers", "#/receivers"),
        button("Export CSV", save, { symbol: "download" }),
      ],
    },
    h("section", { class: "card flush" }, filters.element, list, nothing, more));
}
