// Calls to the server, which knows the rules and keeps the work.

const KEY = encodeURIComponent(new URLSearchParams(location.search).get("key") ?? "");
const RETRY_MILLISECONDS = 1000;
const NO_ANSWER = "the server does not answer: is crownhead serve still running?";

export class Failure extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** Whether the same request would fail again. @param {unknown} error */
export const isRefusal = (error) => error instanceof Failure && [400, 404, 413].includes(error.status);

/** @param {unknown} error */
export const isMissing = (error) => error instanceof Failure && error.status === 404;

/** Whether the server did not answer at all. @param {unknown} error */
export const isSilence = (error) => error instanceof Failure && error.message === NO_ANSWER;

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** A connection can break before an answer or in the middle of one.
 * @template T @param {Promise<T>} step @param {AbortSignal} [signal] */
async function overTheWire(step, signal) {
  const outcome = await step.catch(() => new Failure(NO_ANSWER));
  signal?.throwIfAborted();
  if (outcome instanceof Failure) throw outcome;
  return outcome;
}

/** @param {string} path @param {object} body @param {AbortSignal} [signal] */
async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json", "Crownhead-Key": KEY };
  const request = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await overTheWire(fetch(`api/${path}`, request), signal);
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw new Failure(answer.error, response.status);
}

/** @template T @param {string} path @param {object} body @param {AbortSignal} [signal] @returns {Promise<T>} */
export async function ask(path, body = {}, signal = undefined) {
  return overTheWire((await post(path, body, signal)).json(), signal);
}

/**
 * Gives a search's last report, after passing each to `onReport`. Aborting `signal` stops the search.
 * @template T
 * @param {string} path @param {object} body @param {AbortSignal} [signal] @param {(report: T) => void} [onReport]
 * @returns {Promise<T>}
 */
export async function search(path, body, signal, onReport) {
  const reader = (await post(path, body, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let last;
  let rest = "";
  while (reader) {
    const { done, value } = await overTheWire(reader.read(), signal);
    if (done) break;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      last = JSON.parse(line);
      if (last.error) throw new Failure(last.error);
      onReport?.(last);
    }
  }
  if (!last) throw new Failure("the server's answer was cut off");
  return last;
}

/** Tries until the server answers or refuses.
 * @template T @param {() => Promise<T>} attempt @param {(cause: string) => void} onTrouble */
export async function persistently(attempt, onTrouble) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (isRefusal(error) || !(error instanceof Failure)) throw error;
      onTrouble(error.message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}

/** One job at a time: starting the next aborts the last. */
export class Lane {
  #controller = new AbortController();

  restart() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
