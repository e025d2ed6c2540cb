// Turns clicks, drags and keys into a move. The server says what each square would mean, or why it cannot be picked.
import { squareOf } from "./view.js";

/** @import { BoardView, Marks } from "./view.js" */

const DRAG_PIXELS = 5;
const DOUBLE_TAP_MILLISECONDS = 350;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Entry} */
const NOTHING = { route: [], victims: [], choices: [] };
/** @type {Notice} */
const FORK = {
  title: "Choose the way on",
  text: "More than one capture starts like this. Pick the next landing square.",
  tone: "hint",
};
/** @type {Notice} */
const SHARED_END = {
  title: "Which way?",
  text: "More than one capture ends there. Pick the landing squares one by one.",
  tone: "hint",
};

/**
 * @typedef {Route & { choices: Choice[] }} Entry a move so far
 * @typedef {{ square: number, x: number, y: number, waits: boolean, dragged?: boolean, wasSelected?: boolean }} Press
 * @typedef {object} Handlers
 * @property {(route: number[]) => Promise<{ choices: Choice[], refusal: string }>} choices
 * @property {(move: Move, hopsDone: number) => void} move
 * @property {(notice: Notice | null) => void} explain
 * @property {(error: unknown) => void} fail
 */

export class MoveInput {
  #view;
  #handlers;
  /** @type {Position | null} in which a move may be entered */
  #position = null;
  /** @type {Marks} */
  #marks = {};
  #entry = NOTHING;
  /** @type {Press | null} */
  #press = null;
  #tap = { square: 0, time: 0 }; // the last press
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {BoardView} view @param {Handlers} handlers */
  constructor(view, handlers) {
    this.#view = view;
    this.#handlers = handlers;
    view.root.addEventListener("pointerdown", (event) => this.#pressed(event));
    window.addEventListener("pointermove", (event) => this.#moved(event));
    window.addEventListener("pointerup", (event) => this.#released(event));
    window.addEventListener("pointercancel", (event) => this.#released(event));
    view.root.addEventListener("keydown", (event) => this.#keyed(event));
    // Enter, Space and screen readers click with no pointer.
    view.root.addEventListener(
      "click",
      ({ detail, target }) => detail || this.#inOrder(() => this.#pick(squareOf(target))),
    );
  }

  /** A move that is partly entered stays while the position does.
   * @param {Position | null} position @param {Marks} marks that are not the input's own */
  offer(position, marks) {
    const isNew = position?.fen !== this.#position?.fen;
    [this.#position, this.#marks] = [position, marks];
    if (isNew) this.#entry = NOTHING;
    this.#mark();
  }

  focus() {
    this.#focus(this.#held ?? this.#position?.movable[0] ?? 1);
  }

  get #held() {
    return this.#entry.route.at(-1);
  }

  /** @param {number} square */
  #focus(square) {
    for (const [each, button] of this.#view.squares) button.tabIndex = each === square ? 0 : -1;
    this.#view.squares.get(square)?.focus();
  }

  /** A quick hand must not overtake the server's answer to its last pick. @param {() => unknown} step */
  #inOrder(step) {
    this.#queue = this.#queue.then(step).catch(this.#handlers.fail);
  }

  #mark() {
    const { route, choices } = this.#entry;
    const movable = this.#position?.movable;
    /** @param {boolean} hop */
    const squares = (hop) => choices.filter((choice) => choice.hop === hop).map((choice) => choice.square);
    this.#view.mark({
      ...this.#marks,
      movable,
      forced: this.#position?.forced && !choices.length ? movable : [],
      selected: route.slice(-1),
      passed: route.slice(0, -1),
      hop: squares(true),
      end: squares(false),
    });
  }

  /** @param {Entry} entry */
  #show(entry) {
    this.#entry = entry;
    this.#view.preview(entry);
    this.#mark();
    this.#handlers.explain(entry.route.length > 1 ? FORK : null);
  }

  /** Tells the rule if the route is refused. @param {number[]} route @param {(choices: Choice[]) => void} [onAnswer] */
  async #ask(route, onAnswer) {
    const fen = this.#position?.fen;
    const { choices, refusal } = await this.#handlers.choices(route);
    if (fen !== this.#position?.fen) return;
    onAnswer?.(choices);
    const title = route.length > 1 ? "It cannot go there" : "That piece cannot move";
    if (refusal) this.#handlers.explain({ title, text: `${refusal}.`, tone: "warning" });
  }

