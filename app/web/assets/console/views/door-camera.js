// Taking a photo with a door's camera, which is how the door will see that person.

import { h } from "../dom.js";
import { select } from "../forms.js";
import { button, row } from "../parts.js";

/** Resolves with null while no door has had a kiosk. */
export async function doorCamera(api, onFile) {
  const doors = (await api.all("doors")).filter((door) => door.last_heartbeat);
  if (!doors.length) return null;
  const door = select(Object.fromEntries(doors.map(({ id, name }) => [id, name])), { "aria-label": "Door" });
  const cue = h("small", { class: "muted", role: "status" });

  async function take() {
    const name = door.selectedOptions[0].text;
    cue.textContent = `Waiting for them to look at the camera of ${name}…`;
    const face = await api.post(`doors/${door.value}/capture`).finally(() => (cue.textContent = ""));
    onFile(new File([face], `From ${name}`, { type: face.type }));
  }

  return h("div", { class: "door-camera" }, row(door, button("Take one at this door", take, { symbol: "door" })), cue);
}
