// One offer to pair. Its link holds a key, so it is drawn here and sent nowhere.

import { isRejection, NotReady } from "../errors.js";
import { services } from "../services.js";
import { within } from "../waits.js";
import { bundle, EXPIRED, RELAY_MS } from "./client.js";
import { grantsOf, proposal } from "./grants.js";

const NO_RELAY = "WalletConnect cannot be reached, or it refused this Wetink's project id. Check your connection, then the id.";
const QR_CELL_PX = 5;
const QR_MARGIN_PX = 4 * QR_CELL_PX;

export class Pairing {
  uri = "";
  image = "";
  /** @type {Promise<Session>} Fails with words for the person. */
  done;
  /** @type {(why: string) => void} */
  cancel;

  /** @param {Promise<any>} client @param {() => void} changed */
  constructor(client, changed) {
    this.done = new Promise((resolve, reject) => {
      this.cancel = (why) => reject(new NotReady(why));
      this.#offer(client, changed).then(resolve, (error) => this.cancel(reasonFor(error)));
    });
  }

  /** @param {Promise<any>} starting @param {() => void} changed */
  async #offer(starting, changed) {
    const client = await starting;
    const offer = await within(RELAY_MS, client.connect({ optionalNamespaces: proposal(services.walletconnect.chains) }));
    if (!offer) throw new NotReady(NO_RELAY);
    // Without its key, a code that was given up pairs nobody.
    this.done.catch(() => client.core.crypto.deleteSymKey(/^wc:(\w+)@/.exec(offer.uri)[1]));
    const code = (await bundle()).qrcode(0, "M");
    code.addData(offer.uri);
    code.make();
    this.uri = offer.uri;
    this.image = `data:image/svg+xml,${encodeURIComponent(code.createSvgTag(QR_CELL_PX, QR_MARGIN_PX))}`;
    changed();
    const session = await offer.approval();
    if (!grantsOf(session).length) throw new NotReady("The wallet shared no account on a network that this Wetink uses.");
    return session;
  }
}

/** @param {any} error */
function reasonFor(error) {
  if (error instanceof NotReady) return error.message;
  if (EXPIRED.test(error?.message)) return "The code has run out. Each lasts five minutes.";
  if (isRejection(error)) return "You declined the connection in your wallet.";
  return "The wallet would not connect. It may have none of the networks that this Wetink uses.";
}
