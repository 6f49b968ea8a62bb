// Every door, with its kiosk's last heartbeat kept up to date.

import { h } from "../dom.js";
import { button, card, empty, linkButton, page } from "../parts.js";
import { poll } from "../tasks.js";
import { doorCard } from "./door-card.js";
import { editDoor } from "./door-form.js";
import { offerPairing } from "./pairing.js";

const REFRESH_MS = 3000;

export async function doors(session) {
  const { api, signal, reload } = session;
  const cards = new Map((await api.all("doors")).map((door) => [door.id, doorCard(session, door)]));
  poll(REFRESH_MS, signal, async () => {
    for (const door of await api.all("doors")) cards.get(door.id)?.showHeartbeat(door);
  });

  async function add() {
    const door = await editDoor(session);
    if (!door) return;
    await reload();
    await offerPairing(api, door);
  }

  const addButton = button("Add a door", add, { symbol: "plus", class: "primary" });
  if (!cards.size) {
    const advice = "A door has a kiosk, rules for who may pass and when, and usually a lock.";
    return page({ title: "Doors" }, card(null, empty("door", "No doors yet", advice, addButton)));
  }
  return page({ title: "Doors", actions: [linkButton("Holidays", "#/holidays", { symbol: "clock" }), addButton] },
    h("div", { class: "doors" }, [...cards.values()].map(({ element }) => element)));
}