  /** @param {Route} chain */
  #enter({ route, victims }) {
    return this.#ask(route, (choices) => this.#show({ route, victims, choices }));
  }

  /** @param {number} square */
  async #pick(square, dropped = false) {
    if (!this.#position) return;
    const { route, choices } = this.#entry;
    const choice = choices.find((each) => each.square === square);
    const letter = this.#position.pieces[square - 1] ?? ".";
    const isAway = square && !route.includes(square);
    if (choice?.route && choice.victims) {
      const chain = { route: choice.route, victims: choice.victims };
      if (!choice.move) return this.#enter(chain);
      const hopsDone = dropped ? chain.route.indexOf(square, route.length) : route.length - 1;
      this.#view.preview({ route: chain.route.slice(0, hopsDone + 1), victims: chain.victims.slice(0, hopsDone) });
      this.offer(null, {});
      this.#handlers.move({ ...chain, move: choice.move }, hopsDone);
    } else if (choice || dropped) {
      this.#view.preview(this.#entry);
      if (choice) this.#handlers.explain(SHARED_END);
      else if (isAway) await this.#ask([...route, square]);
    } else if (letter.toLowerCase() === this.#position.turn[0] && square !== this.#held) {
      await this.#enter({ route: [square], victims: [] });
    } else {
      this.#show(NOTHING);
      if (isAway && (route.length || letter !== ".")) await this.#ask([...route, square]);
    }
  }

  /** @param {PointerEvent} event */
  #pressed(event) {
    if (event.button || !event.isPrimary) return;
    event.preventDefault(); // Focus stays off the board, where the arrow keys step through the game.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const [square, isTouch] = [squareOf(event.target), event.pointerType === "touch"];
    const isSecondTap =
      isTouch && square === this.#tap.square && event.timeStamp - this.#tap.time < DOUBLE_TAP_MILLISECONDS;
    // A finger on any other square may be starting to scroll, so it counts only once it lifts.
    const waits = isTouch && square !== this.#held && !this.#position?.movable.includes(square);
    /** @type {Press} */
    const press = { square, x: event.clientX, y: event.clientY, waits };
    this.#tap = { square, time: event.timeStamp };
    this.#press = isSecondTap ? null : press;
    if (isSecondTap || waits) return;
    this.#inOrder(() => {
      press.wasSelected = square === this.#held;
      return press.wasSelected || this.#pick(square);
    });
  }

  /** @param {PointerEvent} event */
  #moved(event) {
    const press = this.#press;
    if (!press) return;
    press.dragged ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
    if (press.dragged && press.square === this.#held) this.#view.drag(this.#entry.route[0], event);
  }

  /** @param {PointerEvent} event */
  #released(event) {
    const press = this.#press;
    if (!press) return;
    this.#press = null;
    const square = event.type === "pointerup" ? squareOf(document.elementFromPoint(event.clientX, event.clientY)) : 0;
    this.#inOrder(() => {
      if (press.waits) return square && square === press.square && this.#pick(square);
      if (press.square !== this.#held) return null;
      return press.dragged ? this.#pick(square, true) : press.wasSelected && this.#show(NOTHING);
    });
  }

  /** @param {KeyboardEvent} event */
  #keyed(event) {
    const focused = squareOf(event.target);
    if (event.key === "Escape") return this.#held ? this.#show(NOTHING) : this.#view.squares.get(focused)?.blur();
    if (!ARROWS[event.key] || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    const [right, down] = ARROWS[event.key];
    const from = this.#view.cell(focused);
    /** Up and down keep to a pair of columns, so on a chequered board they zigzag and undo each other.
     * @param {number} square */
    const cost = (square) => {
      const { x, y } = this.#view.cell(square);
      const ahead = (x - from.x) * right + (y - from.y) * down;
      const inLane = down ? x >> 1 === from.x >> 1 : y === from.y;
      return ahead > 0 && inLane ? 2 * ahead + Math.abs(x - from.x) : Infinity;
    };
    const nearest = [...this.#view.squares.keys()].reduce((best, each) => (cost(each) < cost(best) ? each : best));
    if (cost(nearest) < Infinity) this.#focus(nearest);
  }
}
