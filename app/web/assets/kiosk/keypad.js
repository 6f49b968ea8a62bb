// Asking for a badge and then a PIN. A reader or a keyboard can type in place of the keys on the screen.

const IDLE_MS = 15_000; // so that nobody finds the last person's half-typed PIN
const FRESH_MS = 5000; // an older entry's owner may have left
const STEPS = {
  badge: { question: "Present your badge, or type its number", type: "text" },
  pin: { question: "Type your PIN", type: "password" },
};

export class Keypad {
  #opener = document.getElementById("use-pin");
  #dialog = document.getElementById("keypad");
  #input = this.#dialog.querySelector("input");
  #badge = null;
  #entry = null;
  #idle;

  constructor() {
    this.#opener.onclick = () => this.#open();
    this.#dialog.onclick = ({ target }) => target.dataset.key && this.#press(target.dataset.key);
    this.#dialog.onclose = () => this.isOpen || this.#ask(null);
    this.#input.oninput = () => this.#stayOpen();
    this.#input.onkeydown = (event) => {
      if (!["Enter", "Tab"].includes(event.key) || !this.#input.value) return;
      event.preventDefault();
      this.#press("enter");
    };
  }

  get isOpen() {
    return this.#dialog.open;
  }

  offer(isOffered) {
    this.#opener.hidden = !isOffered;
    if (!isOffered) this.#dialog.close();
  }

  take() {
    const entry = this.#entry && performance.now() - this.#entry.at < FRESH_MS ? this.#entry.typed : null;
    this.#entry = null;
    return entry;
  }

  #open() {
    this.#ask(null);
    this.#dialog.showModal();
    this.#stayOpen();
  }

  #press(key) {
    const text = this.#input.value;
    if (key === "cancel") return this.#dialog.close();
    if (key === "enter") this.#enter(text.trim());
    else this.#input.value = key === "back" ? text.slice(0, -1) : (text + key).slice(0, this.#input.maxLength);
    this.#stayOpen();
  }

  #enter(text) {
    if (!text) return;
    if (!this.#badge) return this.#ask(text);
    if (text === this.#badge) return this.#ask(text); // the reader read it twice
    this.#entry = { typed: { badge: this.#badge, pin: text }, at: performance.now() };
    this.#dialog.close();
    this.#opener.blur(); // or a reader's Enter would press it
  }

  /** For the PIN of this badge, or with none, for a badge. */
  #ask(badge) {
    const { question, type } = badge ? STEPS.pin : STEPS.badge;
    this.#badge = badge;
    Object.assign(this.#input, { value: "", type });
    this.#dialog.querySelector("label").textContent = question;
  }

  #stayOpen() {
    this.#input.focus();
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#dialog.close(), IDLE_MS);
  }
}
