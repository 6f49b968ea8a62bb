// The pieces that views are made of.

import { icon } from "../shared/icons.js";
import { h } from "./dom.js";
import { whileBusy } from "./tasks.js";

export function page({ title, lead, back, actions }, ...content) {
  return h("div", { class: "stack page" },
    back && h("a", { class: "back", href: back.href }, icon("back"), back.label),
    h("header", { class: "spread" },
      h("div", {}, h("h1", { tabIndex: -1 }, h("bdi", {}, title)), lead && h("p", { class: "muted" }, lead)),
      row(actions)),
    content);
}

export function card(title, ...content) {
  return h("section", { class: "card stack" }, title && h("h2", {}, title), content);
}

export function row(...content) {
  return h("div", { class: "row" }, content);
}

export function button(label, work, { symbol, ...properties } = {}) {
  const element = h("button", { type: "button", ...properties }, symbol && icon(symbol), label);
  element.onclick = () => whileBusy(element, work);
  return element;
}

export function linkButton(label, href, { symbol, primary } = {}) {
  return h("a", { href, class: primary ? "button primary" : "button" }, symbol && icon(symbol), label);
}

export function tag(text, tone = "") {
  return h("span", { class: `tag ${tone}` }, text);
}

export function notice(tone, title, ...content) {
  return h("div", { class: `notice ${tone}` },
    icon(tone === "good" ? "check" : "warning"),
    h("div", {}, h("strong", {}, title), content));
}

export function empty(symbol, title, text, action) {
  return h("div", { class: "empty" }, icon(symbol), h("h2", {}, title), h("p", { class: "muted" }, text), action);
}

/** A line of a list: a name, and small print under it. */
export function caption(name, detail) {
  return h("div", { class: "caption" }, h("strong", {}, h("bdi", {}, name)), detail && h("small", { class: "muted" }, detail));
}

export function facts(entries) {
  const given = Object.entries(entries).filter(([, value]) => value !== null);
  return h("dl", { class: "facts" }, given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

export function figures(entries) {
  return h("dl", { class: "figures" },
    Object.entries(entries).map(([name, value]) => h("div", { class: "card" }, h("dt", {}, name), h("dd", {}, value))));
}
