// A game against the engine: the person's move, the coach's warning, and the reply.
import { prefersStillness } from "../board/view.js";
import { byId, capitalised } from "../dom.js";
import { prefer, preferences } from "../memory.js";
import { ask, Failure, search } from "../server/api.js";
import { otherSide } from "../tree.js";
import { againstEngine, dutyIn, punishing, VERDICTS } from "./mode.js";
import { StoredMode } from "./stored.js";

/** @import { Choices } from "../dialogs/new-game.js" */
/** @import { Place, Tree } from "../tree.js" */

const LEAST_THOUGHT_MILLISECONDS = 350;

/** @param {Outcome} outcome @param {PlayState} play @returns {Notice} */
function ending({ winner, text }, { human, resigned }) {
  if (!winner) return { title: "Drawn", text, tone: "hint" };
  if (winner === human) return { title: "You win", text, tone: "good" };
  return { title: "Crownhead wins", text: resigned ? "You resigned." : text, tone: "bad" };
}

export class Play extends StoredMode {
  get #isEnginesTurn() {
    const play = this.game?.play;
    return Boolean(play && !play.outcome && this.shown?.tree.end.position.turn !== play.human);
  }

  get #canMove() {
    const isIdle = !this.pending && !this.isWaiting && !this.#isEnginesTurn;
    return isIdle && !this.shown?.place.next && !this.game?.play?.outcome;
  }

  /** @override */
  view() {
    const { game, shown } = this;
    if (!game?.play || !shown) return null;
    const { human, outcome, level, levels, resigned, warning } = game.play;
    const hasMoved = shown.tree.main.some(({ before }) => before?.turn === human);
    byId("level", HTMLSelectElement).value = outcome ? preferences.level : level;
    return this.treeView(shown, this.#canMove, {
      game,
      notice: this.#status(game.play, shown),
      seats: againstEngine(human, outcome && levels.length ? levels.join(", ") : level),
      isAnalysed: !this.#isEnginesTurn || (Boolean(warning) && !this.isWaiting),
      commands: {
        hint: this.#canMove && (() => this.hint()),
        "take-back": (hasMoved || resigned) && (() => this.#turn({ kind: "takeback" })),
        resign: !outcome && (() => this.#askToResign()),
        "analyse-game": () => this.desk.analyseGameInPlay(),
      },
    });
  }

  /** @override */
  async resume(isFresh = false) {
    await super.resume(isFresh);
    await this.#answer();
  }

  /** @override @param {string} move */
  async enter(move) {
    if (!this.#canMove) throw new Failure("it is not your move in this position", 400);
    await this.change({ kind: "move", move });
    this.desk.run(() => this.#answer());
  }

  /**
   * @param {Choices} choices
   * @param {Position} [start] in which the person takes the side to move, unless they choose a colour
   */
  async start({ variant, level, side }, start) {
    const hadBegun = (this.shown?.tree.main.length ?? 0) > 1; // The turn to start passes only after a real game.
    const personStartsNext = preferences.personStartsNext !== hadBegun;
    const { first } = this.desk.variant(variant);
    const human = side !== "turns" ? side : (start?.turn ?? (personStartsNext ? first : otherSide(first)));
    this.open(await ask("new", { variant, fen: start?.fen, human, level }), {});
    prefer({ level, side, personStartsNext });
  }

  /** A finished game keeps the level at which it was played. @param {string} level */
  async setLevel(level) {
    prefer({ level });
    const play = this.game?.play;
    if (play && !play.outcome && play.level !== level) await this.#turn({ kind: "level", level });
  }

  /** @param {Edit} turn */
  async #turn(turn) {
    this.lane.restart();
    await this.settled();
    await this.change(turn);
    await this.#answer();
  }

  /** The coach looks at the person's last move, and the engine replies unless there is a warning to heed. */
  async #answer(playsOn = false) {
    const { game, shown } = this;
    if (!game?.play || !shown || !this.#isEnginesTurn || this.desk.mode !== this) return;
    const [{ level, warning }, line] = [game.play, shown.tree.lineTo(shown.tree.end)];
    if (warning && !playsOn) return;
    await this.waitFor(async (signal) => {
      const pause = prefersStillness.matches ? 0 : LEAST_THOUGHT_MILLISECONDS;
      const thought = new Promise((resolve) => setTimeout(resolve, pause));
      if (preferences.coach && !warning && line.moves.length) {
        /** @type {{ warning: object | null }} */
        const { warning: verdict } = await search("judge", line, signal);
        if (verdict) return this.change({ kind: "warn", verdict }).then(() => this.desk.drills.count());
      }
      /** @type {Move} */
      const { move } = await search("move", { ...line, level }, signal);
      await Promise.all([thought, this.desk.stage.still]);
      signal.throwIfAborted();
      const { aside } = this;
      await this.change({ kind: "move", move });
      if (game.whyACopy) this.say(aside);
    });
  }

  #askToResign() {
    const actions = { "Play on": () => this.say(null), "Yes, resign": () => this.#turn({ kind: "resign" }) };
    this.say({ title: "Resign this game?", tone: "warning", actions });
  }

  /** @param {PlayState} play @param {{ tree: Tree, place: Place }} shown @returns {Notice} */
  #status(play, { tree, place }) {
    const { outcome, warning, human } = play;
    if (place !== tree.end) return { title: "Looking back", actions: { "Back to the game": () => this.go(tree.end) } };
    if (outcome) {
      const actions = { "Play again": () => this.desk.newGame(), Analyse: () => this.desk.analyseGameInPlay() };
      return { ...ending(outcome, play), actions };
    }
    if (!this.#isEnginesTurn) {
      const duty = dutyIn(place.position);
      return { title: "Your move", text: duty || `You play ${capitalised(human)}.`, tone: duty ? "warning" : "good" };
    }
    if (this.isWaiting || this.pending) return { title: "Crownhead is thinking…" };
    if (!warning)
      return { title: "Crownhead has not answered", tone: "warning", actions: { "Try again": () => this.resume() } };
    return {
      title: `${place.node?.text} is ${VERDICTS[warning.mark]}`,
      text: warning.reason,
      tone: "bad",
      arrows: punishing(warning.reply),
      actions: { "Take it back": () => this.#turn({ kind: "takeback" }), "Play on": () => this.#answer(true) },
    };
  }
}
