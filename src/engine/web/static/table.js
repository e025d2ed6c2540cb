// The flow of a game: whose turn it is, what to ask the server next, and what the page shows meanwhile.
import { Lane, ask, search } from "./api.js";
import { BoardView } from "./board.js";
import { byId } from "./dom.js";
import { addDrill, findings, recordAnswer } from "./drills.js";
import { cut, extended, request } from "./game.js";
import { MoveInput } from "./input.js";
import { showMoves } from "./moves.js";
import { showAbout, showAnalysis, showGauge, showNotice, showPlayers } from "./panels.js";
import { verdictsOf } from "./review.js";
import { arrowsFor, drillStatus, endStatus, studyStatus, turnStatus } from "./status.js";
import { at, backInTheGame, canPromote, holder, lineOfMoves, played } from "./tree.js";

const LEAST_THOUGHT_MILLISECONDS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 350;
const EXPLANATIONS = {
  fork: { title: "Choose the way on", text: "More than one capture starts like this. Pick the next landing square.", tone: "hint" },
  "shared end": { title: "Which way?", text: "More than one capture ends there. Pick the landing squares one by one.", tone: "hint" },
  forced: { title: "You must capture", text: "Only the highlighted pieces may move.", tone: "warning" },
};

export class Table {
  view = new BoardView(byId("board"));
  #variants;
  #hooks;
  #record; // the server's account of the line on show: every position, and every move's route
  #changing = new Lane(); // a move, its verdict and the reply
  #looking = new Lane(); // analysis of the position on show
  #hinting = new Lane();
  #busy = false; // a change is on its way to the board
  #thinking = null; // the signal of the verdict or the reply that is being waited for
  #warning = null; // the coach's, while the engine waits for an answer to it
  #aside = null; // a notice that stays until the position changes

