import { Camera } from "../shared/camera.js";
import { BadgeReader } from "./badge.js";
import { Door } from "./door.js";
import { Keypad } from "./keypad.js";
import { forgetKey, obtainKey } from "./pairing.js";
import { actAsAppliance } from "./tablet.js";

async function run() {
  const screen = document.getElementById("door");
  const camera = new Camera(document.getElementById("preview"));
  const reader = new BadgeReader();
  const keypad = new Keypad();
  let key = await obtainKey();
  while (true) {
    screen.hidden = false;
    await new Door(key, camera, reader, keypad).serveUntilRevoked();
    keypad.offer(false);
    screen.hidden = true;
    forgetKey(key);
    key = await obtainKey("This kiosk's key was revoked. Pair it again.");
  }
}

addEventListener("hashchange", () => location.reload()); // a new pairing link, opened in the same tab
actAsAppliance();
run();
