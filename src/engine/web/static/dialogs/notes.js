// Asks for a comment and a mark, and for a game's players, event, date and result.
import { byId, fill, valuesOf, variantOptions } from "../dom.js";
import { remember, tab } from "../memory.js";
import { numbered } from "../panels/moves.js";
import { addOptions, Dialog } from "./dialog.js";

export class NotesDialog extends Dialog {
  constructor() {
    super("notes");
    this.form.querySelector("[data-close]")?.addEventListener("click", () => remember({ draft: undefined }));
    addOptions(
      "notes-marks",
      "mark",
      ["", "!", "!!", "!?", "?!", "?", "??"].map((mark) => [mark, mark || "None"]),
    );
  }

  /**
   * It closes without waiting for the server, and comes back if that refuses. Only Cancel drops what was typed.
   * @param {TreeNode | TreeLine} holder
   * @param {string} about names the move, so that an unfinished comment returns to it alone
   * @param {(notes: { comment: string, mark?: string }) => Promise<unknown>} onKeep
   */
  ask(holder, about, onKeep) {
    const node = "move" in holder ? holder : null;
    byId("notes-title").textContent = `Comment on ${node ? numbered(node) : "the game"}`;
    byId("notes-marks").hidden = !node;
    this.form.reset();
    fill(this.form, {
      comment: tab.draft?.about === about ? tab.draft.comment : holder.comment,
      mark: node?.mark ?? "",
    });
    this.form.oninput = () => remember({ draft: { about, comment: valuesOf(this.form).comment } });
    this.show(() => {
      remember({ draft: undefined });
      const { comment, mark } = valuesOf(this.form);
      onKeep(node && mark !== undefined ? { comment, mark } : { comment }).catch((error) => this.explain(error));
    });
  }
}

/** @typedef {Record<string, string>} Details */

export class DetailsDialog extends Dialog {
  /** @param {Variant[]} variants */
  constructor(variants) {
    super("details");
    byId("details-variant").append(...variantOptions(variants));
    const results = { white: "White won", draw: "Draw", black: "Black won", "*": "Not known" };
    addOptions("details-results", "result", Object.entries(results));
  }

  /** @param {string} variant @param {(details: Details) => unknown} onDone gets the `variant` too */
  askNew(variant, onDone) {
    const now = new Date();
    const date = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => String(part).padStart(2, "0"));
    this.#fill("Enter a game", { variant, white: "", black: "", event: "", date: date.join("."), result: "*" });
    this.show(() => onDone(valuesOf(this.form)));
  }

  /** @param {Game} game @param {(details: Details) => Promise<unknown>} onDone gets only what was changed */
  askChanges({ players, tags, result }, onDone) {
    /** @type {Details} */
    const before = { ...players, event: tags.Event ?? "", date: tags.Date ?? "", result };
    this.#fill("Players and result", before);
    this.show(() => {
      const changed = Object.entries(valuesOf(this.form)).filter(
        ([name, value]) => name in before && value !== before[name],
      );
      onDone(Object.fromEntries(changed)).catch((error) => this.explain(error));
    });
  }

  /** @param {string} title @param {Details} values */
  #fill(title, values) {
    byId("details-title").textContent = title;
    byId("details-new").hidden = !values.variant;
    fill(this.form, values);
  }
}
