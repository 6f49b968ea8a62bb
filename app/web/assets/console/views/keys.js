// Making and revoking keys.

import { h } from "../dom.js";
import { copyable, dialog, field, formDialog, input, select } from "../forms.js";
import { button, caption, notice, page, row, tag } from "../parts.js";
import { signInLink, switchKey } from "../session.js";
import { capitalised, clockText, dateText } from "../words.js";

const ROLES = {
  enroller: "Enroller: adds and edits people",
  viewer: "Viewer: reads events, lists and metrics",
  admin: "Admin: may do everything",
  kiosk: "Kiosk: serves one door",
};

export async function keys({ api, me, isAdmin, reload }) {
  const [all, doors] = await Promise.all([api.all("keys"), api.all("doors")]);
  const doorNames = Object.fromEntries(doors.map(({ id, name }) => [id, name]));
  const revoked = all.filter((key) => key.revoked_at);

  function line(key) {
    const when = key.revoked_at ? `revoked on ${dateText(key.revoked_at)}` : `made on ${dateText(key.created_at)}`;
    const details = [capitalised(key.role), doorNames[key.door_id], when, !key.revoked_at && key.expires_at && `ends at ${clockText(key.expires_at)}`];
    return h("li", {},
      caption(key.name, details.filter(Boolean).join(" · ")),
      key.id === me.id && tag("Yours"),
      isAdmin && !key.revoked_at && button("Revoke", () => revoke(key), { class: "danger", "aria-label": `Revoke ${key.name}` }));
  }

  async function revoke(key) {
    const options = { title: `Revoke ${key.name}?`, submit: "Revoke it", danger: true, onSubmit: () => api.delete(`keys/${key.id}`) };
    const warning = key.id === me.id
      ? "This is your own key: you will be signed out, and need another to come back."
      : "It stops working at once, and for good.";
    if (await formDialog(options, h("p", {}, warning))) await reload();
  }

  async function make() {
    const made = await askForNewKey(api, doorNames);
    if (!made) return;
    await showOnce(made);
    await reload();
  }

  return page(
    {
      title: "Keys",
      lead: "Give each person and device its own, so that events say who did what.",
      actions: isAdmin && button("Make a key", make, { symbol: "plus", class: "primary" }),
    },
    h("section", { class: "card flush" }, h("ul", { class: "lines" }, all.filter((key) => !key.revoked_at).map(line))),
    revoked.length > 0 && h("details", {},
      h("summary", {}, `${revoked.length} revoked`),
      h("div", { class: "card flush" }, h("ul", { class: "lines" }, revoked.map(line)))));
}

/** For somebody who signed in with the key that the server printed. */
export function printedKeyNotice({ api, me }) {
  async function replace() {
    const made = await api.post("keys", { name: "Admin", role: "admin" });
    await showOnce(made);
    await api.delete(`keys/${me.id}`);
    switchKey(made.key);
  }

  return notice("warn", `Your key ends at ${clockText(me.expires_at)}`,
    h("p", {}, "The server printed it, so a log may keep it. Replace it with a key that only you have."),
    row(button("Make my own key", replace)));
}

function askForNewKey(api, doorNames) {
  const name = input({ required: true, placeholder: "Reception" });
  const role = select(ROLES, { onchange: () => (doorField.hidden = role.value !== "kiosk") });
  const door = select({ ...doorNames, "": "A new door" });
  const doorField = field("Door", door, "A tablet needs no key from here: pair it under Doors.");
  doorField.hidden = true;
  const onSubmit = () =>
    api.post("keys", { name: name.value, role: role.value, door_id: (role.value === "kiosk" && door.value) || null });
  return formDialog({ title: "Make a key", submit: "Make it", onSubmit }, field("Name", name), field("Role", role), doorField);
}

function showOnce({ name, role, key }) {
  return dialog(`The key of ${name}`, (close) => [
    h("p", {}, "Copy it now. It is shown only this once."),
    copyable("Key", key),
    role !== "kiosk" && copyable("Sign-in link", signInLink(key)),
    h("footer", {}, row(button("Done", () => close(), { class: "primary" }))),
  ]);
}
