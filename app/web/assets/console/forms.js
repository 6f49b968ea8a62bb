// Forms, and the dialogs that hold them.

import { fill, h } from "./dom.js";
import { button, row } from "./parts.js";
import { toast, whileBusy } from "./tasks.js";

let fieldCount = 0;

export function field(label, control, hint) {
  control.id = `field-${++fieldCount}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h("div", { class: "field" },
    h("label", { htmlFor: control.id }, label),
    control,
    hint && h("small", { class: "muted", id: `${control.id}-hint` }, hint));
}

export function input(properties) {
  return h("input", { autocomplete: "off", maxLength: 200, ...properties });
}

export function checkbox(checked) {
  return h("input", { type: "checkbox", checked });
}

export function choice(label, box, hint) {
  return h("label", { class: "choice" }, box, h("span", {}, label, hint && h("small", { class: "muted" }, hint)));
}

/** `options` maps each value to its label. */
export function select(options, properties = {}) {
  return h("select", properties, Object.entries(options).map(([value, label]) => h("option", { value }, label)));
}

export function commaList(text) {
  return text.split(",").map((part) => part.trim()).filter(Boolean);
}

/** Only what was edited is sent, so a form neither rounds the rest nor undoes somebody else's change. */
export function changes(before, after) {
  return Object.fromEntries(
    Object.entries(after).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])));
}

/** A refusal is shown above the buttons, and what was typed stays. */
export function form({ submit, danger, beside, onSubmit }, ...content) {
  const error = h("p", { class: "error", role: "alert" });
  const send = h("button", { class: danger ? "primary danger" : "primary" }, submit);
  const onsubmit = (event) => {
    event.preventDefault();
    error.textContent = "";
    whileBusy(send, onSubmit, (problem) => {
      error.textContent = problem.message;
      error.scrollIntoView({ block: "nearest" });
    });
  };
  const element = h("form", { class: "stack", onsubmit }, content, error, row(beside, send));
  // A browser says nothing about an invalid field that is folded away.
  element.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), { capture: true });
  return element;
}

/** `build` gets a function that closes the dialog. Resolves with what that was given, or undefined. */
export function dialog(title, build) {
  return new Promise((resolve) => {
    const element = h("dialog", { "aria-label": title });
    const close = (result) => {
      element.close();
      element.remove();
      resolve(result);
    };
    element.onclose = () => close();
    fill(element, h("div", { class: "stack" }, h("h2", {}, title), build(close)));
    document.body.append(element);
    element.showModal();
  });
}

/** Resolves with true once `onSubmit` has succeeded, or with its result if it has one. */
export function formDialog({ title, onSubmit, ...options }, ...content) {
  return dialog(title, (close) =>
    form({ ...options, beside: button("Cancel", () => close()), onSubmit: async () => close((await onSubmit()) ?? true) }, content));
}

export function copyable(label, text) {
  const box = h("input", { readOnly: true, value: text, class: "secret", onfocus: () => box.select() });
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
  return h("div", { class: "copyable" },
    field(label, box),
    navigator.clipboard && button("Copy", copy, { "aria-label": `Copy the ${label.toLowerCase()}` }));
}
