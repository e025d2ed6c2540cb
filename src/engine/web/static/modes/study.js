// Analyse: any stored game, with its variations and comments, its review, and the explorer.
import { DetailsDialog, NotesDialog } from "../dialogs/notes.js";
import { byId, capitalised } from "../dom.js";
import { Explorer } from "../panels/explorer.js";
import { showReview, showReviewButton } from "../panels/review.js";
import { ask, Failure, search } from "../server/api.js";
import { Tree } from "../tree.js";
import { dutyIn, mover, punishing, VERDICTS } from "./mode.js";
import { StoredMode } from "./stored.js";

/** @import { Desk } from "../desk.js" */
/** @import { Place } from "../tree.js" */

const INFERRED = "The record names no variant, so this is one that fits. To choose another, open it again.";

export class Study extends StoredMode {
  #notes = new NotesDialog();
  #details;
  #explorer;
  /** @type {Map<string, number>} by game, the moves that its running review has judged */
  #reviews = new Map();

  /** @param {Desk} desk */
  constructor(desk) {
    super("study", desk);
    this.#details = new DetailsDialog(desk.setup.variants);
    this.#explorer = new Explorer(
      (move) => desk.run(() => this.enter(move)),
      (row, fen) => desk.run(() => this.#openAt(ask(row.id ? "game" : "example", row), fen)),
    );
    byId("review-start").onclick = () => desk.run(() => this.#review());
  }

  /** @override */
  view() {
    const { game, shown } = this;
    if (!game || !shown) return null;
    const { place } = shown;
    const isIdle = game.isShown && !this.pending && !this.isWaiting;
    /** @param {string} kind */
    const edit = (kind) => () => this.change({ kind, path: place.path });
    /** @param {Side} side */
    const seat = (side) => ({ name: game.players[side] || capitalised(side) });
    return this.treeView(shown, isIdle, {
      game,
      notice: this.#status(game, shown),
      seats: { white: seat("white"), black: seat("black") },
      panes: ["games", "review", "explorer"],
      isAnalysed: game.isShown,
      commands: {
        comment: game.isShown && (() => this.#comment(game, shown)),
        details: game.isShown && (() => this.#editDetails(game)),
        promote: isIdle && !place.isMain && edit("promote"),
        delete: isIdle && place.node && (() => this.#delete(place)),
        undo: isIdle && game.canUndo && edit("undo"),
        redo: isIdle && game.canRedo && edit("redo"),
        hint: isIdle && place.position.movable.length > 0 && (() => this.hint()),
        "play-here": game.isShown && !place.position.outcome && (() => this.desk.newGame(place.position)),
        solve: game.problem && (() => this.desk.showGame(game)),
      },
    });
  }

  /** Fills the panes that only a study has. @param {string} pane that is open */
  showPane(pane) {
    const { game, shown, desk } = this;
    if (!game || !shown) return;
    const { tree, place } = shown;
    /** @param {Place} picked */
    const visit = (picked) => {
      this.go(picked);
      desk.stage.scrollIntoView();
    };
    showReviewButton(tree, this.#reviews.get(game.id), Boolean(game.review));
    showReview(tree, place, game.review, visit, (ply) => desk.run(() => this.#retry(game, ply)));
    const question = { variant: tree.variant, fen: place.position.fen, work: game.work.id };
    this.#explorer.follow(pane === "explorer" ? question : null, game.work.games > 1 || desk.setup.collections > 0);
  }

  /** @override @param {string} move */
  async enter(move) {
    await this.settled();
    if (!this.game?.isShown) throw new Failure("this game cannot be shown", 400);
    await this.change({ kind: "add", path: this.shown?.place.path, move });
  }

  /** For a game that was played over the board. @param {string} variant */
  enterGame(variant) {
    this.#details.askNew(variant, async (details) => {
      await this.desk.load(ask("new", { variant: details.variant, details: { kind: "details", ...details } }));
      this.say({
        title: "Enter the moves",
        text: "Play them on the board, or type them. Each is saved at once.",
        tone: "hint",
      });
    });
  }

  /** The comment goes to the move and the revision that were on show when it was begun.
   * @param {Game} game @param {{ tree: Tree, place: Place }} shown */
  #comment(game, { tree, place }) {
    const holder = place.node ?? tree.line;
    this.#notes.ask(holder, `${game.id} ${place.path} ${place.position.fen}`, (notes) => {
      Object.assign(holder, notes); // It shows at once, even while the server is down.
      const redrawn = new Tree(this.game?.tree ?? game.tree);
      this.put(redrawn, redrawn.at(this.shown?.place.path ?? []));
      return this.change({ kind: "note", path: place.path, ...notes }, game.revision);
    });
  }

  /** @param {Game} game */
  #editDetails(game) {
    this.#details.askChanges(game, (details) => this.change({ kind: "details", ...details }, game.revision));
  }

  /** @param {Place} place */
  async #delete(place) {
    await this.change({ kind: "delete", path: place.path });
    const title = place.next
      ? `${place.node?.text} and the moves after it are deleted`
      : `${place.node?.text} is deleted`;
    if (!this.aside) this.say({ title, tone: "hint", actions: { Undo: () => this.change({ kind: "undo" }) } });
  }

