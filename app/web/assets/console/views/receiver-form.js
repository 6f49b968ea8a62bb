// Adding or changing a receiver. A saved secret shows as stars, and is kept if the stars come back.

import { h } from "../dom.js";
import { checkbox, choice, field, formDialog, input, select } from "../forms.js";
import { button, row } from "../parts.js";
import { newSecret, signInEditor } from "./lock-form.js";

export const EVENT_TYPES = {
  granted: "Grants",
  denied: "Denials",
  lock_failed: "Failed locks",
  paused: "Paused doors",
  offline: "Doors going offline",
  online: "Doors coming online",
};
const KINDS = { webhook: "A signed webhook", mqtt: "An MQTT broker, as for Home Assistant" };

export function editReceiver(api, receiver) {
  const own = (kind) => (receiver?.target?.kind === kind ? receiver.target : undefined);
  const editors = { webhook: webhookEditor(own("webhook")), mqtt: brokerEditor(own("mqtt")) };
  const name = input({ required: true, value: receiver?.name, placeholder: "Guard room" });
  const details = h("div");
  const reveal = () => details.replaceChildren(editors[kind.value].element);
  const kind = select(KINDS, { value: receiver?.target?.kind ?? "webhook", onchange: reveal });
  const types = Object.keys(EVENT_TYPES).map((type) => [type, checkbox(receiver?.events.includes(type) ?? true)]);
  const names = checkbox(receiver?.names ?? false);

  function onSubmit() {
    const events = types.filter(([, box]) => box.checked).map(([type]) => type);
    if (!events.length) throw new Error("Choose at least one kind of event to send.");
    const fields = { name: name.value, target: { kind: kind.value, ...editors[kind.value].read() }, events, names: names.checked };
    return receiver ? api.patch(`receivers/${receiver.id}`, fields) : api.post("receivers", fields);
  }

  reveal();
  return formDialog({ title: receiver ? `Edit ${receiver.name}` : "Add a receiver", submit: receiver ? "Save" : "Add it", onSubmit },
    field("Name", name),
    field("Send to", kind),
    details,
    h("div", { class: "event-types", role: "group", "aria-label": "What to send" }, types.map(([type, box]) => choice(EVENT_TYPES[type], box))),
    choice("Send people's names", names, "Without this it gets only their ids. An erasure can't reach what was sent."));
}

function webhookEditor(webhook) {
  const url = input({ type: "url", required: true, maxLength: 2000, value: webhook?.url, placeholder: "https://example.org/door-events" });
  const secret = input({ required: true, class: "secret", value: webhook?.secret ?? newSecret() });
  const signIn = signInEditor(webhook);
  const element = h("div", { class: "stack" },
    field("Address", url),
    field("Signing secret", secret, "Give this to the receiver, which checks each message with it. It is not shown again."),
    webhook && row(button("Make a new secret", () => (secret.value = newSecret()))),
    signIn.element);
  return { element, read: () => ({ url: url.value, secret: secret.value, ...signIn.read() }) };
}

function brokerEditor(broker) {
  const url = input({ required: true, value: broker?.url, placeholder: "mqtt://192.0.2.20" });
  const username = input({ value: broker?.username });
  const password = input({ type: "password", autocomplete: "new-password", value: broker?.password });
  const topic = input({ required: true, value: broker?.topic ?? "rdlrr" });
  const discovery = input({ value: broker ? broker.discovery : "homeassistant" });
  const certificate = h("textarea", { rows: 2, class: "secret", spellcheck: false, value: broker?.certificate });
  const element = h("div", { class: "stack" },
    field("Address", url, "Start it with mqtts:// for TLS."),
    h("div", { class: "columns" }, field("User", username), field("Password", password)),
    h("details", {},
      h("summary", {}, "Topics and certificate"),
      h("div", { class: "stack" },
        field("Topics begin with", topic),
        field("Home Assistant's discovery prefix", discovery, "Leave it empty if Home Assistant should not discover the doors."),
        field("Certificate", certificate, "Of the broker's own authority, if it has one."))));
  const read = () => ({
    url: url.value.trim(),
    username: username.value.trim() || null,
    password: password.value || null,
    topic: topic.value.trim(),
    discovery: discovery.value.trim() || null,
    certificate: certificate.value.trim() || null,
  });
  return { element, read };
}
