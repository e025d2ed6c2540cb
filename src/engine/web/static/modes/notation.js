// Learning the notation: find a square, name a square, or play a written move, in rounds with a score.
import { byId, fill, valuesOf, variantOptions } from "../dom.js";
import { prefer, preferences, remember, tab } from "../memory.js";
import { ask, Failure } from "../server/api.js";
import { lesson } from "./lessons.js";
import { Mode } from "./mode.js";

/** @import { Desk } from "../desk.js" */
/** @import { View } from "./mode.js" */

const ROUND = 20;

/**
 * @typedef {NonNullable<typeof tab.notation>} Round
 * @typedef {{ square: number, tree?: TreeData }} Question the square of a written move is its first
 * @typedef {{ title: string, square: number, picked?: number }} Miss `square` is the one to teach
 */

export class Notation extends Mode {
  #form = byId("notation", HTMLFormElement);
  /** @type {Question | null} */
  #question = null;
  /** @type {Miss | null} */
  #miss = null;
  #praise = "";

  /** @param {Desk} desk */
  constructor(desk) {
    super("notation", desk);
    byId("notation-variant").append(...variantOptions(desk.setup.variants));
    this.#form.onchange = () => desk.run(() => this.#startRound(valuesOf(this.#form)));
  }

  /** @returns {Round} */
  get #round() {
    return tab.notation ?? { variant: this.desk.lastVariant, task: "find", side: "white", right: 0, asked: 0 };
  }

  /** @override */
  async resume() {
    const { variant, task, side } = this.#round;
    remember({ notation: this.#round });
    fill(this.#form, { variant, task, side });
    await this.#ask();
  }

  /** @override @returns {View | null} */
  view() {
    const [round, question, miss] = [this.#round, this.#question, this.#miss];
    if (!question) return null;
    const variant = this.desk.variant(round.variant);
    const [position, move] = [question.tree?.start, question.tree?.line.nodes[0]];
    const isOpen = !miss && round.asked < ROUND;
    const best = preferences.bestScores[this.#kind];
    const score = `${round.right} of ${round.asked} right, in a round of ${ROUND}.`;
    byId("notation-score").textContent = best ? `${score} Your best is ${best}.` : score;
    byId("entry").hidden = round.task !== "name";
    const taught = miss && {
      asked: [miss.square],
      missed: [miss.picked ?? 0],
      pattern: lesson(variant, miss.square).pattern,
    };
    return {
      notice: this.#status(variant, question),
      commands: {},
      prompt: "Type the square's name",
      scene: {
        variant,
        flipped: round.side === "black",
        isNamed: !isOpen,
        pieces: position?.pieces ?? ".".repeat(variant.squares.length),
        marks: taught ?? { asked: isOpen && round.task === "name" ? [question.square] : [] },
        turn:
          isOpen && position && move
            ? { position, onMove: (played) => this.#played(variant, move, played) }
            : undefined,
        onSquare:
          isOpen && round.task === "find"
            ? (picked) => this.desk.run(() => this.#found(variant, question, picked))
            : undefined,
      },
    };
  }

  /** @override @param {string} text */
  async enter(text) {
    const variant = this.desk.variant(this.#round.variant);
    if (!this.#question || this.#miss || this.#round.asked >= ROUND) return;
    const picked = 1 + variant.squares.findIndex(({ name }) => name === text.trim().toLowerCase().replace(/^0/, ""));
    const [first, last] = variant.algebraic ? ["a1", "h8"] : [1, variant.squares.length];
    if (!picked) throw new Failure(`that is no square's name here: they run from ${first} to ${last}`, 400);
    await this.#found(variant, this.#question, picked);
  }

  get #kind() {
    const { variant, task, side } = this.#round;
    return `${variant} ${task} ${side}`;
  }

  /** @param {Partial<Round>} choices */
  #startRound(choices) {
    remember({ notation: { ...this.#round, ...choices, right: 0, asked: 0 } });
    [this.#question, this.#praise] = [null, ""];
    return this.#ask();
  }

  async #ask() {
    const { variant, task, side } = this.#round;
    const [signal, count] = [this.lane.restart(), this.desk.variant(variant).squares.length];
    const last = this.#question?.square ?? 1;
    this.#question = null;
    /** @type {TreeData | undefined} */
    const tree = task === "move" ? await ask("question", { variant, side }, signal) : undefined;
    const another = 1 + ((last + Math.floor(Math.random() * (count - 1))) % count);
    [this.#question, this.#miss] = [{ square: tree?.line.nodes[0].route[0] ?? another, tree }, null];
    this.say(null);
  }

  /** @param {Variant} variant @param {Question} question @param {number} picked */
  #found({ squares }, { square }, picked) {
    const title = `That is ${squares[picked - 1].name}, not ${squares[square - 1].name}`;
    return this.#score(picked === square ? null : { title, square, picked });
  }

  /** It teaches the first square at which the two moves part. @param {Variant} variant @param {Step} asked @param {string} played */
  #played({ squares, captureMark }, asked, played) {
    const route = played.split(/[-x]/).map((name) => 1 + squares.findIndex((square) => square.name === name));
    const at = Math.max(
      0,
      asked.route.findIndex((square, index) => square !== route[index]),
    );
    const miss = {
      title: `That was ${played.replaceAll("x", captureMark)}, not ${asked.text}`,
      square: asked.route[at],
      picked: route[at],
    };
    return this.#score(played === asked.move ? null : miss);
  }

  /** @param {Miss | null} miss */
  async #score(miss) {
    if (!this.#question) return;
    const [right, asked] = [this.#round.right + Number(!miss), this.#round.asked + 1];
    const { bestScores } = preferences;
    remember({ notation: { ...this.#round, right, asked } });
    if (asked === ROUND)
      prefer({ bestScores: { ...bestScores, [this.#kind]: Math.max(right, bestScores[this.#kind] ?? 0) } });
    [this.#miss, this.#praise] = [miss, miss ? "" : "That was right."];
    if (miss) this.say(null);
    else await this.#ask();
  }

  /** @param {Variant} variant @param {Question} question @returns {Notice} */
  #status(variant, { square, tree }) {
    const { task, right, asked } = this.#round;
    if (this.#miss) {
      const { title, square: taught } = this.#miss;
      return { title, text: lesson(variant, taught).text, tone: "bad", actions: { Next: () => this.#ask() } };
    }
    if (asked >= ROUND) {
      return {
        title: `${right} of ${ROUND} right`,
        tone: "good",
        actions: { "Another round": () => this.#startRound({}) },
      };
    }
    const find = `Find square ${variant.squares[square - 1].name}`;
    const title = tree ? `Play ${tree.line.nodes[0].text}` : task === "find" ? find : "Name the marked square";
    return {
      title,
      text: `${this.#praise} Question ${asked + 1} of ${ROUND}.`.trim(),
      tone: this.#praise ? "good" : "hint",
    };
  }
}
