// The offer to build endgame tables, and the progress of a build, which belongs to the server and not to a tab.
import { byId, capitalised } from "../dom.js";
import { ask, isSilence, messageOf } from "../server/api.js";

const POLL_MILLISECONDS = 400;
const CUT_OFF = "The server stopped. When it runs again, Build goes on from where it was.";

/** @typedef {{ isRunning: boolean, isStopping: boolean, share: number, error: string }} Progress */

export class TableBuild {
  /** @type {Progress} */
  #progress = { isRunning: false, isStopping: false, share: 0, error: "" };
  /** @type {string | null} */
  #cost = null;
  /** @type {Line | null} */
  #line = null;
  #error = "";
  #poll = 0;
  #onDone;

  /** @param {() => void} onDone */
  constructor(onDone) {
    this.#onDone = onDone;
    byId("build").onclick = () => (this.#progress.isRunning ? this.#ask("stop") : this.#ask("build", this.#line ?? {}));
    this.#ask("progress");
  }

  /** @param {string | null} cost @param {Line | null} line */
  offer(cost, line) {
    if (line !== this.#line) this.#error = "";
    [this.#cost, this.#line] = [cost, line];
    this.#show();
  }

  /** @param {string} path @param {object} body */
  async #ask(path, body = {}) {
    const wasRunning = this.#progress.isRunning || path === "build";
    try {
      this.#progress = await ask(path, body);
      this.#error = wasRunning ? this.#progress.error : "";
      if (wasRunning && !this.#progress.isRunning) this.#onDone();
    } catch (error) {
      this.#progress.isRunning = false;
      this.#error = !wasRunning ? "" : isSilence(error) ? CUT_OFF : messageOf(error);
    }
    clearTimeout(this.#poll);
    if (this.#progress.isRunning) this.#poll = setTimeout(() => this.#ask("progress"), POLL_MILLISECONDS);
    this.#show();
  }

  #show() {
    const { isRunning, isStopping, share } = this.#progress;
    const [text, bar, button] = byId("tables").children;
    const running = isStopping ? "Stopping. A later build goes on from here." : "Building endgame tables…";
    const offer = `Endgame tables would settle this position. They take ${this.#cost}.`;
    const label = isRunning ? "Stop" : "Build";
    byId("tables").hidden = !(isRunning || this.#cost || this.#error);
    text.textContent = isRunning ? running : capitalised(this.#error) || offer;
    Object.assign(bar, { hidden: !isRunning, value: share });
    Object.assign(button, { disabled: isRunning ? isStopping : !this.#cost });
    if (button.textContent !== label) button.textContent = label;
  }
}
