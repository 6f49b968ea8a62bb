// The model's state and the server's presence, watched once for the shell and every view.

import { poll } from "./tasks.js";

const TRAINING_MS = 1000;
const QUIET_MS = 5000;

export const STATES = {
  empty: ["Nobody enrolled", ""],
  training: ["Training", "warn"],
  ready: ["Ready", "good"],
  failed: ["Training failed", "bad"],
};

export class Status extends EventTarget {
  model = null;
  problem = null;
  #api;
  #askedAt = 0;

  constructor(api) {
    super();
    this.#api = api;
    poll(TRAINING_MS, new AbortController().signal, async () => {
      const isLively = this.problem || this.model?.state === "training";
      if (isLively || performance.now() - this.#askedAt > QUIET_MS) await this.refresh();
    });
  }

  async refresh() {
    const before = this.#summary;
    this.#askedAt = performance.now();
    try {
      this.model = await this.#api.get("model");
      this.problem = null;
    } catch (problem) {
      this.problem = problem;
    }
    if (this.#summary !== before) this.dispatchEvent(new Event("change"));
  }

  /** Calls `draw` now, and whenever something has changed. */
  watch(draw, signal) {
    draw();
    this.addEventListener("change", draw, { signal });
  }

  get #summary() {
    return JSON.stringify([this.model, this.problem?.code]);
  }
}
