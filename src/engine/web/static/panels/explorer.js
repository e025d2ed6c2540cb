// What was played in the position on show, in the open file and in the server's collections.
import { byId, counted, element } from "../dom.js";
import { ask } from "../server/api.js";
import { GameList } from "./list.js";

/**
 * @typedef {Step & { games: number, white: number, draws: number, black: number }} Tally
 * @typedef {Row & { collection?: number, number?: number }} Example
 * @typedef {{ variant: string, fen: string, work: string }} Question
 */

export class Explorer {
  /** @type {Question | null} */
  #question = null;
  #onMove;
  #games;

  /** @param {(move: string) => void} onMove @param {(game: Example, fen: string) => void} onGame */
  constructor(onMove, onGame) {
    this.#onMove = onMove;
    /** @type {GameList<Example>} */
    this.#games = new GameList(byId("explored-games"), {
      load: (_search, offset, signal) => this.#load(offset ?? 0, signal),
      pick: (row) => this.#question && onGame(row, this.#question.fen),
    });
  }

  /** @param {Question | null} question null while nobody looks @param {boolean} hasGames */
  follow(question, hasGames) {
    if (JSON.stringify(question) === JSON.stringify(this.#question)) return;
    const isNewWork = question?.work !== this.#question?.work;
    this.#question = question;
    byId("explored-moves").hidden = byId("explored-games").hidden = !hasGames || isNewWork;
    if (!hasGames) byId("explored").textContent = "Open a file or a folder of games to see what was played here.";
    else if (isNewWork) byId("explored").textContent = "Looking through the games…";
    if (question && hasGames) this.#games.load(0);
  }

  /** @param {number} offset @param {AbortSignal} signal */
  async #load(offset, signal) {
    /** @type {Page<Example> & { moves: Tally[] }} */
    const found = await ask("explore", { ...this.#question, offset }, signal).finally(() => {
      byId("explored-games").hidden = false;
    });
    byId("explored").textContent =
      `${counted(found.total, "game")} reach${found.total === 1 ? "es" : ""} this position.`;
    byId("explored-moves").hidden = !found.moves.length;
    byId("explored-moves", HTMLTableElement).tBodies[0].replaceChildren(...found.moves.map((each) => this.#row(each)));
    return found;
  }

  /** @param {Tally} tally */
  #row(tally) {
    const bar = element("span", { className: "shares" });
    for (const key of /** @type {const} */ (["white", "draws", "black"])) {
      bar.appendChild(element("i", { className: key })).style.flexGrow = String(tally[key]);
    }
    const move = element("button", { className: "quiet" }, tally.text, bar);
    const counts = [tally.games, tally.white, tally.draws, tally.black].map((count) => count.toLocaleString("en"));
    const cells = [element("th", { scope: "row" }, move), ...counts.map((count) => element("td", {}, count))];
    return element("tr", { onclick: () => this.#onMove(tally.move) }, ...cells);
  }
}
