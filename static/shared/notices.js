// Above every page: a config file that is broken, or a restart that is due.

import { byId, element, fill, show } from "./dom.js";

const EVERY_MS = 5000;
const TITLES = { config_broken: "Wetink's settings need mending", restart_due: "A restart is due" };

function notice({ code, message, remedy }) {
  const title = element("strong", {}, TITLES[code]);
  return element("p", { class: "notice", "data-tone": "warn" }, title, `${message} ${remedy}`);
}

async function read() {
  // With no answer, what was last known stays up. The page itself reports an outage.
  const notices = await fetch("/api/notices", { signal: AbortSignal.timeout(EVERY_MS) })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (!notices) return;
  fill(byId("config-notices"), ...notices.map(notice));
  show("config-notices", notices.length);
}

read();
setInterval(() => document.hidden || read(), EVERY_MS);
document.addEventListener("visibilitychange", () => document.hidden || read());
