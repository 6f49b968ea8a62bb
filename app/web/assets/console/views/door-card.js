// One door at a glance, and what can be done with it.

import { fill, h } from "../dom.js";
import { formDialog } from "../forms.js";
import { button, facts, row, tag } from "../parts.js";
import { toast } from "../tasks.js";
import { ago, count } from "../words.js";
import { editDoor } from "./door-form.js";
import { hoursText } from "./hours.js";
import { offerPairing } from "./pairing.js";
import { showWhoCanOpen } from "./rights.js";

const ONLINE_SECONDS = 90; // a kiosk's heartbeats are up to a minute apart

export function isOnline(api, door) {
  return door.last_heartbeat !== null && Math.abs(api.secondsSince(door.last_heartbeat)) < ONLINE_SECONDS;
}

export function doorCard(session, door) {
  const { api, me, reload } = session;
  const [presence, heartbeat] = [h("span"), h("span")];

  function showHeartbeat(latest) {
    const seen = latest.last_heartbeat;
    fill(presence, isOnline(api, latest) ? tag("Online", "good") : seen ? tag("Offline", "bad") : tag("No kiosk"));
    heartbeat.textContent = seen ? ago(api.secondsSince(seen)) : "never";
  }

  showHeartbeat(door);
  const checks = ["Face", door.picture_check && "not a picture", door.challenge && "head turns", door.badge && "badge"].filter(Boolean);
  const element = h("section", { class: "card door", "aria-label": door.name },
    h("header", { class: "spread" }, h("h2", {}, h("bdi", {}, door.name)), presence),
    facts({
      Heartbeat: heartbeat,
      Checks: [checks.join(", "), " ", pictureWarning(door)],
      Admits: door.groups.length ? `Members of ${door.groups.join(", ")}` : "Everyone enrolled",
      Hours: hoursOf(door, me.time_zone),
      PINs: door.pin ? "A badge and PIN can stand in for a face" : null,
      Denials: door.keep_faces_days ? `Faces are kept for ${count(door.keep_faces_days, "day")}` : null,
      Lock: lockText(door.lock),
    }),
    row(
      button("Pair kiosk", () => offerPairing(api, door)),
      door.lock && button("Test lock", () => testLock(api, door)),
      button("Who can open it", () => showWhoCanOpen(api, door)),
      button("Edit", async () => (await editDoor(session, door)) && reload()),
      button("Remove", async () => (await remove(api, door)) && reload(), { class: "quiet danger" })));
  return { element, showHeartbeat };
}

function pictureWarning(door) {
  if (door.picture_check) return !door.challenge && tag("A close-up photo can pass", "warn");
  return door.challenge ? tag("No picture check", "warn") : tag("No picture check: a photo can pass", "bad");
}

function hoursOf(door, timeZone) {
  const text = (hours) => (hours.length ? `${hours.map(hoursText).join("; ")} (${timeZone})` : "Always");
  const own = Object.entries(door.group_hours);
  if (!own.length) return text(door.hours);
  const others = own.length < door.groups.length ? [["Others", door.hours]] : [];
  return [...own, ...others].map(([name, hours]) => h("div", {}, h("bdi", {}, name), `: ${text(hours)}`));
}

/** The host alone: the rest of the address may hold a password. */
function lockText(lock) {
  if (!lock) return "None";
  return `${lock.kind === "http" ? "Relay" : "Webhook"} at ${URL.canParse(lock.url) ? new URL(lock.url).host : "its address"}`;
}

async function testLock(api, door) {
  const onSubmit = async () => {
    const { lock, detail } = await api.post(`doors/${door.id}/open`);
    if (lock !== "opened") throw new Error(detail);
    toast("The lock answered, and opened.");
  };
  await formDialog({ title: `Open ${door.name} now?`, submit: "Open it", onSubmit },
    h("p", {}, "This really fires the lock, and is recorded under your key."));
}

function remove(api, door) {
  return formDialog(
    { title: `Remove ${door.name}?`, submit: "Remove it", danger: true, onSubmit: () => api.delete(`doors/${door.id}`) },
    h("p", {}, "Its kiosks stop working at once. Its events are kept."));
}
