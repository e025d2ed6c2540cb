// The board as the modes use it: they describe a scene, and it draws what has changed and animates a move.
import { byId } from "../dom.js";
import { ask } from "../server/api.js";
import { MoveInput } from "./input.js";
import { BoardView, prefersStillness, squareOf } from "./view.js";

/**
 * @typedef {object} Scene
 * @property {Variant} variant
 * @property {boolean} flipped
 * @property {boolean} isNamed whether the squares show their names
 * @property {string} pieces
 * @property {{ move: Move, before: string }} [arrival] the move that led here, and the pieces before it
 * @property {{ position: Position, onMove: (move: string) => Promise<unknown> }} [turn] if a move may be entered
 * @property {(square: number) => void} [onSquare]
 * @property {import("./view.js").Marks} [marks]
 * @property {Arrow[]} [arrows]
 */

export class Stage {
  #view = new BoardView(byId("board"));
  /** @type {Scene | null} */
  #scene = null;
  /** @type {{ move: Move, hopsDone: number } | null} as the person has entered it */
  #entered = null;
  /** @type {Arrow[]} the engine's, for a scene that has none */
  #suggested = [];
  #isMoving = false;
  /** Until the pieces have come to rest. @type {Promise<void>} */
  still = Promise.resolve();

  /** @param {(notice: Notice | null) => void} explain @param {(error: unknown) => void} fail */
  constructor(explain, fail) {
    this.input = new MoveInput(this.#view, {
      choices: (route) => {
        if (this.#isMoving) this.#rest();
        return ask("choices", { variant: this.#scene?.variant.name, fen: this.#scene?.turn?.position.fen, route });
      },
      move: (move, hopsDone) => this.#enter(move, hopsDone).catch(fail),
      explain,
      fail,
    });
    this.#view.root.addEventListener(
      "click",
      ({ target }) => squareOf(target) && this.#scene?.onSquare?.(squareOf(target)),
    );
  }

  /** @param {Scene} scene */
  show(scene) {
    const [last, { variant, flipped, pieces, arrival }] = [this.#scene, scene];
    const isSameBoard = last?.variant === variant && last.flipped === flipped;
    this.#scene = scene;
    this.#view.setUp(variant, flipped);
    this.#view.root.classList.toggle("named", scene.isNamed);
    this.#view.root.classList.toggle("picking", Boolean(scene.onSquare));
    if (!isSameBoard || last.pieces !== pieces) {
      const isAStepOn = isSameBoard && arrival?.before === last.pieces && !prefersStillness.matches;
      this.#suggested = [];
      this.input.offer(null, {});
      if (isAStepOn) this.still = this.#animate(arrival.move, arrival.before);
      else this.#rest();
      this.#entered = null;
    }
    this.#offer();
    this.#drawArrows();
  }

  /** @param {Arrow[]} arrows */
  suggest(arrows) {
    this.#suggested = arrows;
    this.#drawArrows();
  }

  /** On a phone, the panels lie below it. */
  scrollIntoView() {
    this.#view.root.parentElement?.scrollIntoView({ block: "nearest" });
  }

  #offer() {
    const scene = this.#scene;
    const position = this.#entered ? null : scene?.turn?.position;
    this.input.offer(position ?? null, { last: scene?.arrival?.move.route, ...scene?.marks });
  }

  #drawArrows() {
    const arrows = this.#scene?.arrows;
    this.#view.drawArrows(this.#isMoving ? [] : arrows?.length ? arrows : this.#suggested);
  }

  #rest() {
    this.#isMoving = false;
    if (this.#scene) this.#view.draw(this.#scene.pieces);
    this.#drawArrows();
  }

  /** @param {Move} move @param {string} before */
  async #animate(move, before) {
    const pieces = this.#scene?.pieces;
    const entered = this.#entered?.move.move === move.move ? this.#entered : { move, hopsDone: 0 };
    this.#isMoving = true;
    this.#view.draw(before);
    await this.#view.animate(entered.move, entered.hopsDone);
    if (this.#isMoving && this.#scene?.pieces === pieces) this.#rest();
  }

  /** The piece goes back unless a new scene has taken the move up. @param {Move} move @param {number} hopsDone */
  async #enter(move, hopsDone) {
    const entered = { move, hopsDone };
    this.#entered = entered;
    try {
      await this.#scene?.turn?.onMove(move.move);
    } finally {
      if (this.#entered === entered) {
        this.#entered = null;
        this.#rest();
        this.#offer();
      }
    }
  }
}
