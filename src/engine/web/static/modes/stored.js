// What Play and Analyse share: a game on the server's disk, which a change replaces by its next revision.
import { remember, tab } from "../memory.js";
import { ask, Lane, search } from "../server/api.js";
import { drained, submit } from "../server/outbox.js";
import { Tree } from "../tree.js";
import { TreeMode } from "./mode.js";

/** @import { Place } from "../tree.js" */

// After these the board stays where it is, as it does if the person has stepped away from a tried move meanwhile.
const IN_PLACE = ["note", "details", "level"];

/** @param {Game} game */
const stateOf = ({ revision, review, work }) => JSON.stringify([revision, review, work]);

/** @abstract */
export class StoredMode extends TreeMode {
  /** @type {Game | null} */
  game = null;
  /** Changes that the server has not confirmed. */
  pending = 0;
  #openings = 0;
  #hinting = new Lane();

  /** @returns {Bookmark | undefined} */
  get bookmark() {
    return this.name === "play" ? tab.play : tab.study;
  }

  /** @param {Game} game @param {Omit<Bookmark, "game">} place */
  open(game, { path = game.path, flipped }) {
    this.#openings += 1;
    this.leave();
    this.flipped = flipped ?? (game.play?.human ?? game.problem?.solver ?? game.tree.start.turn) === "black";
    this.#take(game, path);
  }

  /** @override */
  async resume(isFresh = false) {
    if (!isFresh) await this.waitFor((signal) => this.refresh(signal));
  }

  /** Takes up what another tab or mode has made of the game. @param {AbortSignal} [signal] */
  async refresh(signal) {
    await drained();
    const [known, bookmark] = [this.game, this.bookmark];
    /** @type {Game} */
    const game = await ask("game", { id: bookmark?.game }, signal);
    if (known !== this.game || this.pending) return;
    const path = this.name === "play" && !this.shown?.place.next ? [game.tree.line.nodes.length] : bookmark?.path;
    if (!known) this.open(game, { ...bookmark, path });
    else if (stateOf(game) !== stateOf(known)) this.#take(game, path ?? []);
  }

  /** @param {Edit} edit @param {string} [revision] on which it was begun */
  async change(edit, revision = this.game?.revision) {
    if (!revision) return;
    const [openings, from] = [this.#openings, String(this.shown?.place.path)];
    this.pending += 1;
    this.show();
    try {
      const game = await submit(revision, edit);
      if (openings !== this.#openings) return;
      const text = `${game.whyACopy}, so this goes on as a copy. Both are kept.`;
      const path = this.shown?.place.path ?? [];
      const stays = IN_PLACE.includes(edit.kind) || (edit.kind === "add" && String(path) !== from);
      this.#take(game, stays ? path : game.path);
      this.say(game.whyACopy ? { title: "This is now a copy", text, tone: "hint" } : null);
    } finally {
      this.pending -= 1;
      this.show();
    }
  }

  /** Until `game` is what the changes so far have made of it. */
  async settled() {
    while (this.pending) await drained().then(() => new Promise((resolve) => setTimeout(resolve)));
  }

  async hint() {
    const { shown } = this;
    if (!shown) return;
    const signal = this.#hinting.restart();
    this.say({ title: "Looking for a hint…", tone: "hint" });
    this.showHint(await search("hint", shown.tree.lineTo(shown.place), signal));
  }

  /** @override @param {Tree} tree @param {Place} place */
  put(tree, place = tree.end) {
    if (place.position.fen !== this.shown?.place.position.fen) this.#hinting.restart();
    super.put(tree, place);
    this.#remember();
  }

  /** @override */
  flip() {
    super.flip();
    this.#remember();
  }

  /** @override */
  leave() {
    super.leave();
    this.#hinting.restart();
  }

  #remember() {
    if (this.game)
      remember({ [this.name]: { game: this.game.id, path: this.shown?.place.path, flipped: this.flipped } });
  }

  /** @param {Game} game @param {Path} path */
  #take(game, path) {
    const tree = new Tree(game.tree);
    this.game = game;
    this.put(tree, tree.at(path));
  }
}
