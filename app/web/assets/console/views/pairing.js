// Showing a door's one-time pairing code.

import { h } from "../dom.js";
import { dialog } from "../forms.js";
import { button, notice, row } from "../parts.js";

const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

export async function offerPairing(api, door) {
  const { code, url, qr, expires_at: expiry } = await api.post(`doors/${door.id}/pairing`);
  const { origin, pathname } = new URL(url);
  const minutes = Math.round(-api.secondsSince(expiry) / 60);
  await dialog(`Pair a kiosk with ${door.name}`, (close) => [
    h("div", { class: "pairing" },
      h("img", { src: qr, alt: "QR code of the pairing link" }),
      h("div", { class: "stack" },
        h("p", {}, "Scan this with the tablet. Or open ", h("strong", {}, origin + pathname), " there, and type:"),
        h("code", {}, code.match(/.{1,4}/g).join("-")),
        h("small", { class: "muted" }, `It works once, for ${minutes} minutes.`))),
    obstacle(new URL(url)),
    h("footer", {}, row(
      button("Close", () => close()),
      h("a", { class: "button primary", href: `kiosk#${code}`, target: "_blank", onclick: () => setTimeout(close) }, "Use this device"))),
  ]);
}

function obstacle({ hostname, protocol }) {
  if (LOOPBACK.test(hostname)) {
    return notice("warn", "This address works on this device only",
      h("p", {}, "For a tablet, serve rdlrr over HTTPS, and open the console at that address."));
  }
  return protocol === "http:" && notice("warn", "This link is not HTTPS",
    h("p", {}, "A tablet's browser will refuse it the camera. Use a TLS proxy, and name it in FORWARDED_ALLOW_IPS."));
}
