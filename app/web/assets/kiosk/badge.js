// A keyboard-style reader types the badge's number, and then Enter or Tab.

const GAP_MS = 2000;
const FRESH_MS = 5000; // an older badge's holder may have left
const MAX_LENGTH = 200;

export class BadgeReader {
  #typed = "";
  #lastKeyAt = 0;
  #read = null;

  constructor() {
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  take() {
    const badge = this.#read && performance.now() - this.#read.at < FRESH_MS ? this.#read.badge : null;
    this.#read = null;
    return badge;
  }

  #onKey(event) {
    if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
    const now = performance.now();
    if (now - this.#lastKeyAt > GAP_MS) this.#typed = "";
    this.#lastKeyAt = now;
    if (event.key.length === 1) {
      this.#typed = (this.#typed + event.key).slice(0, MAX_LENGTH);
    } else if (["Enter", "Tab"].includes(event.key) && this.#typed.trim()) {
      event.preventDefault();
      this.#read = { badge: this.#typed.trim(), at: now };
      this.#typed = "";
    }
  }
}
