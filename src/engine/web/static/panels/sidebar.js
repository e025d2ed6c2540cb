// The card beside the board: its tabs, the games of the open file, and what is known of the game on show.
import { byId, fillDefinitions } from "../dom.js";
import { remember, tab } from "../memory.js";
import { ask } from "../server/api.js";
import { GameList } from "./list.js";

const PANES = ["games", "review", "explorer", "about"];

export class Sidebar {
  /** @type {Game | null} */
  #game = null;
  #listed = "";
  #list;
  /** The one that is open. */
  pane = "about";

  /** @param {(game: string) => void} onGame @param {() => void} onPane */
  constructor(onGame, onPane) {
    this.#list = new GameList(byId("games"), {
      load: (search, offset, signal) => ask("games", { game: this.#game?.id, search, offset }, signal),
      pick: ({ id }) => id && onGame(id),
      current: () => this.#game?.id,
    });
    for (const pane of PANES) {
      byId(`tab-${pane}`).onclick = () => {
        remember({ pane });
        onPane();
      };
    }
  }

  /** @param {Variant} variant @param {Game | null} game @param {string[]} panes that the mode has besides About */
  show(variant, game, panes) {
    const hasList = panes.includes("games") && (game?.work.games ?? 0) > 1;
    const offered = PANES.filter((pane) => (pane === "games" ? hasList : pane === "about" || panes.includes(pane)));
    this.pane = offered.find((pane) => pane === tab.pane) ?? offered[0];
    for (const pane of PANES) {
      Object.assign(byId(`tab-${pane}`), { hidden: !offered.includes(pane), ariaPressed: String(pane === this.pane) });
      byId(pane).hidden = pane !== this.pane;
    }
    byId("tabs").hidden = offered.length < 2;
    byId("variant-title").textContent = variant.title;
    fillDefinitions(byId("rules"), variant.rules);
    fillDefinitions(byId("tags"), game?.tags ?? {});
    if (game && this.pane === "games") this.#showList(game);
  }

  /** @param {Game} game */
  #showList(game) {
    const listed = `${game.id} ${game.title} ${game.work.games} ${game.problem?.isSolved}`;
    if (game.work.id !== this.#game?.work.id) this.#list.clearSearch();
    this.#game = game;
    if (listed !== this.#listed) this.#list.load();
    this.#listed = listed;
  }
}
