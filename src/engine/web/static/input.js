// Turns clicks, drags and keys into a move. The server says what each square would mean.

const DRAG_PIXELS = 5;
const DOUBLE_TAP_MILLISECONDS = 350;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NOTHING = { route: [], victims: [], choices: [] };

const squareOf = (node) => Number(node?.closest(".square")?.dataset.square) || null;

export class MoveInput {
  #view;
  #handlers;
  #turn = { movable: [], forced: false, last: [] };
  #entry = NOTHING; // the route so far
  #press = null;
  #tap = {}; // the last press
  #queue = Promise.resolve();

  /** `handlers`: choices(route), move(choice, hopsDone), explain(what), unreachable(route), fail(error). */
  constructor(view, handlers) {
    [this.#view, this.#handlers] = [view, handlers];
    view.root.addEventListener("pointerdown", (event) => this.#pressed(event));
    window.addEventListener("pointermove", (event) => this.#moved(event));
    window.addEventListener("pointerup", (event) => this.#released(event));
    window.addEventListener("pointercancel", (event) => this.#released(event));
    view.root.addEventListener("keydown", (event) => this.#keyed(event));
    // Enter, Space and screen readers click with no pointer.
    view.root.addEventListener("click", (event) => event.detail || this.#inOrder(() => this.#pick(squareOf(event.target))));
  }

  /** Starts a turn in which the pieces on `movable` may be picked up. */
  offer({ movable = [], forced = false, last = [] }) {
    this.#turn = { movable, forced, last };
    this.#entry = NOTHING;
    this.#mark();
  }

  focus() {
    this.#focus(this.#entry.route.at(-1) ?? this.#turn.movable[0] ?? 1);
  }

  #focus(square) {
    for (const [each, button] of this.#view.squares) button.tabIndex = each === square ? 0 : -1;
    this.#view.squares.get(square).focus();
  }

  /** A quick hand must not overtake the server's answer to its last pick. */
  #inOrder(step) {
    this.#queue = this.#queue.then(step).catch(this.#handlers.fail);
  }

  #mark() {
    const { route, choices } = this.#entry;
    const { movable, forced, last } = this.#turn;
    const squares = (hop) => choices.filter((choice) => choice.hop === hop).map((choice) => choice.square);
    this.#view.mark({
      last,
      movable,
      forced: forced && !route.length ? movable : [],
      selected: route.slice(-1),
      passed: route.slice(0, -1),
      hop: squares(true),
      end: squares(false),
    });
  }

  #show(entry) {
    const wasInChain = this.#entry.route.length > 1;
    this.#entry = entry;
    this.#view.preview(entry);
    this.#mark();
    if (entry.route.length > 1) this.#handlers.explain("fork");
    else if (wasInChain) this.#handlers.explain(null);
  }

  async #enter(route, victims) {
    const turn = this.#turn;
    const choices = await this.#handlers.choices(route);
    if (turn === this.#turn) this.#show({ route, victims, choices });
  }

  async #pick(square, dropped = false) {
    const { route, choices } = this.#entry;
    const choice = choices.find((each) => each.square === square);
    if (choice?.move) {
      const hopsDone = dropped ? choice.route.indexOf(square, route.length) : route.length - 1;
      this.#view.preview({ route: choice.route.slice(0, hopsDone + 1), victims: choice.victims.slice(0, hopsDone) });
      this.offer({});
      this.#handlers.move(choice, hopsDone);
    } else if (choice?.hop) {
      await this.#enter(choice.route, choice.victims);
    } else if (choice || dropped) {
      this.#view.preview(this.#entry);
      if (choice) this.#handlers.explain("shared end");
      else if (square && !route.includes(square)) this.#handlers.unreachable([...route, square]);
    } else if (this.#turn.movable.includes(square) && square !== route.at(-1)) {
      await this.#enter([square], []);
    } else if (this.#turn.movable.length) {
      this.#show(NOTHING);
      if (!square || route.includes(square)) return;
      if (route.length) this.#handlers.unreachable([...route, square]);
      else if (this.#turn.forced) this.#handlers.explain("forced");
    }
  }

  #pressed(event) {
    if (event.button || !event.isPrimary) return;
    event.preventDefault(); // Focus stays off the board, where the arrow keys step through the game.
    document.activeElement?.blur();
    const press = (this.#press = { square: squareOf(event.target), x: event.clientX, y: event.clientY });
    const isTouch = event.pointerType === "touch";
    const isSecondTap = isTouch && press.square === this.#tap.square && event.timeStamp - this.#tap.time < DOUBLE_TAP_MILLISECONDS;
    this.#tap = { square: press.square, time: event.timeStamp };
    // A finger on any other square may be starting to scroll, so it counts only once it lifts.
    press.waits = isTouch && !event.target.closest(".movable, .selected");
    if (isSecondTap) this.#press = null;
    if (isSecondTap || press.waits) return;
    this.#inOrder(() => {
      press.wasSelected = press.square === this.#entry.route.at(-1);
      return press.wasSelected || this.#pick(press.square);
    });
  }

  #moved(event) {
    const press = this.#press;
    if (!press) return;
    press.dragged ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
    if (press.dragged && press.square === this.#entry.route.at(-1)) this.#view.drag(this.#entry.route[0], event);
  }

  #released(event) {
    const press = this.#press;
    if (!press) return;
    this.#press = null;
    const square = event.type === "pointerup" ? squareOf(document.elementFromPoint(event.clientX, event.clientY)) : null;
    this.#inOrder(() => {
      if (press.waits) return square && square === press.square && this.#pick(square);
      if (press.square !== this.#entry.route.at(-1)) return null;
      return press.dragged ? this.#pick(square, true) : press.wasSelected && this.#show(NOTHING);
    });
  }

  #keyed(event) {
    if (event.key === "Escape") return this.#entry.route.length ? this.#show(NOTHING) : event.target.blur();
    if (!ARROWS[event.key] || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    const [right, down] = ARROWS[event.key];
    const from = this.#view.cell(squareOf(event.target));
    // Up and down keep to a pair of columns, so on a chequered board they zigzag and undo each other.
    const cost = (square) => {
      const { x, y } = this.#view.cell(square);
      const ahead = (x - from.x) * right + (y - from.y) * down;
      const inLane = down ? x >> 1 === from.x >> 1 : y === from.y;
      return ahead > 0 && inLane ? 2 * ahead + Math.abs(x - from.x) : Infinity;
    };
    const nearest = [...this.#view.squares.keys()].reduce((best, square) => (cost(square) < cost(best) ? square : best));
    if (cost(nearest) < Infinity) this.#focus(nearest);
  }
}
