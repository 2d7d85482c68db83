// Getting into the console. A valid link earns a cookie and a key, and each request shows both.

import { post } from "../shared/callback.js";
import { recall, remember } from "../shared/storage.js";

const KEY = "wetink-console-key";

export const keepKey = (key) => remember(KEY, key);

export async function enter(token) {
  keepKey((await post("/api/console/enter", { token })).key);
}

export const hasKey = () => recall(KEY).length > 0;

// The address of the wallet that the console shows, if not the default.
export const viewed = { wallet: null };

export const ask = (section, body = {}) =>
  post(`/api/console/${section}`, { key: recall(KEY)[0] ?? "", ...(viewed.wallet && viewed), ...body });
