// The flow of a game: whose turn it is, what to ask the server next, and what the page shows meanwhile.
import { Lane, ask, search } from "./api.js";
import { BoardView } from "./board.js";
import { byId, capitalised } from "./dom.js";
import { cut, extended, request, unparked } from "./game.js";
import { MoveInput } from "./input.js";
import { showAbout, showAnalysis, showGauge, showMoves, showNotice, showPlayers } from "./panels.js";
import { keep } from "./store.js";

const LEAST_THOUGHT_MILLISECONDS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 350;
const EXPLANATIONS = {
  fork: { title: "Choose the way on", text: "More than one capture starts like this. Pick the next landing square.", tone: "hint" },
  "shared end": { title: "Which way?", text: "More than one capture ends there. Pick the landing squares one by one.", tone: "hint" },
  forced: { title: "You must capture", text: "Only the highlighted pieces may move.", tone: "warning" },
};

function refuse(reason) {
  showNotice({ title: "Move refused", text: reason, tone: "bad" });
  return false;
}

export class Table {
  #variants;
  #afterGame;
  #record; // the server's account of the game: every position, and every move's route
  #view = new BoardView(byId("board"));
  #changing = new Lane(); // a move, its verdict and the reply
  #looking = new Lane(); // analysis of the position on show
  #hinting = new Lane();
  #busy = false; // a change is on its way to the board
  #warning = null; // the coach's, while the engine waits for an answer to it
  #hint = null;

  /** `afterGame` holds the buttons to offer when a game against the engine is over. */
  constructor(variants, state, afterGame) {
    this.#afterGame = afterGame;
    this.#variants = new Map(variants.map((variant) => [variant.name, variant]));
    this.state = state;
    this.input = new MoveInput(this.#view, {
      choices: (route) => ask("choices", { variant: this.game.variant, fen: this.position.fen, route }),
      move: (choice, hopsDone) => this.play(choice.move, choice, hopsDone),
      explain: (what) => showNotice(EXPLANATIONS[what] ?? this.#status()),
      fail: (error) => this.fail(error),
    });
  }

  get game() {
    return this.state.games[this.state.mode];
  }

  get position() {
    return this.#record.positions[this.game.ply];
  }

