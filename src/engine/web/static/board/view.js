// Draws a position, its marks and arrows, and animates moves. It knows where squares are, and no rules.
import { element, svg } from "../dom.js";

/** @type {Record<string, string>} */
const PIECE_NAMES = { w: "white man", b: "black man", W: "white king", B: "black king", ".": "empty" };
const MARKS = ["last", "movable", "forced", "selected", "passed", "hop", "end", "asked", "missed", "pattern"];
const HOP_MILLISECONDS = 210;
const CHAIN_MILLISECONDS = 1500;
export const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

/** @typedef {Record<string, number[] | undefined>} Marks squares, by the name of their mark */

/** @template {HTMLElement} T @param {T} node @param {{ x: number, y: number }} cell */
function place(node, { x, y }) {
  node.style.setProperty("--x", String(x));
  node.style.setProperty("--y", String(y));
  return node;
}

/** 0 if the node is no square. @param {EventTarget | null} node */
export const squareOf = (node) => (node instanceof HTMLElement && Number(node.dataset.square)) || 0;

export class BoardView {
  /** @type {Map<number, HTMLButtonElement>} */
  squares = new Map();
  /** @type {Map<number, HTMLElement>} by the square that each was drawn on */
  #pieces = new Map();
  /** @type {Pick<Variant, "size" | "squares">} */
  #variant = { size: 0, squares: [] };
  #flipped = false;
  #arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });
  /** @type {Animation | null} */
  #animation = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {Variant} variant @param {boolean} flipped */
  setUp(variant, flipped) {
    if (variant === this.#variant && flipped === this.#flipped) return;
    [this.#variant, this.#flipped] = [variant, flipped];
    const hadFocus = this.root.contains(document.activeElement);
    this.root.style.setProperty("--size", String(variant.size));
    this.root.classList.toggle("plain", variant.squares.length === variant.size ** 2);
    this.squares = new Map(
      variant.squares.map(({ name }, index) => {
        const button = element("button", { className: "square", tabIndex: index ? -1 : 0 });
        Object.assign(button.dataset, { square: index + 1, name });
        return [index + 1, place(button, this.cell(index + 1))];
      }),
    );
    this.#arrows.setAttribute("viewBox", `0 0 ${variant.size} ${variant.size}`);
    this.root.replaceChildren(...this.squares.values(), this.#arrows);
    if (hadFocus) this.squares.get(1)?.focus();
  }

  /** The column and row on the screen. @param {number} square */
  cell(square) {
    const { file, rank } = this.#variant.squares[square - 1];
    const last = this.#variant.size - 1;
    return this.#flipped ? { x: last - file, y: rank } : { x: file, y: last - rank };
  }

  /** Any animation ends. @param {string} pieces */
  draw(pieces) {
    this.#animation?.cancel();
    this.#animation = null;
    for (const piece of this.#pieces.values()) piece.remove();
    this.#pieces.clear();
    for (const [square, button] of this.squares) {
      const letter = pieces[square - 1];
      button.ariaLabel = `${button.dataset.name}, ${PIECE_NAMES[letter]}`;
      if (letter === ".") continue;
      const piece = place(element("div", { className: "piece" }), this.cell(square));
      piece.dataset.piece = letter;
      this.#pieces.set(square, this.root.appendChild(piece));
    }
  }

  /** Marks that are left out are cleared. @param {Marks} marks */
  mark(marks) {
    for (const [square, button] of this.squares) {
      for (const name of MARKS) button.classList.toggle(name, marks[name]?.includes(square) ?? false);
    }
  }

  /** Shows a chain that is partly entered: the piece at the end of `route`, and its victims so far. @param {Route} chain */
  preview({ route, victims }) {
    for (const [square, piece] of this.#pieces) {
      place(piece, this.cell(square === route[0] ? route[route.length - 1] : square));
      piece.classList.toggle("taken", victims.includes(square));
      piece.classList.remove("dragged");
    }
  }

  /** Holds the piece that started on `square` under the pointer. @param {number} square @param {PointerEvent} event */
  drag(square, { clientX, clientY }) {
    const piece = this.#pieces.get(square);
    if (!piece) return;
    const box = this.root.getBoundingClientRect();
    /** @param {number} share */
    const within = (share) => Math.min(Math.max(share, 0), 1) * this.#variant.size - 0.5;
    place(piece, { x: within((clientX - box.left) / box.width), y: within((clientY - box.top) / box.height) });
    piece.classList.add("dragged");
  }

  /** Slides a piece along its route, but for the hops already seen. A `draw` cuts it short.
   * @param {Route} move @param {number} hopsDone */
  async animate({ route, victims }, hopsDone) {
    const piece = this.#pieces.get(route[0]);
    if (!piece) return;
    const duration = Math.min(HOP_MILLISECONDS, CHAIN_MILLISECONDS / route.length);
    /** @param {number} square */
    const offset = (square) => `${this.cell(square).x * 100}% ${this.cell(square).y * 100}%`;
    piece.classList.add("moving");
    for (let hop = hopsDone; hop < route.length - 1; hop++) {
      this.preview({ route: route.slice(0, hop + 2), victims: victims.slice(0, hop) });
      const frames = {
        translate: [offset(route[hop]), offset(route[hop + 1])],
        scale: [1, victims.length ? 1.18 : 1, 1],
      };
      const animation = piece.animate(frames, { duration, easing: "ease-in-out" });
      this.#animation = animation;
      // A timer, since a hidden tab may hold its animations back.
      await new Promise((resolve) => setTimeout(resolve, duration));
      if (animation !== this.#animation) return;
    }
  }

  /** @param {Arrow[]} arrows */
  drawArrows(arrows) {
    const drawn = arrows.map(({ route, tone }) => {
      const points = route.map((square) => this.cell(square)).map(({ x, y }) => [x + 0.5, y + 0.5]);
      const [[fromX, fromY], [x, y]] = points.slice(-2);
      const angle = Math.atan2(y - fromY, x - fromX);
      const shaft = [...points.slice(0, -1), [x - 0.36 * Math.cos(angle), y - 0.36 * Math.sin(angle)]];
      const transform = `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`;
      const head = svg("polygon", { points: ".04,0 -.38,.25 -.38,-.25", transform });
      return svg("g", { class: tone ?? "" }, svg("polyline", { points: shaft.join(" ") }), head);
    });
    this.#arrows.replaceChildren(...drawn);
  }
}
