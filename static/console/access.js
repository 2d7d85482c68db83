// Getting into the console. A valid link earns a cookie and a key, and each request shows both.

import { post } from "../shared/callback.js";
import { recall, remember } from "../shared/storage.js";

const KEY = "wetink-console-key";

export const keepKey = (key) => remember(KEY, key);

export async function enter(token) {
  keepKey((await post("/api/console/enter", { token })).key);
}

/** After a change that ended the link. A browser that is given no new key is locked out. */
export function goOnWith(key, title) {
  if (!key) return document.dispatchEvent(new CustomEvent("link-ended", { detail: title }));
  keepKey(key);
  // A request that was under way with the old key may have locked the page.
  location.reload();
}

export const hasKey = () => recall(KEY).length > 0;

// The address of the wallet that the console shows, if not the default.
export const viewed = { wallet: null };

export const ask = (section, body = {}) =>
  post(`/api/console/${section}`, { key: recall(KEY)[0] ?? "", ...(viewed.wallet && viewed), ...body });
