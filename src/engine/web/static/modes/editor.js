// Sets up a position, piece by piece.
import { byId, fill, valuesOf, variantOptions } from "../dom.js";
import { remember, tab } from "../memory.js";
import { ask, isRefusal, messageOf } from "../server/api.js";
import { Mode } from "./mode.js";

/** @import { Desk } from "../desk.js" */
/** @import { View } from "./mode.js" */

/** @typedef {NonNullable<typeof tab.editor>} Draft */

export class Editor extends Mode {
  #form = byId("editor", HTMLFormElement);

  /** @param {Desk} desk */
  constructor(desk) {
    super("editor", desk);
    const variants = byId("edit-variant", HTMLSelectElement);
    variants.append(...variantOptions(desk.setup.variants));
    variants.onchange = () => this.#change(this.#start(desk.variant(variants.value)));
    byId("edit-turn").onchange = () =>
      this.#change({ turn: valuesOf(this.#form).turn === "black" ? "black" : "white" });
  }

  /** @param {Draft} draft */
  begin(draft) {
    remember({ editor: draft });
    return this.desk.turnTo(this);
  }

  /** @override @returns {View | null} */
  view() {
    if (!tab.editor) return null;
    const { pieces, flipped, turn, from } = tab.editor;
    const variant = this.desk.variant(tab.editor.variant);
    fill(this.#form, { variant: variant.name, turn });
    return {
      scene: { variant, flipped, pieces, onSquare: (square) => this.#place(pieces, square) },
      notice: { title: "Set up a position", text: "Pick a piece, then its squares. Pick a square again to empty it." },
      commands: {
        "edit-clear": () => this.#change({ pieces: ".".repeat(pieces.length) }),
        "edit-start": () => this.#change(this.#start(variant)),
        "edit-flip": () => this.#change({ flipped: !flipped }),
        "edit-cancel": () => this.desk.turnTo(this.desk.modeNamed(from)),
        "edit-done": () => this.#finish(variant, pieces, turn, flipped),
      },
    };
  }

  /** @param {Variant} variant */
  #start({ name, start, first }) {
    return { variant: name, pieces: start, turn: first, flipped: first === "black" };
  }

  /** @param {Partial<Draft>} changes */
  #change(changes) {
    if (tab.editor) remember({ editor: { ...tab.editor, ...changes } });
    this.say(null);
  }

  /** @param {string} pieces @param {number} square */
  #place(pieces, square) {
    const { piece } = valuesOf(this.#form);
    this.#change({ pieces: [...pieces].with(square - 1, pieces[square - 1] === piece ? "." : piece).join("") });
  }

  /** @param {Variant} variant @param {string} pieces @param {Side} turn @param {boolean} flipped */
  async #finish({ name, squares }, pieces, turn, flipped) {
    /** @param {string} side */
    const listed = (side) =>
      [...pieces].flatMap((letter, at) =>
        letter.toUpperCase() === side ? [(letter === side ? "K" : "") + squares[at].name] : [],
      );
    const fen = `${turn[0].toUpperCase()}:W${listed("W")}:B${listed("B")}`;
    try {
      await this.desk.analyse(await ask("new", { variant: name, fen }), { flipped });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const text = `${messageOf(error).replace(/^bad FEN .*?'(\.\.\.)?: /, "")}.`;
      this.say({ title: "That position cannot be played", text, tone: "bad" });
    }
  }
}
