// Showing a door's one-time pairing code.

import { h } from "../dom.js";
import { dialog } from "../forms.js";
import { button, notice, row } from "../parts.js";
import { poll, toast } from "../tasks.js";

const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;
const REFRESH_MS = 1500;

export async function offerPairing(api, door) {
  const newestKey = async () => (await api.get("audit", { action: "create_key", door_id: door.id, limit: 1 })).items[0]?.id;
  const before = await newestKey();
  const pairing = await api.post(`doors/${door.id}/pairing`);
  const closed = new AbortController();
  await dialog(`Pair a kiosk with ${door.name}`, (close) => {
    poll(REFRESH_MS, closed.signal, async () => {
      if ((await newestKey()) === before) return;
      close();
      toast("The kiosk is paired.");
    });
    return instructions(api, pairing, close);
  });
  closed.abort();
}

function instructions(api, { code, url, qr, expires_at: expiry }, close) {
  const link = new URL(url);
  const minutes = Math.round(-api.secondsSince(expiry) / 60);
  return [
    h("div", { class: "pairing" },
      h("img", { src: qr, alt: "QR code of the pairing link" }),
      h("div", { class: "stack" },
        h("p", {}, "Scan this with the tablet. Or open ", h("strong", {}, link.origin + link.pathname), " there, and type:"),
        h("code", {}, code.match(/.{1,4}/g).join("-")),
        h("small", { class: "muted" }, `It works once, for ${minutes} minutes.`))),
    obstacle(link),
    h("footer", {}, row(
      button("Close", () => close()),
      h("a", { class: "button primary", href: `kiosk#${code}`, target: "_blank" }, "Use this device"))),
  ];
}

function obstacle({ hostname, protocol }) {
  if (LOOPBACK.test(hostname)) {
    return notice("warn", "This address works on this device only",
      h("p", {}, "For a tablet, serve rdlrr over HTTPS, and open the console at that address."));
  }
  return protocol === "http:" && notice("warn", "This link is not HTTPS",
    h("p", {}, "A tablet's browser will refuse it the camera. Use a TLS proxy, and name it in FORWARDED_ALLOW_IPS."));
}