  /** It goes on while another game is on show, and the server keeps it. */
  async #review() {
    const { game } = this;
    if (!game) return;
    /** @param {{ done?: number }} report */
    const progress = ({ done }) => {
      if (done !== undefined) this.#reviews.set(game.id, done);
      if (this.shown && this.game)
        showReviewButton(this.shown.tree, this.#reviews.get(this.game.id), Boolean(this.game.review));
    };
    try {
      progress({ done: 0 });
      await search("review", { revision: game.revision }, undefined, progress);
      await Promise.all([this.settled().then(() => this.refresh()), this.desk.drills.count()]);
    } finally {
      this.#reviews.delete(game.id);
      this.show();
    }
  }

  /** @param {Game} game @param {number} ply of a mistake */
  async #retry({ revision }, ply) {
    await this.desk.drills.begin(await ask("retry", { revision, ply }), this.name);
  }

  /** @param {Promise<Game>} coming @param {string} fen */
  async #openAt(coming, fen) {
    const game = await coming;
    const tree = new Tree(game.tree);
    const path = [tree.start, ...tree.main].find(({ position }) => position.fen === fen)?.path ?? [];
    this.open(game, { path, flipped: this.flipped });
    this.desk.stage.scrollIntoView();
  }

  /** The better move is drawn where it could have been played. @param {Place} before @param {Step} better */
  #showBetter(before, better) {
    this.go(before);
    const actions = { "Play it": () => this.enter(better.move) };
    this.say({
      title: `${better.text} was better`,
      tone: "good",
      arrows: [{ route: better.route, tone: "good" }],
      actions,
    });
  }

  /** @param {Game} game @param {Place} place @returns {Notice | null} */
  #verdict(game, { path, node, previous, isMain }) {
    const verdict = isMain ? game.review?.[path[0]] : null;
    if (!verdict?.mark || !node || !previous) return null;
    const { mark, reason, reply, better } = verdict;
    const notice = { title: `${node.text} is ${VERDICTS[mark]}`, text: reason };
    if (!better) return { ...notice, tone: "good" };
    const actions = {
      "Try again": () => this.#retry(game, path[0]),
      "Show the better move": () => this.#showBetter(previous, better),
    };
    return { ...notice, tone: "bad", arrows: punishing(reply), actions };
  }

  /** @param {Game} game @param {{ tree: Tree, place: Place }} shown @returns {Notice} */
  #status(game, { tree, place }) {
    const { position, isMain, node } = place;
    if (!game.isShown)
      return { title: "This game cannot be shown", text: `${game.fault}. Saving keeps it as it is.`, tone: "bad" };
    const title = position.outcome ? "Game over" : `${mover(position)} to move`;
    const text = position.outcome?.text ?? dutyIn(position);
    if (!isMain) {
      const back = { "Back to the game": () => this.go(place.inTheGame) };
      const isOneMove = place.path.length === 3 && place.previous?.isMain && !place.next && place.path[2] === 0;
      if (game.isOwn && isOneMove) {
        const correct = { "Correct the game": () => this.change({ kind: "correct", path: place.path }) };
        const offer =
          "If this is what was played, it can take the other move's place, and the later moves stay as far as they are legal.";
        return { title, text: offer, actions: { ...back, ...correct } };
      }
      if (place.inTheGame !== tree.end || place.path.length > 3) return { title, text, actions: back };
      const actions = { ...back, "Add to the game": () => this.change({ kind: "promote", path: place.path }) };
      return { title, text: text || "The record ends before this line, so it is a variation.", actions };
    }
    const verdict = this.#verdict(game, place);
    if (verdict) return verdict;
    if (game.fault) return { title: "This record is cut short", text: game.fault, tone: "warning" };
    if (game.warnings.length && !node)
      return { title, text: `In reading this game: ${game.warnings.join("; ")}.`, tone: "warning" };
    const about = node ? game.opening && `${game.opening}.` : game.isInferred && INFERRED;
    return { title, text: text || about || "Move either side to try a line." };
  }
}
