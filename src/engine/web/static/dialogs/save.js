// Gives the position as FEN, and the game or its whole file as PDN.
import { byId, counted, valuesOf } from "../dom.js";
import { ask } from "../server/api.js";
import { Dialog } from "./dialog.js";

const SHOWN_CHARACTERS = 200_000;

export class SaveDialog extends Dialog {
  constructor() {
    super("save");
    for (const field of [byId("fen-out", HTMLInputElement), byId("pdn-out", HTMLTextAreaElement)]) {
      field.onfocus = () => field.select();
    }
  }

  /** @param {string} fen @param {Game} game */
  async ask(fen, game) {
    this.form.reset();
    byId("fen-out", HTMLInputElement).value = fen;
    byId("save-all").textContent = `All ${counted(game.work.games, "game")}`;
    byId("save-scope").hidden = game.work.games < 2;
    this.form.onchange = () => this.#write(game).catch((error) => this.explain(error));
    await this.#write(game);
    this.show(() => {});
  }

  /** @param {Game} game */
  async #write({ id, work }) {
    const whole = valuesOf(this.form).scope === "all";
    /** @type {{ pdn: string }} */
    const { pdn } = await ask("save", { id, whole });
    const [link, isLong] = [byId("download", HTMLAnchorElement), pdn.length > SHOWN_CHARACTERS];
    byId("pdn-out", HTMLTextAreaElement).value = isLong ? "It is too long to show here. Download it." : pdn;
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([pdn], { type: "text/plain;charset=utf-8" }));
    link.download = `${(whole && work.name.replace(/\.\w{1,4}$/, "")) || "crownhead"}.pdn`;
  }
}
