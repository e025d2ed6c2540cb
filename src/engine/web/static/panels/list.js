// A list of games that the server searches, and gives a page at a time.
import { capitalised, element } from "../dom.js";
import { isAbort, Lane, messageOf } from "../server/api.js";

/**
 * @template {Row} R
 * @typedef {object} Source
 * @property {(search: string, offset: number | null, signal: AbortSignal) => Promise<Page<R>>} load
 * @property {(row: R) => void} pick
 * @property {(row: R) => HTMLElement} [extra] a control at the end of the row
 * @property {() => string | undefined} [current] the id of the game on show
 */

/** @template {Row} R */
export class GameList {
  #lane = new Lane();
  #search;
  #rows = element("ol");
  #range = element("span");
  #earlier = element("button", { type: "button", ariaLabel: "Previous page" }, "‹");
  #later = element("button", { type: "button", ariaLabel: "Next page" }, "›");
  #source;

  /** @param {HTMLElement} root with a search box, if it is to have one @param {Source<R>} source */
  constructor(root, source) {
    this.#source = source;
    this.#search = root.querySelector("input");
    this.#search?.addEventListener("input", () => this.load(0));
    root.append(this.#rows, element("div", { className: "pager" }, this.#earlier, this.#range, this.#later));
  }

  clearSearch() {
    if (this.#search) this.#search.value = "";
  }

  /** @param {number | null} offset null for the page of the game on show */
  async load(offset = null) {
    try {
      this.#show(await this.#source.load(this.#search?.value ?? "", offset, this.#lane.restart()));
    } catch (error) {
      if (!isAbort(error)) this.#range.textContent = capitalised(messageOf(error));
    }
  }

  /** @param {Page<R>} page */
  #show({ total, offset, size, rows }) {
    const hadFocus = this.#rows.contains(document.activeElement);
    const [first, last, all] = [offset + 1, offset + rows.length, total].map((count) => count.toLocaleString("en"));
    this.#rows.replaceChildren(...rows.map((row) => this.#row(row)));
    const nothing = this.#search?.value ? "Nothing has all those words." : "";
    this.#range.textContent = total > size ? `${first} to ${last} of ${all}` : total ? "" : nothing;
    Object.assign(this.#earlier, { hidden: total <= size, disabled: !offset, onclick: () => this.load(offset - size) });
    const isLast = offset + size >= total;
    Object.assign(this.#later, { hidden: total <= size, disabled: isLast, onclick: () => this.load(offset + size) });
    const current = this.#rows.querySelector("button[aria-current]");
    if (current instanceof HTMLElement) {
      const { offsetTop: top, offsetHeight: height } = current;
      this.#rows.scrollTop = Math.min(Math.max(this.#rows.scrollTop, top + height - this.#rows.clientHeight), top);
      if (hadFocus) current.focus({ preventScroll: true });
    } else {
      this.#rows.scrollTop = 0;
    }
  }

  /** @param {R} row */
  #row(row) {
    const { pick, extra, current } = this.#source;
    const title = element("b", { className: row.isSolved ? "solved" : "" }, row.title);
    const button = element(
      "button",
      { type: "button", onclick: () => pick(row) },
      title,
      element("small", {}, row.details),
    );
    if (row.id && row.id === current?.()) button.ariaCurrent = "true";
    return element("li", {}, button, ...(extra ? [extra(row)] : []));
  }
}
