// What can be done with a study: opening and saving, changing its tree, reviewing it, and drilling its mistakes.
import { ask, upload } from "./api.js";
import { askNotes } from "./dialogs.js";
import { addDrill, dueDrills, findings } from "./drills.js";
import { showExplorer } from "./explorer.js";
import { StudyFile, gameOf } from "./files.js";
import { makeGame, request } from "./game.js";
import { showGameList } from "./panels.js";
import { review, showReview, verdictsOf } from "./review.js";
import { annotated, at, deleted, holder, promoted } from "./tree.js";

export class Study {
  #table;
  #setup;
  #state;
  #listed = "";

  constructor(table, setup, state) {
    [this.#table, this.#setup, this.#state] = [table, setup, state];
    this.file = new StudyFile(state);
  }

  /** Starts a new work. The last one stays on the shelf. */
  async begin(game, entries, isOpened) {
    await this.#table.open(game, "study", () => {
      this.#state.tickets.study = {};
      this.file.replace(entries, isOpened);
    });
    if (!this.file.isKept) {
      const text = "It is too large for the browser's storage, so only the games that you change will outlive a reload.";
      this.#table.say({ title: "This file cannot be kept", text, tone: "warning" });
    }
  }

  async open(source, { variant, encoding = "" }) {
    const entries = await upload("open", source, { variant, encoding, fallback: this.#table.game.variant });
    await this.begin(await gameOf(entries[0]), entries, true);
  }

  async choose(place, fen = null) {
    const game = await this.file.game(place);
    const ply = fen ? (await this.#positions(game)).findIndex((position) => position.fen === fen) : -1;
    await this.#table.open(ply < 0 ? game : at(game, [], ply), "study", () => this.file.leaveFor(place));
  }

  comment() {
    askNotes(holder(this.#table.game), (notes) => this.#table.put(annotated(this.#table.game, notes)));
  }

  promote() {
    return this.#undoable("The line is promoted", promoted);
  }

  delete() {
    return this.#undoable("The moves are deleted", deleted);
  }

  async review() {
    const { game } = this.#table;
    try {
      const [found, positions] = await Promise.all([review(game), this.#positions(game)]);
      this.#state.games.study.review = found;
      found.verdicts.forEach((verdict, index) => {
        if (verdict.mark.includes("?") && positions[index].turn === game.you) addDrill(this.#drillAt(game, positions, index, verdict));
      });
    } finally {
      this.#table.show();
    }
  }

  async retry(index) {
    const { game } = this.#table;
    const drill = this.#drillAt(game, await this.#positions(game), index, verdictsOf(game)[index]);
    addDrill(drill);
    await this.drill(drill);
  }

  drill(drill = dueDrills()[0]) {
    const { mode } = this.#state;
    const game = makeGame({ variant: drill.variant, fen: drill.fen, flipped: drill.fen.startsWith("B"), drill });
    return this.#table.open(game, "drill", () => mode === "drill" || (this.#state.modeBeforeDrill = mode));
  }

  /** Fills the panels that only a study has. */
  show() {
    const [table, { variants, collections }] = [this.#table, this.#setup];
    const { game, position } = table;
    const listing = `${this.#state.fileId} ${this.#state.chosen} ${this.file.places.length}`;
    if (listing !== this.#listed) showGameList(this.file.labels(variants), this.#state.chosen);
    this.#listed = listing;
    const startsSecond = Boolean(game.fen) && game.fen[0].toLowerCase() !== variants.find(({ name }) => name === game.variant).first[0];
    const showBoard = () => table.view.root.scrollIntoView({ block: "nearest" }); // On a phone the review lies far below it.
    showReview(game, startsSecond, (ply) => (showBoard(), table.visit([], ply)), (index) => this.retry(index).then(showBoard, table.fail));
    const openGame = async (found) => (found.pdn ? this.begin(await gameOf(found), [found], true) : this.choose(found.number - 1, position.fen));
    showExplorer(game.variant, position.fen, this.file.entries, collections, (move) => table.play(move), (found) => openGame(found).catch(table.fail));
  }

  get hasChanges() {
    return Object.values(this.file.changed).some(({ edited }) => edited);
  }

  async #undoable(title, change) {
    const before = this.#table.game;
    await this.#table.open(change(before));
    this.#table.say({ title, tone: "hint", actions: { Undo: () => this.#table.put(before) } });
  }

  async #positions(game) {
    return (await ask("game", request(at(game, [], 0)))).positions;
  }

  #drillAt(game, positions, index, verdict) {
    return { variant: game.variant, fen: positions[index].fen, played: game.line.nodes[index].text, ...findings(verdict) };
  }
}
