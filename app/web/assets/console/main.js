// Routes. A view is a function of the session that resolves with its element.

import { fill, h } from "./dom.js";
import { button, empty, linkButton, page } from "./parts.js";
import { isSignInLink, signIn } from "./session.js";
import { markCurrent, shell } from "./shell.js";
import { Status } from "./status.js";
import { attendance } from "./views/attendance.js";
import { doors } from "./views/doors.js";
import { enrol } from "./views/enrol.js";
import { events } from "./views/events.js";
import { groups } from "./views/groups.js";
import { holidays } from "./views/holidays.js";
import { home } from "./views/home.js";
import { keys } from "./views/keys.js";
import { model } from "./views/model.js";
import { people } from "./views/people.js";
import { person } from "./views/person.js";
import { receivers } from "./views/receivers.js";
import { retention } from "./views/retention.js";
import { staffList } from "./views/staff-list.js";
import { trial } from "./views/trial.js";

const DESK = ["admin", "enroller"];
const READERS = ["admin", "viewer"];
const ROUTES = [
  { path: "", view: home, label: "Home", symbol: "home", roles: DESK },
  { path: "people", view: people, label: "People", symbol: "people", roles: DESK },
  { path: "person", view: person, under: "people", roles: DESK },
  { path: "enrol", view: enrol, under: "people", roles: DESK },
  { path: "groups", view: groups, under: "people", roles: DESK },
  { path: "import", view: staffList, under: "people", roles: DESK },
  { path: "try", view: trial, label: "Try", symbol: "face", roles: DESK },
  { path: "events", view: events, label: "Events", symbol: "events", roles: READERS },
  { path: "attendance", view: attendance, under: "events", roles: READERS },
  { path: "receivers", view: receivers, under: "events", roles: ["admin"] },
  { path: "doors", view: doors, label: "Doors", symbol: "door", roles: ["admin"] },
  { path: "holidays", view: holidays, under: "doors", roles: ["admin"] },
  { path: "keys", view: keys, label: "Keys", symbol: "key", roles: READERS },
  { path: "retention", view: retention, label: "Retention", symbol: "clock", roles: ["admin"] },
  { path: "model", view: model, label: "Model", symbol: "model", roles: [...DESK, "viewer"] },
];

async function run() {
  const root = document.getElementById("app");
  const session = await signIn(root);
  session.status = new Status(session.api);
  await session.status.refresh();
  const routes = ROUTES.filter((route) => route.roles.includes(session.me.role));
  const main = h("main");
  let leaving = new AbortController();

  async function navigate() {
    leaving.abort();
    const { signal } = (leaving = new AbortController());
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    const [, path = "", argument, search] = location.hash.match(/^#\/([\w-]*)(?:\/([\w-]+))?(\?.*)?$/) ?? [];
    const query = new URLSearchParams(search);
    const route = routes.find((route) => route.path === path) ?? routes[0];
    const view = await route.view({ ...session, argument, query, signal, reload: navigate }).catch((error) => failure(error, navigate));
    if (signal.aborted) return;
    fill(main, view);
    markCurrent(route.under ?? route.path);
    document.title = `${(routes.find(({ path }) => path === route.under) ?? route).label} · rdlrr`; // history keeps no names
    main.querySelector("h1").focus();
    scrollTo(0, 0);
  }

  fill(root, shell(session, routes.filter((route) => route.label), main));
  addEventListener("hashchange", navigate);
  await navigate();
}

function failure(error, retry) {
  if (!error.code) console.error(error);
  const content = [404, 422].includes(error.status)
    ? empty("people", "There is no such person", "They may have been erased.", linkButton("See everybody", "#/people"))
    : empty("warning", "This page could not be loaded", error.message, button("Try again", retry));
  return page({ title: "Not available" }, h("div", { class: "card" }, content));
}

addEventListener("hashchange", (event) => {
  if (!isSignInLink()) return;
  event.stopImmediatePropagation();
  location.reload();
});
// The second half of a double click would press whatever the first had put there, such as "Erase for good".
addEventListener("click", (click) => {
  if (click.detail < 2 || !click.target.closest("button")) return;
  click.preventDefault();
  click.stopPropagation();
}, { capture: true });
// A photo dropped beside its target would replace the page, and lose the form.
for (const event of ["dragover", "drop"]) {
  addEventListener(event, (drag) => drag.dataTransfer.types.includes("Files") && drag.preventDefault());
}
run();
