// The move list: the main line in rows, and under a move its comment and its variations.
import { byId, element } from "../dom.js";

/** @import { Place, Tree } from "../tree.js" */

const COMMAND = /\[%[^[\]]*\]/g; // Programs give every move a score or a clock, which would bury the list.
/** @type {Record<number, string>} */
// biome-ignore format: a table
const SIGNS = {
  1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "",
  10: " =", 13: " ∞", 14: " ⩲", 15: " ⩱", 16: " ±", 17: " ∓", 18: " +−", 19: " −+",
};

/** @param {string} comment @param {"p" | "span"} tag */
function remark(comment, tag) {
  const text = comment.replace(COMMAND, "").trim();
  return text ? [element(tag, { className: "remark" }, text)] : [];
}

/** @param {TreeNode} node */
export const numbered = ({ number, isSecond, text }) => `${number}${isSecond ? "…" : "."} ${text}`;

export class MoveList {
  #list = byId("moves");
  /** @type {Map<Place, HTMLButtonElement>} */
  #buttons = new Map();
  /** @type {Tree | null} */
  #tree = null;
  /** @type {Place | null} */
  #current = null;
  #onPick;

  /** @param {(place: Place) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
  }

  /** @param {Tree} tree @param {Place} current @param {Verdict[] | null} review */
  show(tree, current, review) {
    if (tree === this.#tree && current === this.#current) return;
    const hadFocus = this.#list.contains(document.activeElement);
    const last = this.#current && this.#buttons.get(this.#current);
    if (last) Object.assign(last, { tabIndex: -1 }).removeAttribute("aria-current");
    if (tree !== this.#tree) this.#fill(tree, review);
    [this.#tree, this.#current] = [tree, current];
    const shown = this.#buttons.get(current);
    if (shown) Object.assign(shown, { ariaCurrent: "step", tabIndex: 0 });
    this.#list.scrollTop = shown ? shown.offsetTop - (this.#list.clientHeight - shown.offsetHeight) / 2 : 0;
    if (hadFocus) shown?.focus({ preventScroll: true });
  }

  /** @param {Tree} tree @param {Verdict[] | null} review */
  #fill(tree, review) {
    this.#buttons.clear();
    const rows = remark(tree.line.comment, "p").map((text) => element("li", {}, text));
    let isInterrupted = true;
    for (const [ply, place] of tree.main.entries()) {
      const { node } = place;
      if (!node) continue;
      if (!node.isSecond || isInterrupted) rows.push(element("li", {}, element("span", {}, String(node.number))));
      const setUp = remark(node.isSetUp ? "A new position follows." : "", "p");
      const notes = [...remark(node.comment, "p"), ...this.#variations(place), ...setUp];
      const button = this.#button(place, node, node.text + (node.mark || (review?.[ply].mark ?? "")));
      button.classList.toggle("second", node.isSecond);
      rows.at(-1)?.append(button, ...notes);
      isInterrupted = notes.length > 0;
    }
    this.#list.replaceChildren(...rows);
  }

  /** @param {Place} place @param {TreeNode} node @param {string} label */
  #button(place, node, label) {
    const text = label + node.nags.map((nag) => SIGNS[nag] ?? ` $${nag}`).join("");
    const button = element("button", { onclick: () => this.#onPick(place), title: node.text, tabIndex: -1 }, text);
    this.#buttons.set(place, button);
    return button;
  }

  /** @param {Place} host @returns {HTMLElement[]} */
  #variations(host) {
    return host.variations.map(({ line, places }) => {
      const parts = remark(line.comment, "span");
      let isInterrupted = true;
      for (const place of places) {
        const { node } = place;
        if (!node) continue;
        const notes = [...remark(node.comment, "span"), ...this.#variations(place)];
        const label = node.isSecond && !isInterrupted ? node.text : numbered(node);
        parts.push(this.#button(place, node, label + node.mark), ...notes);
        isInterrupted = notes.length > 0;
      }
      return element("div", { className: "variation" }, ...parts, ...remark(line.afterword, "span"));
    });
  }
}
