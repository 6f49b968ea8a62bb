// A paired kiosk's life: capture, send and show, through lost cameras and servers, until its key is revoked.
// The server keeps the rules of a visit.

import { Api, multipart } from "../shared/api.js";
import { CameraError, jpeg } from "../shared/camera.js";
import { sleep } from "../shared/time.js";
import { Motion } from "./motion.js";
import { show, showDoorName } from "./screen.js";

const PATIENCE_MS = 8000; // a grant may wait three seconds for its lock
const HEARTBEAT_MS = 15_000;
const RETRY_MS = 2000;
const FRAME_MS = 150;
const LINGER_MS = 500; // after a grant, frames only tell when the person has gone or the next has come
const PIN_RESULT_MS = 3000;
const FRAME_SIDE = 640;
const FRAME_QUALITY = 0.85;
const RESTING = ["idle", "badge"];
const LET_IN = ["granted", "lingering"];

export class Door {
  #api;
  #camera;
  #reader;
  #keypad;
  #motion = new Motion();
  #isRevoked = false;
  #isResting = false;
  #heartbeatDue = 0;
  #frameDue = 0;
  #answeredAt = null;
  #name = ""; // of the last person admitted, which not every answer repeats

  constructor(key, camera, reader, keypad) {
    this.#api = new Api(key, { patience: PATIENCE_MS, onInvalidKey: () => (this.#isRevoked = true) });
    this.#camera = camera;
    this.#reader = reader;
    this.#keypad = keypad;
  }

  async serveUntilRevoked() {
    show("starting");
    while (!this.#isRevoked) {
      const pace = sleep(FRAME_MS);
      try {
        if (performance.now() >= this.#heartbeatDue) await this.#heartbeat();
        const entry = this.#keypad.take();
        if (entry) await this.#sendPin(entry);
        else if (!this.#keypad.isOpen) await this.#sendFrame(); // whoever types a PIN may have refused a face
      } catch (error) {
        if (!this.#isRevoked) await this.#weather(error);
      }
      await pace;
    }
    this.#camera.stop();
  }

  async #heartbeat() {
    const { door } = await this.#api.post("heartbeat");
    this.#heartbeatDue = performance.now() + HEARTBEAT_MS;
    showDoorName(door.name);
    this.#keypad.offer(door.pin);
  }

  async #sendPin(entry) {
    this.#show(await this.#api.post("doorway/pin", entry));
    await sleep(PIN_RESULT_MS);
  }

  async #sendFrame() {
    if (!this.#camera.isLive) await this.#camera.start();
    const [frame, at, badge] = [this.#camera.frame(FRAME_SIDE), performance.now(), this.#reader.take()];
    if (at < this.#frameDue && !badge) return;
    if (this.#isResting && !badge && !this.#motion.isWorthSending(frame)) return;
    const interval = this.#answeredAt && (at - this.#answeredAt) / 1000;
    const answer = await this.#api.post("doorway/frames", multipart({ image: jpeg(frame, FRAME_QUALITY), badge, interval }));
    this.#answeredAt = at;
    this.#frameDue = LET_IN.includes(answer.show) ? at + LINGER_MS : 0;
    this.#show(answer);
  }

  #show(answer) {
    this.#isResting = RESTING.includes(answer.show);
    if (answer.outcome) this.#name = answer.display_name ?? answer.subject ?? "";
    const advice = { granted: this.#name, cooldown: `Several attempts were denied. Try again in ${answer.retry_after} s.` };
    show(answer.show, advice[answer.show]);
  }

  async #weather(error) {
    this.#isResting = false;
    if (error instanceof CameraError) show("no_camera", error.message);
    else show("offline");
    console.warn(error);
    await sleep(RETRY_MS);
  }
}
