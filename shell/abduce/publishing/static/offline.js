// A service worker that only caches. Pages come from the host whenever it answers, so a reload gets new rules.
"use strict";

const publication = /* publication */ {};
// Other sites may share this origin, and its caches.
const family = `abduce ${registration.scope} `;
const cacheName = family + publication.version;
const inFull = (names) => new Set(names.map((name) => new URL(name, location).href));
const kept = inFull(publication.kept);
const optional = inFull(publication.optional);
const isPage = (address) => address.endsWith("/");

async function fetchAndKeep(address) {
  // Every other address changes with its content.
  const reply = isPage(address) ? await fetch(address, { cache: "no-cache" }) : ((await caches.match(address)) ?? (await fetch(address)));
  if (!reply.ok) throw new Error(`${address}: ${reply.status}`);
  await (await caches.open(cacheName)).put(address, reply.clone());
  return reply;
}

async function dropOlderCaches() {
  for (const name of await caches.keys()) if (name.startsWith(family) && name !== cacheName) await caches.delete(name);
}

addEventListener("install", (event) => event.waitUntil(Promise.all([...kept].map(fetchAndKeep)).then(() => skipWaiting())));
addEventListener("activate", (event) => event.waitUntil(dropOlderCaches().then(() => clients.claim())));

addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/#.*/, "").replace(/\/(index\.html)?(\?.*)?$/, "/");
  if (!kept.has(address) && !optional.has(address)) return;
  const cached = () => caches.match(address, { cacheName });
  if (!isPage(address)) event.respondWith(cached().then((reply) => reply ?? fetchAndKeep(address)));
  else event.respondWith(fetch(event.request, { cache: "no-cache" }).catch(async () => (await cached()) ?? Response.error()));
});
