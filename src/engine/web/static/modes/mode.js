// A mode is one thing that a person does at the board. It says what to show, and the desk draws that.
import { capitalised } from "../dom.js";
import { ask, Lane } from "../server/api.js";
import { Tree } from "../tree.js";

/** @import { Scene } from "../board/stage.js" */
/** @import { Desk } from "../desk.js" */
/** @import { Seat } from "../panels/notice.js" */
/** @import { Place } from "../tree.js" */

/**
 * @typedef {object} View
 * @property {Omit<Scene, "isNamed"> & { isNamed?: boolean }} scene
 * @property {Notice} notice
 * @property {Record<string, Action | false | null | undefined>} commands by the id of their button
 * @property {Record<Side, Seat>} [seats]
 * @property {{ tree: Tree, place: Place }} [shown]
 * @property {Game} [game] that Save and the sidebar are about
 * @property {string[]} [panes] of the sidebar
 * @property {boolean} [isAnalysed] whether the engine may look at it, if that is switched on
 * @property {string} [prompt] for the box in which one types
 */

/** @param {Position} position */
export const dutyIn = (position) => (position.forced ? "A capture is compulsory." : "");

/** @param {Move | null} reply @returns {Arrow[]} */
export const punishing = (reply) => (reply ? [{ route: reply.route, tone: "bad" }] : []);

/** @param {Position} position */
export const mover = (position) => capitalised(position.turn);

/** @type {Record<string, string>} */
export const VERDICTS = { "??": "a blunder", "?": "a mistake", "!": "a good move" };

/** @param {Side} human @param {string} [badge] the engine's @returns {Record<Side, Seat>} */
export function againstEngine(human, badge) {
  const [you, engine] = [{ name: "You" }, { name: "Crownhead", badge }];
  return human === "white" ? { white: you, black: engine } : { white: engine, black: you };
}

/** @param {Line} line @param {AbortSignal} [signal] */
export const treeOf = async (line, signal) => new Tree(await ask("line", line, signal));

export class Mode {
  /** What the mode is waiting for. */
  lane = new Lane();
  /** @type {Notice | null} It comes before the mode's own, until the position changes. */
  aside = null;

  /** @param {string} name @param {Desk} desk */
  constructor(name, desk) {
    this.name = name;
    this.desk = desk;
  }

  /** Null until it has something to show. @returns {View | null} */
  view() {
    return null;
  }

  /** Goes on from where the tab was: after a reload, another mode, or a failure.
   * @param {boolean} [_isFresh] whether its game has only just come @returns {Promise<void>} */
  async resume(_isFresh) {}

  /** Takes a move or an answer. A refusal is thrown. @param {string} _text @returns {Promise<void>} */
  async enter(_text) {}

  leave() {
    this.lane.restart();
    this.aside = null;
  }

  show() {
    if (this.desk.mode === this) this.desk.draw();
  }

  /** @param {Notice | null} notice */
  say(notice) {
    this.aside = notice;
    this.show();
  }
}

/** One that shows a game, and steps through it. @abstract */
export class TreeMode extends Mode {
  /** @type {{ tree: Tree, place: Place } | null} */
  shown = null;
  flipped = false;
  /** @type {AbortSignal | null} of the work for which the person waits */
  #awaited = null;

  get isWaiting() {
    return Boolean(this.#awaited && !this.#awaited.aborted);
  }

  /** Runs work for which the person waits, in place of any other. @param {(signal: AbortSignal) => Promise<unknown>} work */
  async waitFor(work) {
    const signal = this.lane.restart();
    this.#awaited = signal;
    this.show();
    try {
      await work(signal);
    } finally {
      if (this.#awaited === signal) this.#awaited = null;
      this.show();
    }
  }

  /** @param {Tree} tree @param {Place} place */
  put(tree, place = tree.end) {
    if (place.position.fen !== this.shown?.place.position.fen) this.aside = null;
    this.shown = { tree, place };
    this.show();
  }

  /** @param {Place} place */
  go(place) {
    if (this.shown) this.put(this.shown.tree, place);
  }

  /** @param {Hint} hint */
  showHint({ text, reason, route, move }) {
    const actions = { "Play it": () => this.enter(move) };
    this.say({ title: `Hint: ${text}`, text: reason, tone: "hint", actions, arrows: [{ route, tone: "good" }] });
  }

  flip() {
    this.flipped = !this.flipped;
    this.show();
  }

  /**
   * What all such modes show alike.
   * @param {{ tree: Tree, place: Place }} shown @param {boolean} canMove @param {Omit<View, "scene">} own
   * @returns {View}
   */
  treeView(shown, canMove, own) {
    const { tree, place } = shown;
    const { position, node, before, previous, next } = place;
    const variant = this.desk.variant(tree.variant);
    const scene = {
      variant,
      flipped: this.flipped,
      pieces: position.pieces,
      arrival: node && before && !node.isSetUp ? { move: node, before: before.pieces } : undefined,
      turn: canMove && position.movable.length ? { position, onMove: this.enter.bind(this) } : undefined,
    };
    const steps = {
      flip: () => this.flip(),
      first: previous && (() => this.go(tree.start)),
      back: previous && (() => this.go(previous)),
      next: next && (() => this.go(next)),
      last: place !== tree.end && (() => this.go(next ? place.endOfLine : tree.end)),
    };
    const prompt = `Type a move, such as ${variant.example}`;
    return { shown, scene, prompt, ...own, commands: { ...steps, ...own.commands } };
  }
}
