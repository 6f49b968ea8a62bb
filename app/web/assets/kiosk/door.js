// A paired kiosk's life: one visit after another, through lost cameras and servers, until its key is revoked.

import { Api } from "../shared/api.js";
import { CameraError } from "../shared/camera.js";
import { sleep } from "../shared/time.js";
import { show, showDoorName } from "./screen.js";
import { isLingering, visit } from "./visit.js";

const PATIENCE_MS = 8000; // a grant may wait three seconds for its lock
const HEARTBEAT_MS = 15_000;
const RETRY_MS = 2000;
const RESULT_MS = { granted: 4000, lock_failed: 5000, denied: 3000 };
const LINGER_MS = 1500;
const GLANCE_MS = 100;

export class Door {
  #api;
  #camera;
  #reader;
  #needsBadge = false;
  #isRevoked = false;
  #admitted = null; // until they have left, or the lock would fire again and again

  constructor(key, camera, reader) {
    this.#api = new Api(key, { patience: PATIENCE_MS, onInvalidKey: () => (this.#isRevoked = true) });
    this.#camera = camera;
    this.#reader = reader;
  }

  async serveUntilRevoked() {
    show("starting");
    while (!this.#isRevoked) {
      try {
        await this.#heartbeat();
        if (!this.#camera.isLive) await this.#camera.start();
        await this.#serveOne();
      } catch (error) {
        if (!this.#isRevoked) await this.#weather(error);
      }
    }
    this.#camera.stop();
  }

  async #heartbeat() {
    const { door } = await this.#api.post("heartbeat");
    this.#needsBadge = door.badge;
    showDoorName(door.name);
  }

  /** Ends within about a minute whatever happens, so that the heartbeat goes on. */
  async #serveOne() {
    if (this.#needsBadge && !this.#reader.hasBadge) {
      show("badge");
      await this.#waitForBadge(HEARTBEAT_MS);
      if (!this.#reader.hasBadge) return;
    }
    if (this.#admitted && !this.#reader.hasBadge && (await isLingering(this.#api, this.#camera, this.#admitted))) {
      show("lingering");
      return this.#waitForBadge(LINGER_MS);
    }
    this.#admitted = null;
    const attempt = await visit(this.#api, this.#camera, this.#reader);
    if (!attempt) return;
    const result = attempt.lock === "failed" ? "lock_failed" : attempt.outcome;
    if (result === "granted") this.#admitted = attempt.subject;
    show(result, this.#admitted ? (attempt.display_name ?? attempt.subject) : undefined);
    await this.#waitForBadge(RESULT_MS[result]);
  }

  async #waitForBadge(ms) {
    const until = performance.now() + ms;
    while (!this.#reader.hasBadge && performance.now() < until) await sleep(GLANCE_MS);
  }

  async #weather(error) {
    if (error.code === "badge_required") return;
    if (error.code === "cooldown") {
      show("cooldown", `Several attempts were denied. Try again in ${error.retry_after} s.`);
      return sleep(1000);
    }
    if (error instanceof CameraError) show("no_camera", error.message);
    else show("offline");
    console.warn(error);
    await sleep(RETRY_MS);
  }
}
