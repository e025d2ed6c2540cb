// Calls to the server, which knows the rules and keeps no state.

async function send(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch (error) {
    throw options.signal?.aborted ? error : new Error("the server does not answer: is crownhead serve still running?");
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw Object.assign(new Error(answer.error), { isRefusal: response.status === 400 }); // Other failures may pass.
}

const post = (path, body, signal) =>
  send(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

export const fetchSetup = async () => (await send("setup", {})).json();

export const ask = async (path, body, signal) => (await post(path, body, signal)).json();

/** Sends a file's bytes, or pasted text. */
export async function upload(path, body, query = {}) {
  return (await send(`${path}?${new URLSearchParams(query)}`, { method: "POST", body })).json();
}

/** Gives a search's last report, after passing each to `onReport`. Aborting `signal` stops the search. */
export async function search(path, body, signal, onReport = () => {}) {
  const reader = (await post(path, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let report, rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    signal.throwIfAborted();
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (report of lines.map((line) => JSON.parse(line))) {
      if (report.error) throw new Error(report.error);
      onReport(report);
    }
  }
  signal.throwIfAborted();
  if (!report) throw new Error("the server's answer was cut off");
  return report;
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
