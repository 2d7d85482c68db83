// Talking to Wetink. A refusal is Wetink's answer; an outage is no answer at all.

const TIMEOUT_MS = 60_000;
const RETRY_MS = 1500;

export class Refusal extends Error {
  /** @param {Refused} refused @param {number} status */
  constructor({ code, message, hint }, status) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.status = status;
  }
}

export class Outage extends Error {}

export const OUTAGE_NOTICE = {
  tone: "warn",
  title: "Wetink is not answering",
  text: "Your agent's app may have closed. Open it again; this page keeps trying.",
};

// The link's secret rides in the fragment, which browsers send to no server.
// Chat apps tend to take the punctuation after a link for part of it.
export const linkSecret = /^[\w-]*/.exec(location.hash.slice(1))[0].slice(0, 128);
addEventListener("hashchange", () => location.reload());

/** @type {Post<number>} */
export async function post(path, body, timeoutMs = TIMEOUT_MS) {
  let response, answer;
  try {
    response = await fetch(path, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    });
    answer = await response.json();
  } catch (cause) {
    throw new Outage("Wetink did not answer.", { cause });
  }
  if (!response.ok) throw new Refusal(answer, response.status);
  return answer;
}

// For a request that Wetink takes only once, however often it arrives.
/** @type {Post<() => boolean>} */
export async function postUntilHeard(path, body, stillWanted) {
  for (;;) {
    try {
      return await post(path, body);
    } catch (error) {
      if (error instanceof Refusal && error.status < 500 && error.status !== 429) throw error;
      if (!stillWanted()) return null;
    }
    await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
}
