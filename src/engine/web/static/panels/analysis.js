// The engine's lines and its bar for the position on show. Where tables hold that, every move has its value.
import { byId, element } from "../dom.js";
import { isAbort, Lane, search } from "../server/api.js";
import { TableBuild } from "./build.js";

/**
 * @typedef {Move & { text: string, score: string, share: number }} Scored
 * @typedef {{ depth: number, isExact: boolean, lines: Scored[], offer?: string | null }} Report
 */

/** @param {number} share White's */
export function showGauge(share) {
  byId("gauge").style.setProperty("--share", String(share));
  byId("gauge").ariaValueNow = String(Math.round(100 * share));
}

export class Analysis {
  #lane = new Lane();
  /** @type {Line | null} */
  #line = null;
  #build = new TableBuild(() => this.#start());
  #onPick;
  #onBest;

  /** @param {(move: string) => void} onPick @param {(arrows: Arrow[]) => void} onBest */
  constructor(onPick, onBest) {
    this.#onPick = onPick;
    this.#onBest = onBest;
  }

  /** @param {Line | null} line */
  follow(line) {
    if (JSON.stringify(line) === JSON.stringify(this.#line)) return;
    this.#line = line;
    this.#start();
  }

  async #start() {
    const [line, signal] = [this.#line, this.#lane.restart()];
    this.#show(null);
    try {
      if (line) await search("analyse", line, signal, (/** @type {Report} */ report) => this.#show(report));
    } catch (error) {
      if (isAbort(error)) return;
      this.#line = null; // The next redraw tries again.
      byId("depth").textContent = "is not answering";
    }
  }

  /** With no report, the lines are cleared and the bar stays where it was. @param {Report | null} report */
  #show(report) {
    const [lines, list] = [report?.lines ?? [], byId("lines")];
    byId("depth").textContent = !report ? "" : report.isExact ? "from the tables" : `depth ${report.depth}`;
    byId("score").textContent = lines[0]?.score ?? "";
    list.classList.toggle("exact", report?.isExact ?? false);
    // Rows are reused, or a report that arrives in mid-click would swallow the click.
    while (list.children.length > lines.length) list.lastChild?.remove();
    while (list.children.length < lines.length) {
      list.append(element("li", {}, element("button", {}, element("b"), element("span"))));
    }
    for (const [index, button] of list.querySelectorAll("button").entries()) {
      const line = lines[index];
      const [score, moves] = Object.assign(button, {
        onclick: () => this.#onPick(line.move),
        title: line.text,
      }).children;
      const tone = line.score === "Draw" ? "draws" : line.share < 0.5 ? "black" : "white";
      Object.assign(score, { textContent: line.score, className: tone });
      const texts = line.text.split(" ").slice(0, report?.isExact ? 1 : undefined);
      moves.replaceChildren(...texts.flatMap((text) => [element("i", {}, text), " "]));
    }
    if (lines.length) showGauge(lines[0].share);
    this.#onBest(lines.slice(0, 1).map(({ route }) => ({ route })));
    this.#build.offer(report?.offer ?? null, this.#line);
  }
}
