// Moves this link to a phone, whose wallet app has a browser of its own.

import { linkSecret as token, post } from "./callback.js";
import { byId, copyOnClick, show } from "./dom.js";

byId("phone-link").textContent = location.href;
copyOnClick(byId("copy-link"), byId("phone-link"));
try {
  byId("qr").src = (await post("/api/qr", { token, page: location.pathname.slice(1) })).image;
} catch {
  show("qr", false);
}
