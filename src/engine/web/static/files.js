// The games under study: a file, of which one is on show. A game stays the file's own text until it is changed.
import { ask } from "./api.js";
import { makeGame } from "./game.js";
import { keepFile, newId, readFile } from "./store.js";
import { at } from "./tree.js";

/** The first mover comes first, as in the result. */
export function labelOf({ names, tags, variant }, variants) {
  const first = variants.find(({ name }) => name === variant).first;
  return `${names[first]} – ${names[first === "white" ? "black" : "white"]} ${(tags.Result ?? "").replace("*", "")}`.trim();
}

export async function gameOf({ pdn, variant, inferred }) {
  const tree = await ask("tree", { pdn, variant });
  return at(makeGame({ ...tree, inferred, recorded: tree.line.nodes.length > 0 }), [], 0);
}

const textOf = async ({ variant, fen, tags, number, line }) => (await ask("write", { variant, fen, tags, number, line })).pdn;

export class StudyFile {
  #state;
  entries = []; // each with its `pdn`, `variant` and `label`
  isKept = true; // whether the browser's storage had room for them

  /** It keeps in `state`: `fileId`, `chosen`, and the `changed` games by their place. */
  constructor(state) {
    this.#state = state;
    this.reload();
  }

  reload() {
    const { fileId } = this.#state;
    this.entries = (fileId && readFile(fileId)) || [];
    this.isKept = true;
    this.isLost = Boolean(fileId) && !this.entries.length;
  }

  replace(entries, isOpened) {
    const fileId = entries.length ? newId() : null;
    Object.assign(this.#state, { fileId, isOpened, chosen: 0, changed: {} });
    Object.assign(this, { entries, isLost: false, isKept: !fileId || keepFile(fileId, entries) });
  }

  /** Every game that differs from the file, the one on show included. */
  get changed() {
    const { changed, chosen, games } = this.#state;
    return games.study && (games.study.edited || !this.entries[chosen]) ? { ...changed, [chosen]: games.study } : changed;
  }

  get places() {
    return [...new Set([...this.entries.keys(), ...Object.keys(this.changed).map(Number)])].sort((a, b) => a - b);
  }

  labels(variants) {
    const { changed } = this;
    return this.places.map((place) => [place, this.entries[place]?.label ?? labelOf(changed[place], variants)]);
  }

  async game(place) {
    return this.changed[place] ?? gameOf(this.entries[place]);
  }

  /** Call it just before the game at that place takes over. */
  leaveFor(place) {
    Object.assign(this.#state, { changed: this.changed, chosen: place });
  }

  async text() {
    const [{ changed }, texts] = [this, []];
    for (const place of this.places) texts.push(changed[place] ? await textOf(changed[place]) : this.entries[place].pdn);
    return texts.map((text) => `${text.trim()}\n`).join("\n");
  }
}
