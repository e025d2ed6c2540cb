// Opens files, a folder or pasted text, and lists all the work that the server keeps.
import { byId, element, valuesOf, variantOptions } from "../dom.js";
import { GameList } from "../panels/list.js";
import { ask } from "../server/api.js";
import { Dialog } from "./dialog.js";

/** @typedef {Row & { id: string, work: string, seen: number }} Work */

/** @param {File} file @returns {Promise<{ name: string, data: string }>} */
function encoded(file) {
  return new Promise((resolve, reject) => {
    const [reader, name] = [new FileReader(), file.webkitRelativePath || file.name];
    reader.onload = () => resolve({ name, data: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${name} cannot be read`));
    reader.readAsDataURL(file);
  });
}

export class OpenDialog extends Dialog {
  #fileLimit;
  #works;

  /** @param {Setup} setup @param {(game: string) => unknown} onWork */
  constructor({ variants, fileLimit }, onWork) {
    super("open");
    this.#fileLimit = fileLimit;
    byId("open-variant").append(...variantOptions(variants));
    const sources = ["pasted", "chosen-file", "chosen-folder"].map((id) => byId(id));
    for (const source of sources) {
      source.oninput = () => {
        for (const other of sources) if (other !== source && other.id !== "pasted") Object.assign(other, { value: "" });
      };
    }
    /** @type {GameList<Work>} */
    this.#works = new GameList(byId("shelf"), {
      load: (search, offset, signal) => this.#load(search, offset, signal),
      pick: ({ id }) => this.attempt(() => onWork(id)),
      extra: (work) => this.#remover(work),
    });
  }

  /** @param {(opening: object) => unknown} onOpen */
  ask(onOpen) {
    this.#works.clearSearch();
    this.#works.load(0);
    this.show(async () => {
      await onOpen({ ...valuesOf(this.form), files: await this.#files() });
      this.form.reset();
    });
  }

  async #files() {
    const [chosen, within] = ["chosen-file", "chosen-folder"].map((id) => [
      ...(byId(id, HTMLInputElement).files ?? []),
    ]);
    const games = within.filter(({ name }) => /^[^.].*\.pdn$/i.test(name));
    if (within.length && !games.length) throw new Error("that folder holds no file named .pdn");
    const files = [...chosen, ...games.sort((a, b) => a.webkitRelativePath.localeCompare(b.webkitRelativePath))];
    if (files.reduce((total, { size }) => total + size, 0) > this.#fileLimit) {
      throw new Error(`that is larger than the limit of ${this.#fileLimit >> 20} MB`);
    }
    return Promise.all(files.map(encoded));
  }

  /** @param {string} search @param {number | null} offset @param {AbortSignal} signal */
  async #load(search, offset, signal) {
    /** @type {Page<Work>} */
    const page = await ask("works", { search, offset }, signal);
    for (const work of page.rows) {
      const seen = new Date(1000 * work.seen).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      work.details = [work.details, `last open ${seen}`].filter(Boolean).join(" · ");
    }
    byId("shelf").hidden = !page.total && !search;
    return page;
  }

  /** The row stays until the dialog closes, so that a slip can be taken back. @param {Work} row */
  #remover({ work }) {
    const button = element("button", { type: "button", className: "quiet" }, "Remove");
    button.onclick = async () => {
      const undo = button.textContent !== "Remove";
      try {
        await ask("remove", { work, undo });
        button.textContent = undo ? "Remove" : "Bring back";
        button.parentElement?.classList.toggle("removed", !undo);
      } catch (error) {
        this.explain(error);
      }
    };
    return button;
  }
}