  get #outcome() {
    const { resigned, human } = this.game;
    if (!resigned) return this.#record.positions.at(-1).outcome;
    return { winner: human === "white" ? "black" : "white", text: "You resigned." };
  }

  get #isEnginesTurn() {
    return Boolean(this.game.human) && !this.#outcome && this.#record.positions.at(-1).turn !== this.game.human;
  }

  get #canMove() {
    const { human, ply, moves } = this.game;
    if (this.#busy || !this.position.movable.length) return false;
    return !human || (ply === moves.length && !this.#outcome && !this.#isEnginesTurn);
  }

  /** Puts a game on the table. If the server refuses it, this throws and nothing changes. */
  async open(game, mode = this.state.mode) {
    const signal = await this.#change(game, mode);
    this.show();
    this.#reply(signal).catch(this.fail);
  }

  /** Like `open`, but a refusal goes to the notice. */
  put(game, mode) {
    return this.open(game, mode).catch(this.fail);
  }

  fail = (error) => {
    if (error.name === "AbortError") return;
    showNotice({ title: "That did not work", text: error.message, tone: "bad", actions: { "Try again": () => this.put(this.game) } });
  };

  /** Plays the user's move, and says whether it stood. `entered` is the route that they chose for it. */
  async play(text, entered = null, hopsDone = 0) {
    if (!this.#canMove) return refuse("it is not your move in this position");
    if (text === this.game.moves[this.game.ply]) return this.goTo(this.game.ply + 1, entered, hopsDone).then(() => true);
    try {
      const signal = await this.#push(this.game, text, entered, hopsDone);
      this.#judgeAndReply(signal).catch(this.fail);
      return true;
    } catch (error) {
      return error.name !== "AbortError" && refuse(error.message);
    }
  }

  async goTo(wanted, entered = null, hopsDone = 0) {
    const { game } = this;
    const [from, ply] = [game.ply, Math.min(Math.max(wanted, 0), game.moves.length)];
    if (ply === from) return;
    game.ply = ply;
    if (ply === from + 1) {
      if (!entered) this.#view.draw(this.#record.positions[from].pieces);
      this.#quieten();
      this.#showPanels();
      if (!(await this.#view.animate(entered ?? this.#record.moves[from], hopsDone))) return;
    }
    this.show();
  }

  /** Goes back to the person's last turn. */
  undo() {
    const { game } = this;
    const ply = game.resigned ? game.moves.length : this.#lastOwnTurn();
    if (game.human && ply >= 0) this.put(cut(game, ply));
  }

  resign() {
    const actions = { "Play on": () => this.show(), "Yes, resign": () => this.put({ ...this.game, ply: this.game.moves.length, resigned: true }) };
    showNotice({ title: "Resign this game?", tone: "warning", actions });
  }

  async hint() {
    if (!this.#canMove) return;
    showNotice({ title: "Looking for a hint…", tone: "hint" });
    const hint = await search("hint", request(this.game, this.game.ply), this.#hinting.restart()).catch(this.fail);
    if (!hint) return;
    this.#hint = hint;
    this.#view.drawArrows([{ route: hint.route, tone: "good" }]);
    showNotice({ title: `Hint: ${hint.text}`, text: hint.reason, tone: "hint", actions: { "Play it": () => this.play(hint.move) } });
  }

  /** Draws everything afresh, and saves the state. */
  show() {
    const { game, state, position } = this;
    const variant = this.#variants.get(game.variant);
    document.body.dataset.mode = state.mode;
    document.body.classList.toggle("engine-on", state.engine[state.mode]);
    byId("board").classList.toggle("named", state.numbers);
    this.#view.setUp(variant, game.flipped);
    this.#view.draw(position.pieces);
    this.#quieten();
    const last = this.#record.moves[game.ply - 1]?.route;
    this.input.offer(this.#canMove ? { movable: position.movable, forced: position.forced, last } : { last });
    if (this.#warning && game.ply === game.moves.length) this.#view.drawArrows(this.#warning.arrows);
    showAbout(variant, game);
    this.#showPanels();
    this.#analyse().catch(this.fail);
  }

  /** Has the server check a game, and makes it the current one. Gives the signal of the work that may follow. */
  async #change(game, mode) {
    const signal = this.#changing.restart();
    this.#busy = true;
    try {
      this.#record = await ask("game", request(game), signal);
    } catch (error) {
      if (!signal.aborted && this.#record) this.#resume(signal);
      throw error;
    }
    this.#busy = false;
    this.#warning = null;
    this.state.mode = mode;
    this.state.games[mode] = { ...game, moves: this.#record.moves.map(({ move }) => move) };
    return signal;
  }

  /** Goes on with the current game after a change was refused. */
  #resume(signal) {
    this.#busy = false;
    this.show();
    if (!this.#warning) this.#reply(signal).catch(this.fail);
  }

  async #push(game, text, entered, hopsDone) {
    const signal = await this.#change(extended(game, text), this.state.mode);
    this.game.ply -= 1;
    await this.goTo(this.game.ply + 1, entered, hopsDone);
    return signal;
  }

  async #judgeAndReply(signal) {
    const verdict = this.#isEnginesTurn && this.state.coach ? await search("judge", request(this.game), signal) : {};
    if (!verdict.blunder) return this.#reply(signal);
    this.game.marks[this.game.moves.length] = verdict.mark;
    this.#warning = {
      title: `${this.#record.moves.at(-1).text} is a blunder`,
      text: verdict.reason,
      tone: "bad",
      actions: { "Take it back": () => this.undo(), "Play on": () => this.put(this.game) },
      arrows: verdict.replies.map(({ route }) => ({ route, tone: "bad" })),
    };
    this.show();
  }

  async #reply(signal) {
    if (signal.aborted || !this.#isEnginesTurn) return;
    const [{ move }] = await Promise.all([
      search("move", { ...request(this.game), level: this.state.level }, signal),
      new Promise((resolve) => setTimeout(resolve, LEAST_THOUGHT_MILLISECONDS)),
    ]);
    signal.throwIfAborted();
    await this.#push({ ...this.game, ply: this.game.moves.length }, move);
  }

  async #analyse() {
    const { state, game, position } = this;
    if (!state.engine[state.mode] || (this.#isEnginesTurn && !this.#warning)) return;
    if (!position.movable.length) return showGauge(position.turn === "white" ? 0 : 1);
    await search("analyse", request(game, game.ply), this.#looking.restart(), (report) => {
      showAnalysis(report, (line) => this.play(line.move));
      if (!this.#hint && !this.#warning) this.#view.drawArrows([{ route: report.lines[0].route }]);
    });
  }

  /** Drops what belonged to the position that was on show. */
  #quieten() {
    this.#looking.restart();
    this.#hinting.restart();
    this.#hint = null;
    this.#view.drawArrows([]);
    this.input.offer({});
    showAnalysis(null);
  }

  #lastOwnTurn() {
    return this.#record.positions.slice(0, -1).findLastIndex(({ turn }) => turn === this.game.human);
  }

  #showPanels() {
    const { game, state } = this;
    const seat = (color) => {
      if (!game.human) return { name: game.names[color] };
      return color === game.human ? { name: "You" } : { name: "Crownhead", badge: state.level };
    };
    showPlayers({ white: seat("white"), black: seat("black") }, this.position, game.flipped);
    showMoves(this.#record, { ...game, branch: game.parked?.ply ?? Infinity }, (ply) => this.goTo(ply));
    showNotice(this.#status());
    byId("first").disabled = byId("back").disabled = game.ply === 0;
    byId("next").disabled = byId("last").disabled = game.ply === game.moves.length;
    byId("hint").disabled = !this.#canMove;
    byId("undo").disabled = !game.resigned && this.#lastOwnTurn() < 0;
    byId("resign").disabled = Boolean(this.#outcome);
    byId("play-here").disabled = Boolean(this.position.outcome);
    byId("engine").checked = state.engine[state.mode];
    for (const mode of ["play", "study"]) byId(`mode-${mode}`).ariaPressed = mode === state.mode;
    keep("state", state);
  }

  #status() {
    const { game, position } = this;
    const atEnd = game.ply === game.moves.length;
    const duty = position.forced ? "A capture is compulsory." : "";
    if (!game.human) {
      const actions = game.parked ? { "Back to the game": () => this.put(unparked(this.game)) } : {};
      if (game.problem && !game.parked) return { title: "This record is cut short", text: game.problem, tone: "warning" };
      if (position.outcome) return { title: "Game over", text: position.outcome.text, actions };
      return { title: `${capitalised(position.turn)} to move`, text: duty || (game.inferred && !game.ply ? "The record names no variant, so it was worked out from the squares and moves." : "Move either side to try a line."), actions };
    }
    if (!atEnd) return { title: "Looking back", actions: { "Back to the game": () => this.goTo(Infinity) } };
    if (this.#outcome) {
      const { winner, text } = this.#outcome;
      const [title, tone] = !winner ? ["Drawn", "hint"] : winner === game.human ? ["You win", "good"] : ["Crownhead wins", "bad"];
      return { title, text, tone, actions: this.#afterGame };
    }
    if (this.#isEnginesTurn) return this.#warning ?? { title: "Crownhead is thinking…" };
    return { title: "Your move", text: duty || `You play ${capitalised(game.human)}.`, tone: duty ? "warning" : "good" };
  }
}