  /** `hooks`: the buttons `afterGame` and `afterDrill()`, `retry(index)` for a mistake, and `shown()`. */
  constructor(variants, state, hooks) {
    this.#hooks = hooks;
    this.#variants = new Map(variants.map((variant) => [variant.name, variant]));
    this.state = state;
    this.input = new MoveInput(this.view, {
      choices: (route) => ask("choices", { variant: this.game.variant, fen: this.position.fen, route }),
      move: (choice, hopsDone) => this.play(choice.move, choice, hopsDone),
      explain: (what) => this.say(EXPLANATIONS[what] ?? null),
      unreachable: (route) => this.#explainRefusal(route),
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
    const { human, drill, ply, moves } = this.game;
    if (this.#busy || !this.position.movable.length) return false;
    return drill ? !ply : !human || (ply === moves.length && !this.#outcome && !this.#isEnginesTurn);
  }

  /** Puts a game on the table. If the server refuses it, this throws and nothing changes. `onSure` runs if it does not. */
  async open(game, mode = this.state.mode, onSure = () => {}) {
    const signal = await this.#change(game, mode, onSure);
    this.#think(signal, () => this.#reply(signal));
    this.show();
  }

  /** Like `open`, but a refusal goes to the notice. */
  put(game, mode, onSure) {
    return this.open(game, mode, onSure).catch(this.fail);
  }

  /** Leaves the board to someone else, until the next `open`. */
  rest() {
    this.#changing.restart();
    this.#quieten();
  }

  say(notice) {
    this.#aside = notice;
    this.#showNotice();
  }

  fail = (error) => {
    if (error.name === "AbortError") return;
    this.say({ title: "That did not work", text: error.message, tone: "bad", actions: { "Try again": () => this.put(this.game) } });
  };

  /** Plays the user's move, and says whether it stood. `entered` is the route that they chose for it. */
  async play(text, entered = null, hopsDone = 0) {
    try {
      if (!this.#canMove) throw Object.assign(new Error("it is not your move in this position"), { isRefusal: true });
      const signal = await this.#push(this.game, text, entered, hopsDone, true);
      this.#think(signal, () => (this.game.drill ? this.#judgeAnswer(signal) : this.#judgeAndReply(signal)));
      return true;
    } catch (error) {
      if (error.name !== "AbortError") this.show();
      if (error.isRefusal) this.say({ title: "Move refused", text: error.message, tone: "bad" });
      else this.fail(error);
      return false;
    }
  }

  async goTo(wanted, entered = null, hopsDone = 0) {
    const { game } = this;
    const [from, ply] = [game.ply, Math.min(Math.max(wanted, 0), game.moves.length)];
    if (ply === from) return;
    [game.ply, this.#aside] = [ply, null];
    if (ply === from + 1) {
      if (!entered) this.view.draw(this.#record.positions[from].pieces);
      this.#quieten();
      this.#showPanels();
      if (!(await this.view.animate(entered ?? this.#record.moves[from], hopsDone))) return;
    }
    this.show();
  }

  /** Goes to a place in a study's tree. */
  visit(path, ply) {
    return String(path) === String(this.game.path) ? this.goTo(ply) : this.put(at(this.game, path, ply));
  }

  /** Goes back to the person's last turn. */
  undo() {
    const { game } = this;
    const ply = game.resigned ? game.moves.length : this.#lastOwnTurn();
    if (game.human && ply >= 0) this.put(cut(game, ply));
  }

  resign() {
    const actions = { "Play on": () => this.say(null), "Yes, resign": () => this.put({ ...this.game, ply: this.game.moves.length, resigned: true }) };
    this.say({ title: "Resign this game?", tone: "warning", actions });
  }

  async hint() {
    if (!this.#canMove) return;
    const signal = this.#hinting.restart();
    showNotice({ title: "Looking for a hint…", tone: "hint" });
    const hint = await (this.game.drill ? search("drill", this.game.drill, signal) : search("hint", request(this.game, this.game.ply), signal)).catch(this.fail);
    if (!hint) return;
    const actions = { "Play it": () => this.play(hint.move) };
    this.say({ title: `Hint: ${hint.text}`, text: hint.reason, tone: "hint", actions, arrows: [{ route: hint.route, tone: "good" }] });
  }

  /** Draws everything afresh. */
  show() {
    const { game, state, position } = this;
    const variant = this.#variants.get(game.variant);
    document.body.dataset.mode = state.mode;
    document.body.classList.toggle("engine-on", Boolean(state.engine[state.mode]));
    byId("board").classList.toggle("named", state.numbers);
    this.view.setUp(variant, game.flipped);
    this.view.draw(position.pieces);
    this.#quieten();
    const last = this.#record.moves[game.ply - 1]?.route;
    this.input.offer(this.#canMove ? { movable: position.movable, forced: position.forced, last } : { last });
    showAbout(variant, game);
    this.#showPanels();
    this.#analyse().catch((error) => error.name === "AbortError" || (byId("depth").textContent = "is not answering"));
  }

  /** Has the server check a game, and makes it the current one. Gives the signal of the work that may follow. */
  async #change(game, mode, onSure = () => {}) {
    const signal = this.#changing.restart();
    this.#busy = true;
    try {
      this.#record = await ask("game", request(game), signal);
    } catch (error) {
      if (!signal.aborted && this.#record) this.#resume(signal, error);
      throw error;
    }
    this.#busy = false;
    this.#warning = this.#aside = null;
    onSure();
    this.state.mode = mode;
    this.state.games[mode] = { ...game, moves: this.#record.moves.map(({ move }) => move) };
    return signal;
  }

  /** Goes on with the current game after a change failed. */
  #resume(signal, error) {
    this.#busy = false;
    if (!this.#warning && error.isRefusal) this.#think(signal, () => this.#reply(signal));
    if (!document.body.classList.contains("editing")) this.show();
  }

  /** Runs work that the person waits for. The notice says so only while it lasts. */
  async #think(signal, work) {
    this.#thinking = signal;
    try {
      await work();
    } catch (error) {
      this.fail(error);
    } finally {
      if (this.#thinking === signal) this.#thinking = null;
    }
  }

  async #push(game, text, entered, hopsDone, expectsThought = false) {
    const tried = extended(game, text);
    const next = game.line ? played(game, (await ask("game", request(tried), this.#changing.restart())).moves.at(-1)) : tried;
    const signal = await this.#change(next, this.state.mode);
    if (expectsThought) this.#thinking = signal;
    this.game.ply -= 1;
    await this.goTo(this.game.ply + 1, entered, hopsDone);
    return signal;
  }

  async #explainRefusal(route) {
    const { game, position } = this;
    const move = route.map((square) => this.#variants.get(game.variant).squares[square - 1].name).join("-");
    const refusal = await ask("game", { variant: game.variant, fen: position.fen, moves: [move] }).then(() => null, (error) => error);
    if (refusal && position === this.position) this.say({ title: "It cannot go there", text: refusal.message.replace(/^illegal move \S+: /, ""), tone: "warning" });
  }

  async #judgeAndReply(signal) {
    const verdict = this.#isEnginesTurn && this.state.coach ? await search("judge", request(this.game), signal) : {};
    if (!verdict.blunder) return this.#reply(signal);
    const { text } = this.#record.moves.at(-1);
    this.game.marks[this.game.moves.length] = verdict.mark;
    addDrill({ variant: this.game.variant, fen: this.#record.positions.at(-2).fen, played: text, ...findings(verdict) });
    const actions = { "Take it back": () => this.undo(), "Play on": () => this.put(this.game) };
    const title = `${text} is ${verdict.mark === "??" ? "a blunder" : "a mistake"}`;
    this.#warning = { title, text: verdict.reason, tone: "bad", actions, arrows: arrowsFor(verdict) };
    this.show();
  }

  async #judgeAnswer(signal) {
    const { game } = this;
    const { move, text } = this.#record.moves[0];
    const verdict = await search("drill", { ...game.drill, answer: move }, signal);
    const isRight = verdict.right;
    recordAnswer(game.drill, isRight && !game.hasFailed);
    const again = () => this.put({ ...cut(game, 0), hasFailed: true });
    const reveal = () => again().then(() => this.hint());
    this.#warning = isRight
      ? { title: `${text} is right`, text: verdict.reason, tone: "good", actions: this.#hooks.afterDrill() }
      : { title: `${text} is not it`, text: verdict.reason, tone: "bad", arrows: verdict.replies.length ? arrowsFor(verdict) : [], actions: { "Try again": again, "Show the answer": reveal } };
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
    if (position.outcome) return showGauge(game.unplayable ? 0.5 : ({ white: 1, black: 0 }[position.outcome.winner] ?? 0.5));
    await search("analyse", request(game, game.ply), this.#looking.restart(), (report) => {
      showAnalysis(report, (line) => this.play(line.move));
      if (!this.#status().arrows?.length) this.view.drawArrows([{ route: report.lines[0].route }]);
    });
  }

  /** Drops what belonged to the position that was on show. */
  #quieten() {
    this.#looking.restart();
    this.#hinting.restart();
    this.view.drawArrows([]);
    this.input.offer({});
    showAnalysis(null);
  }

  #lastOwnTurn() {
    return this.#record.positions.slice(0, -1).findLastIndex(({ turn }) => turn === this.game.human);
  }

  /** The game's moves as a tree, with the text that the server gave them. */
  get tree() {
    return this.game.line ?? lineOfMoves(this.game, this.#record.moves.map(({ text }) => text));
  }

  #showNotice() {
    const notice = this.#status();
    showNotice(notice);
    if (notice.arrows?.length) this.view.drawArrows(notice.arrows);
  }

  #showPanels() {
    const { state } = this;
    const game = { ...this.game, line: this.tree };
    const seat = (color) => {
      if (!game.human) return { name: game.names[color] };
      return color === game.human ? { name: "You" } : { name: "Crownhead", badge: state.level };
    };
    const marks = (verdictsOf(this.game) ?? []).map(({ mark }) => mark);
    showPlayers({ white: seat("white"), black: seat("black") }, this.position, game.flipped);
    showMoves(game, this.#variants.get(game.variant).first, holder(game), marks, (path, ply) => this.visit(path, ply));
    this.#showNotice();
    const disabled = {
      first: game.ply === 0,
      back: game.ply === 0,
      next: game.ply === game.moves.length,
      last: game.ply === game.moves.length,
      hint: !this.#canMove,
      undo: !game.resigned && this.#lastOwnTurn() < 0,
      resign: Boolean(this.#outcome),
      "play-here": Boolean(this.position.outcome),
      comment: game.unplayable,
      promote: !canPromote(game),
      delete: !holder(game).move,
    };
    for (const [id, is] of Object.entries(disabled)) byId(id).disabled = is;
    byId("engine").checked = state.engine[state.mode];
    for (const mode of ["play", "study"]) byId(`mode-${mode}`).ariaPressed = mode === state.mode;
    this.#hooks.shown();
  }

  #status() {
    if (this.#aside) return this.#aside;
    const { game, position } = this;
    const atEnd = game.ply === game.moves.length;
    if (game.line) return studyStatus(game, position, this.#record.opening, { backToGame: () => this.put(backInTheGame(this.game)), retry: this.#hooks.retry });
    if (game.drill) return game.ply ? (this.#warning ?? this.#waiting()) : drillStatus(game, position, this.#hooks.afterDrill());
    if (!atEnd) return { title: "Looking back", actions: { "Back to the game": () => this.goTo(Infinity) } };
    if (this.#outcome) return endStatus(this.#outcome, game.human, this.#hooks.afterGame);
    return this.#isEnginesTurn ? (this.#warning ?? this.#waiting()) : turnStatus(position, game.human);
  }

  #waiting() {
    if (this.#thinking && !this.#thinking.aborted) return { title: "Crownhead is thinking…" };
    return { title: "Crownhead has not answered", tone: "warning", actions: { "Try again": () => this.put(this.game.drill ? cut(this.game, 0) : this.game) } };
  }
}
