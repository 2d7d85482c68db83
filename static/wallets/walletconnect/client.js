// WalletConnect's client. Every tab has the same keys, so only the one that last needed it runs it.

import { NotReady } from "../errors.js";
import { services } from "../services.js";
import { within } from "../waits.js";
import { Store } from "./store.js";

const BUNDLE = "/static/vendor/walletconnect.js";
// Left alone, the client goes on trying for a minute.
export const RELAY_MS = 12_000;
export const UNREACHABLE = "WalletConnect cannot be reached. Check your connection, and try again.";
export const EXPIRED = /^(Request|Proposal) expired/;

// On expiry the client also rejects a promise that it gives to nobody.
addEventListener("unhandledrejection", (event) => EXPIRED.test(event.reason?.message) && event.preventDefault());

/** @returns {Promise<any>} */
export const bundle = () => import(BUNDLE);

export class Client {
  /** @type {Promise<any>} */
  #running = null;
  /** @type {Store} */
  #store = null;
  #startedAt = 0;
  #tabs = new BroadcastChannel("wetink:wc:client");
  #events;

  /** @param {ClientEvents} events */
  constructor(events) {
    this.#events = events;
    this.#tabs.addEventListener("message", ({ data }) => {
      if (data.startedAt > this.#startedAt) this.#stop();
      if (data.left) events.freed();
    });
    addEventListener("pagehide", () => this.#running && this.#tabs.postMessage({ left: true }));
  }

  start() {
    return (this.#running ??= this.#start().catch((cause) => {
      this.#running = null;
      throw new NotReady("WalletConnect could not be loaded. Reload this page.", { cause });
    }));
  }

  async reachRelay() {
    const { relayer } = (await this.start()).core;
    if (!relayer.connected) await within(RELAY_MS, relayer.transportOpen());
    if (!relayer.connected) throw new NotReady(UNREACHABLE);
  }

  async #start() {
    // The fraction settles a tie.
    this.#startedAt = Date.now() + Math.random();
    this.#tabs.postMessage({ startedAt: this.#startedAt });
    const storage = (this.#store = new Store(this.#events.changed));
    const { Core, SignClient } = await bundle();
    // Or a new core would be the stopped one again.
    for (const name of ["_walletConnectCore_", "_walletConnectCore__count"]) Reflect.deleteProperty(globalThis, name);
    const { project_id: projectId, relay_url: relayUrl } = services.walletconnect;
    const core = new Core({ projectId, relayUrl, storage, telemetryEnabled: false, logger: "silent" });
    // It would wait 5 s before each request for a frame that the pages' policy forbids.
    core.verify.register = async () => "";
    // Read here, since the client drops an answer that comes after expiry or a reload.
    core.relayer.on("relayer_message", async (/** @type {any} */ { topic, message }) => {
      const payload = await core.crypto.decode(topic, message).catch(() => {});
      if (payload) this.#events.received(topic, payload);
    });
    const metadata = { name: "Wetink", description: "Your agent drafts the transaction; you sign it.", url: location.origin, icons: [`${location.origin}/static/shared/mark.svg`] };
    return SignClient.init({ core, metadata, logger: "silent" });
  }

  async #stop() {
    const running = this.#running;
    if (!running) return;
    this.#running = null;
    this.#store.closed = true;
    this.#events.stopped();
    const core = (await running.catch(() => {}))?.core;
    if (!core) return;
    core.heartbeat.stop();
    // It reconnects by itself when the network returns.
    core.relayer.connect = async () => {};
    await within(RELAY_MS, core.relayer.transportClose());
  }
}
