// After a power cut the tablet may start before the server. This keeps a copy of the kiosk's own
// files, so that it then shows "Reconnecting" and recovers, instead of resting on a browser's error page.

const CACHE = "kiosk";
const PATIENCE_MS = 5000;

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

// The first visit loads before this worker exists, so the page then lists what it loaded.
self.addEventListener("message", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(event.data)));
});

self.addEventListener("fetch", (event) => {
  const { destination, url } = event.request;
  if (["document", "script", "style", "image"].includes(destination)) event.respondWith(answer(new URL(url)));
});

async function answer(url) {
  // As the server would. A browser refuses a page that was redirected behind its back.
  if (url.pathname.endsWith("/")) return Response.redirect(new URL(url.pathname.slice(0, -1) + url.search, url));
  const fresh = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => Response.error());
  return fresh.ok ? fresh : ((await caches.match(url, { ignoreSearch: true })) ?? fresh);
}
