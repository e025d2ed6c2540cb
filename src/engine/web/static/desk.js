// Which mode is at the table, and the ways from one to another.
import { NewGameDialog } from "./dialogs/new-game.js";
import { OpenDialog } from "./dialogs/open.js";
import { SaveDialog } from "./dialogs/save.js";
import { counted } from "./dom.js";
import { prefer, preferences, remember, tab } from "./memory.js";
import { Drills } from "./modes/drills.js";
import { Editor } from "./modes/editor.js";
import { Mode, TreeMode } from "./modes/mode.js";
import { Notation } from "./modes/notation.js";
import { Play } from "./modes/play.js";
import { Problem } from "./modes/problem.js";
import { Study } from "./modes/study.js";
import { showNotice } from "./panels/notice.js";
import { ask, isAbort, isSilence, Lane, messageOf, persistently } from "./server/api.js";
import { isStuck } from "./server/outbox.js";
import { Table } from "./table.js";

export class Desk {
  #loading = new Lane();
  /** @type {Notice | null} what the board's input has last said */
  #explanation = null;
  #table;
  #newGame;
  #open;
  #save = new SaveDialog();

  /** @param {Setup} setup */
  constructor(setup) {
    this.setup = setup;
    this.lastVariant = setup.variant;
    this.#table = new Table({
      run: (action) => this.run(action),
      fail: (error) => this.fail(error),
      explain: (notice) => this.#explain(notice),
      move: (move) => this.run(() => this.mode.enter(move)),
      go: (place) => this.mode instanceof TreeMode && this.mode.go(place),
      game: (id) => this.run(() => this.openGame(id)),
      redraw: () => this.draw(),
    });
    this.stage = this.#table.stage;
    this.#newGame = new NewGameDialog(setup);
    this.#open = new OpenDialog(setup, (id) => this.openGame(id));
    this.play = new Play("play", this);
    this.study = new Study(this);
    this.problem = new Problem("problem", this);
    this.drills = new Drills("drill", this);
    this.notation = new Notation(this);
    this.editor = new Editor(this);
    this.mode = new Mode("starting", this);
  }

  /** @param {string} name */
  variant(name) {
    return this.setup.variants.find((each) => each.name === name) ?? this.setup.variants[0];
  }

  /** @param {string} name @returns {Mode} */
  modeNamed(name) {
    return (
      [this.study, this.problem, this.drills, this.notation, this.editor].find((each) => each.name === name) ??
      this.play
    );
  }

  draw() {
    const { mode } = this;
    const view = mode.view();
    if (!view) {
      if (mode.aside) showNotice(mode.aside, (action) => this.run(action));
      return;
    }
    this.lastVariant = view.scene.variant.name;
    this.#table.draw(mode.name, view, mode.aside ?? view.notice);
    if (mode === this.study) this.study.showPane(this.#table.sidebar.pane);
  }

  /** Whatever goes wrong is told in the notice. @param {Action} action */
  async run(action) {
    try {
      await action();
    } catch (error) {
      this.fail(error);
    }
  }

  /** After a silence, the mode goes on by itself once the server is back. @param {unknown} error */
  async fail(error) {
    if (isAbort(error)) return;
    const again = () => this.turnTo(this.mode);
    /** @type {Notice} */
    const notice = { title: "That did not work", text: messageOf(error), tone: "bad", actions: { "Try again": again } };
    this.mode.say(notice);
    if (!isSilence(error)) return;
    await persistently(
      () => (this.mode.aside === notice ? ask("progress") : Promise.resolve()),
      () => {},
    );
    if (this.mode.aside === notice) this.run(again);
  }

  /** @param {Mode} mode */
  async turnTo(mode, isFresh = false) {
    this.#loading.restart();
    this.mode.leave();
    this.mode = mode;
    remember({ mode: mode.name });
    if ([this.play, this.study, this.problem].some((each) => each === mode)) prefer({ mode: mode.name });
    this.#table.lay(mode.name);
    scrollTo(0, 0); // On a phone, the button that led here may lie far below the board.
    this.draw();
    await mode.resume(isFresh);
  }

  /** Shows a game once it has come, unless the person has gone elsewhere meanwhile. @param {Promise<Game>} coming */
  async load(coming) {
    const signal = this.#loading.restart();
    const game = await coming;
    signal.throwIfAborted();
    this.showGame(game);
    return game;
  }

  /** @param {string} id */
  openGame(id) {
    return this.load(ask("game", { id }));
  }

  /** In the mode that suits it. @param {Game} game */
  showGame(game) {
    const mode = game.play ? this.play : game.problem ? this.problem : this.study;
    mode.open(game, game.play ? { path: [game.tree.line.nodes.length] } : {});
    this.run(() => this.turnTo(mode, true));
    if (game.problem) this.study.open(game, { path: [] }); // Only now, or it would show the solution.
  }

  /** @param {Game} game @param {Omit<Bookmark, "game">} place */
  analyse(game, place) {
    this.study.open(game, place);
    return this.turnTo(this.study);
  }

  /** Before the first move there is nothing to analyse, so that begins a study. */
  async analyseGameInPlay() {
    await this.play.settled();
    const { game, shown, flipped } = this.play;
    if (!game || !shown) return;
    const { variant, start } = game.tree;
    const studied = shown.tree.main.length ? game : await ask("new", { variant, fen: start.fen });
    await this.analyse(studied, { path: shown.place.path, flipped });
  }

  /** The file or study that was open, if there is one, and otherwise the game in play. */
  async turnToStudy() {
    const { study, mode } = this;
    if (mode === study || mode === this.problem) return this.turnTo(mode);
    const { game } = study;
    const isBlank =
      game &&
      !game.canUndo &&
      game.work.games < 2 &&
      !game.tree.line.nodes.length &&
      !game.tags.FEN &&
      !game.tags.Result;
    if (!game || game.play || isBlank) return this.analyseGameInPlay();
    const wasSolving = preferences.mode !== "study" && tab.problem?.game === game.id && !study.shown?.place.node;
    return this.turnTo(wasSolving ? this.problem : study);
  }

  /** @param {Position} [start] */
  newGame(start, variant = this.lastVariant) {
    this.#newGame.ask(
      { variant, level: preferences.level, side: preferences.side },
      Boolean(start),
      async (choices) => {
        await this.play.start(choices, start);
        this.run(() => this.turnTo(this.play, true));
      },
    );
  }

  setUpPosition() {
    const view = this.mode.view();
    if (!view || this.mode === this.editor) return;
    const { variant, pieces, flipped } = view.scene;
    const turn = view.shown?.place.position.turn ?? variant.first;
    return this.editor.begin({ variant: variant.name, pieces, turn, flipped, from: this.mode.name });
  }

  open() {
    this.#open.ask(async (opening) => {
      const { work, skipped = [] } = await this.load(ask("open", { ...opening, fallback: this.lastVariant }));
      const title = `${counted(skipped.length, "file")} could not be read`;
      if (work.games > 1) remember({ pane: "games" });
      if (skipped.length) this.mode.say({ title, text: `${skipped.join(". ")}.`, tone: "warning" });
      else if (work.isChanged)
        this.mode.say({ title: "You have opened this before", text: "Here it is, with your changes.", tone: "hint" });
      else this.draw();
    });
  }

  async save() {
    if (isStuck()) throw new Error("the server has yet to take your last changes, and Save needs it");
    await Promise.all([this.play.settled(), this.study.settled()]);
    const view = this.mode.view();
    const game = view?.game ?? this.play.game;
    if (game) await this.#save.ask(view?.shown?.place.position.fen ?? game.tree.start.fen, game);
  }

  /** It takes back only what it has said itself. @param {Notice | null} notice */
  #explain(notice) {
    if (notice || (this.#explanation && this.mode.aside === this.#explanation)) this.mode.say(notice);
    this.#explanation = notice;
  }
}
