// Draws a mode's view: the board, and every panel round it.
import { Stage } from "./board/stage.js";
import { byId } from "./dom.js";
import { preferences } from "./memory.js";
import { Analysis, showGauge } from "./panels/analysis.js";
import { MoveList } from "./panels/moves.js";
import { showNotice, showPlayers } from "./panels/notice.js";
import { Sidebar } from "./panels/sidebar.js";

/** @import { View } from "./modes/mode.js" */
/** @import { Place } from "./tree.js" */

const NOBODY = { white: { name: "White" }, black: { name: "Black" } };

/**
 * @typedef {object} Handlers
 * @property {(action: Action) => void} run
 * @property {(error: unknown) => void} fail
 * @property {(notice: Notice | null) => void} explain
 * @property {(move: string) => void} move
 * @property {(place: Place) => void} go
 * @property {(game: string) => void} game
 * @property {() => void} redraw
 */

export class Table {
  #run;
  #moves;
  #analysis;

  /** @param {Handlers} handlers */
  constructor({ run, fail, explain, move, go, game, redraw }) {
    this.#run = run;
    this.stage = new Stage(explain, fail);
    this.sidebar = new Sidebar(game, redraw);
    this.#moves = new MoveList(go);
    this.#analysis = new Analysis(move, (arrows) => this.stage.suggest(arrows));
  }

  /** Shows the parts of the page that belong to a mode. @param {string} mode */
  lay(mode) {
    document.body.dataset.mode = mode;
    for (const part of document.querySelectorAll("[data-modes]")) {
      part.toggleAttribute("hidden", !part.getAttribute("data-modes")?.split(" ").includes(mode));
    }
    for (const button of document.querySelectorAll("[data-pressed-in]")) {
      button.ariaPressed = String(button.getAttribute("data-pressed-in")?.split(" ").includes(mode));
    }
  }

  /** @param {string} mode @param {View} view @param {Notice} notice */
  draw(mode, { scene, commands, seats, shown, game, panes, isAnalysed, prompt }, notice) {
    const isEngineOn = preferences.engine[mode] ?? false;
    const position = shown?.place.position;
    document.body.classList.toggle("engine-on", isEngineOn);
    byId("engine", HTMLInputElement).checked = isEngineOn;
    byId("typed", HTMLInputElement).placeholder = prompt ?? "";
    this.stage.show({ isNamed: preferences.numbers, ...scene, arrows: notice.arrows });
    showNotice(notice, this.#run);
    showPlayers(seats ?? NOBODY, scene.flipped, position);
    this.sidebar.show(scene.variant, game ?? null, panes ?? []);
    if (shown) this.#moves.show(shown.tree, shown.place, mode === "study" ? (game?.review ?? null) : null);
    this.#analysis.follow(
      shown && isEngineOn && isAnalysed && !position?.outcome ? shown.tree.lineTo(shown.place) : null,
    );
    if (position?.outcome)
      showGauge(position.outcome.winner && game?.isShown ? Number(position.outcome.winner === "white") : 0.5);
    for (const button of document.querySelectorAll("button[data-command]")) {
      const command = commands[button.id];
      Object.assign(button, { disabled: !command, onclick: command ? () => this.#run(command) : null });
    }
  }
}
