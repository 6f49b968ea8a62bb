// What makes a browser tab an appliance. Each part is optional: browsers and their settings differ.

import { icon } from "../shared/icons.js";

export function actAsAppliance() {
  runClock();
  offerFullScreen();
  stayAwake();
  keepOfflineCopy().catch(console.warn);
}

function runClock() {
  const clock = document.getElementById("clock");
  const tick = () => (clock.textContent = new Date().toLocaleTimeString([], { timeStyle: "short" }));
  tick();
  setInterval(tick, 1000);
}

function offerFullScreen() {
  const button = document.getElementById("full-screen");
  button.hidden = !document.fullscreenEnabled;
  button.append(icon("expand"));
  button.onclick = () => document.documentElement.requestFullscreen();
}

function stayAwake() {
  let lock;
  const ask = async () => {
    if (document.hidden || lock?.released === false) return;
    lock = await navigator.wakeLock?.request().catch(console.warn);
  };
  ask();
  // A browser drops the lock when the page is hidden, and WebKit gives it only after a touch or a key.
  for (const event of ["visibilitychange", "pointerup", "keydown"]) document.addEventListener(event, ask);
}

async function keepOfflineCopy() {
  if (!navigator.serviceWorker) return;
  const rules = { createScriptURL: () => "kiosk-offline.js" };
  const policy = window.trustedTypes?.createPolicy("offline", rules) ?? rules;
  await navigator.serviceWorker.register(policy.createScriptURL(""), { scope: "kiosk" });
  const { active } = await navigator.serviceWorker.ready;
  const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
  active.postMessage([location.pathname, ...new Set(loaded.filter((url) => url.includes("/assets/")))]);
}
