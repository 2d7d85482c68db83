// A signing link also lets this browser into the console. Signing does not depend on it.

import { linkSecret } from "../shared/callback.js";
import { enter } from "./access.js";

await enter(linkSecret).catch(() => null);
