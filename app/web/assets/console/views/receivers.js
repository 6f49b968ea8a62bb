// The webhooks and MQTT brokers that are told what happens at doors.

import { fill, h } from "../dom.js";
import { formDialog } from "../forms.js";
import { button, card, empty, facts, page, row, tag } from "../parts.js";
import { poll, toast } from "../tasks.js";
import { ago, count } from "../words.js";
import { editReceiver, EVENT_TYPES } from "./receiver-form.js";

const REFRESH_MS = 3000;

export async function receivers(session) {
  const { api, signal, reload } = session;
  const cards = new Map((await api.all("receivers")).map((receiver) => [receiver.id, receiverCard(session, receiver)]));
  poll(REFRESH_MS, signal, async () => {
    for (const receiver of await api.all("receivers")) cards.get(receiver.id)?.showProgress(receiver);
  });

  const add = button("Add a receiver", async () => (await editReceiver(api)) && reload(), { symbol: "plus", class: "primary" });
  const heading = { title: "Receivers", back: { href: "#/events", label: "Events" } };
  if (!cards.size) {
    const advice = "Send grants, denials and faults to a webhook, or to Home Assistant through MQTT.";
    return page(heading, card(null, empty("events", "No receivers yet", advice, add)));
  }
  return page({ ...heading, lead: "Messages wait here until their receiver has taken them.", actions: add },
    h("div", { class: "doors" }, [...cards.values()].map(({ element }) => element)));
}

function receiverCard({ api, reload }, receiver) {
  const [state, progress] = [h("span"), h("span")];

  function showProgress({ error, waiting, delivered_at }) {
    fill(state, error ? tag("Failing", "bad") : delivered_at ? tag("Working", "good") : tag("Nothing sent yet"));
    progress.textContent = [
      error,
      waiting > 0 && `${count(waiting, "message")} waiting.`,
      delivered_at ? `Last delivered ${ago(api.secondsSince(delivered_at))}.` : "None delivered yet.",
    ].filter(Boolean).join(" ");
  }

  async function test() {
    const { delivered, detail } = await api.post(`receivers/${receiver.id}/test`);
    toast(delivered ? `${receiver.name} took the test message.` : detail, delivered ? "good" : "bad");
  }

  function remove() {
    return formDialog(
      { title: `Remove ${receiver.name}?`, submit: "Remove it", danger: true, onSubmit: () => api.delete(`receivers/${receiver.id}`) },
      h("p", {}, "Messages that wait for it are dropped. Their events stay in the log."));
  }

  showProgress(receiver);
  const { kind, url } = receiver.target ?? {};
  const element = h("section", { class: "card door", "aria-label": receiver.name },
    h("header", { class: "spread" }, h("h2", {}, h("bdi", {}, receiver.name)), state),
    facts({
      To: `${kind === "mqtt" ? "MQTT broker" : "Webhook"} at ${URL.parse(url)?.host ?? "its address"}`,
      Sends: receiver.events.map((type) => EVENT_TYPES[type]).join(", "),
      People: receiver.names ? "By name" : "By id only",
      Messages: progress,
    }),
    row(
      button("Send a test", test),
      button("Edit", async () => (await editReceiver(api, receiver)) && reload()),
      button("Remove", async () => (await remove()) && reload(), { class: "quiet danger" })));
  return { element, showProgress };
}
