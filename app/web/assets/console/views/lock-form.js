// A door's lock. The server shows each saved secret as stars, and keeps it if the stars come back.

import { h } from "../dom.js";
import { field, input, select } from "../forms.js";
import { button, row } from "../parts.js";

const LOCKS = { "": "None for now", http: "A relay, called over HTTP", webhook: "A signed webhook" };
const SECRET_BYTES = 32;

export function lockEditor(lock) {
  const kind = select(LOCKS, { value: lock?.kind ?? "", onchange: reveal });
  const url = input({ type: "url", required: true, maxLength: 2000, value: lock?.url, placeholder: "http://192.0.2.11/relay/0?turn=on&timer=3" });
  const method = select({ GET: "GET", POST: "POST", PUT: "PUT" }, { value: lock?.method ?? "GET", onchange: reveal });
  const body = input({ maxLength: 2000, value: lock?.body });
  const secret = input({ required: true, class: "secret", value: lock?.secret ?? newSecret() });
  const renew = row(button("Make a new secret", () => (secret.value = newSecret())));
  const signIn = signInEditor(lock, { user: "On a Shelly it is admin.", headers: "For Home Assistant, write Authorization: Bearer, a space, and its token." });
  const element = h("div", { class: "stack" },
    field("Lock", kind),
    field("Address", url, "A call may arrive twice, so use one that opens for a set time, not one that toggles."),
    field("Method", method),
    field("Body", body, "JSON or a form."),
    field("Signing secret", secret, "Give this to the receiver, which checks each call with it. It is not shown again."),
    renew,
    signIn.element);

  function reveal() {
    const isRelay = kind.value === "http";
    const wanted = [[url, kind.value], [method, isRelay], [body, isRelay && method.value !== "GET"], [secret, kind.value === "webhook"]];
    for (const [control, isWanted] of wanted) control.disabled = control.parentElement.hidden = !isWanted;
    renew.hidden = secret.disabled || !lock?.secret;
    signIn.element.hidden = !kind.value;
  }

  function read() {
    if (!kind.value) return null;
    const own = kind.value === "webhook" ? { secret: secret.value } : { method: method.value, body: (!body.disabled && body.value) || null };
    return { kind: kind.value, url: url.value, ...own, ...signIn.read() };
  }

  reveal();
  return { element, read };
}

/** For a lock, or for a receiver's webhook. */
export function signInEditor(saved, hints = {}) {
  const lines = (properties) => h("textarea", { rows: 2, class: "secret", spellcheck: false, autocomplete: "off", ...properties });
  const username = input({ value: saved?.username });
  const password = input({ type: "password", autocomplete: "new-password", value: saved?.password });
  const headers = lines({ value: Object.entries(saved?.headers ?? {}).map((header) => header.join(": ")).join("\n") });
  const certificate = lines({ value: saved?.certificate, placeholder: "-----BEGIN CERTIFICATE-----" });
  const element = h("details", { open: Boolean(saved?.username || saved?.headers || saved?.certificate) },
    h("summary", {}, "Password, token or certificate"),
    h("div", { class: "stack" },
      field("User", username, hints.user),
      field("Password", password),
      field("Headers", headers, `One on each line. ${hints.headers ?? ""}`),
      field("Certificate", certificate, "For an https:// address with a certificate of its own. No other is then accepted.")));
  const read = () => ({
    username: username.value.trim() || null,
    password: password.value || null,
    headers: Object.fromEntries(headers.value.split("\n").filter((line) => line.trim()).map(readHeader)),
    certificate: certificate.value.trim() || null,
  });
  return { element, read };
}

function readHeader(line) {
  const [name, ...value] = line.split(":");
  return [name.trim(), value.join(":").trim()];
}

export function newSecret() {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(SECRET_BYTES))))}`;
}
