// Asks for the variant, the level and the side of a game against the engine.
import { byId, capitalised, fill, valuesOf } from "../dom.js";
import { addOptions, Dialog } from "./dialog.js";

/** @typedef {{ variant: string, level: string, side: string }} Choices */

const SIDES = { turns: "Take turns to start", white: "White", black: "Black" };

export class NewGameDialog extends Dialog {
  #levels;

  /** @param {Setup} setup */
  constructor({ variants, levels }) {
    super("new");
    this.#levels = levels;
    addOptions(
      "new-variants",
      "variant",
      variants.map(({ name, title }) => [name, title]),
    );
    addOptions(
      "new-levels",
      "level",
      levels.map(({ name }) => [name, capitalised(name)]),
    );
    addOptions("new-sides", "side", Object.entries(SIDES));
    this.form.onchange = () => this.#describeLevel();
  }

  /** A game from a given position cannot change its variant.
   * @param {Choices} defaults @param {boolean} isFromPosition @param {(choices: Choices) => unknown} onStart */
  ask(defaults, isFromPosition, onStart) {
    fill(this.form, defaults);
    byId("new-variants").hidden = isFromPosition;
    byId("new-title").textContent = isFromPosition ? "Play from this position" : "New game";
    this.#describeLevel();
    this.show(() => onStart({ ...defaults, ...valuesOf(this.form) }));
  }

  #describeLevel() {
    const { level } = valuesOf(this.form);
    byId("level-description").textContent = this.#levels.find(({ name }) => name === level)?.description ?? "";
  }
}
