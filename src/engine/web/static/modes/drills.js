// Drilling one's own mistakes. The server keeps them, judges each answer, and says when each is due again.
import { byId } from "../dom.js";
import { remember, tab } from "../memory.js";
import { ask, Failure } from "../server/api.js";
import { dutyIn, mover, punishing, TreeMode, treeOf } from "./mode.js";

export class Drills extends TreeMode {
  /** @type {{ due: Drill[], next: number | null }} */
  #list = { due: [], next: null };
  /** @type {Notice | null} on the answer that is on the board */
  #verdict = null;

  /** Shows on the tab how many are due. */
  async count() {
    this.#list = await ask("drills");
    byId("due").textContent = this.#list.due.length ? String(this.#list.due.length) : "";
  }

  /** @param {Drill | null} asked null for the first that is due @param {string} [from] the mode to go back to */
  begin(asked, from) {
    remember({ drill: { asked, helped: false, from } });
    return this.desk.turnTo(this);
  }

  get #canMove() {
    return Boolean(tab.drill?.asked) && !this.isWaiting && !this.shown?.tree.main.length;
  }

  /** @override */
  view() {
    const { shown } = this;
    if (!shown) return null;
    const asked = tab.drill?.asked;
    const next = this.#following(shown.tree.start.position.fen);
    return this.treeView(shown, this.#canMove, {
      notice: this.#verdict ?? this.#status(shown.tree.end.position, shown.tree.main.length > 0),
      commands: {
        hint: this.#canMove && asked && (() => this.#reveal(asked)),
        "next-drill": next && (() => this.begin(next, tab.drill?.from)),
      },
    });
  }

  /** @override */
  resume() {
    return this.waitFor(async (signal) => {
      await this.count();
      const asked = tab.drill?.asked ?? this.#list.due[0] ?? null;
      this.#remember({ asked });
      const tree = await treeOf(
        { variant: asked?.variant ?? this.desk.lastVariant, fen: asked?.fen ?? "", moves: [] },
        signal,
      );
      [this.#verdict, this.flipped] = [null, tree.start.position.turn === "black"];
      this.put(tree);
    });
  }

  /** @override @param {string} move */
  async enter(move) {
    const { asked, helped } = tab.drill ?? {};
    if (!this.#canMove || !asked) throw new Failure("no drill is waiting for a move", 400);
    await this.waitFor(async (signal) => {
      const tree = await treeOf({ variant: asked.variant, fen: asked.fen, moves: [move] }, signal);
      this.put(tree);
      /** @type {{ isRight: boolean, reason: string, reply: Move | null }} */
      const { isRight, reason, reply } = await ask("answer", { ...asked, move, helped }, signal);
      this.#remember(isRight ? { asked: null, helped: false } : { helped: true });
      await this.count();
      const title = `${tree.end.node?.text} is ${isRight ? "right" : "not it"}`;
      const retry = {
        "Try again": () => this.resume(),
        "Show the answer": () => this.resume().then(() => this.#reveal(asked)),
      };
      const text = isRight && helped ? `${reason} You had help, so this comes back in ten minutes.` : reason;
      this.#verdict = isRight
        ? { title, text, tone: "good", actions: this.#waysOn(asked.fen) }
        : { title, text, tone: "bad", arrows: punishing(reply), actions: retry };
    });
  }

  /** @param {Partial<NonNullable<typeof tab.drill>>} changes */
  #remember(changes) {
    remember({ drill: { asked: null, helped: false, ...tab.drill, ...changes } });
  }

  /** The due drill after that one. @param {string} fen */
  #following(fen) {
    const { due } = this.#list;
    const next = due[(due.findIndex((drill) => drill.fen === fen) + 1) % due.length];
    return next?.fen === fen ? undefined : next;
  }

  /** @param {string} [fen] of the drill that is done @returns {Record<string, Action>} */
  #waysOn(fen) {
    const [next, from] = [fen && this.#following(fen), tab.drill?.from];
    return {
      ...(next && { "Next drill": () => this.begin(next, from) }),
      ...(from && { "Back to the game": () => this.desk.turnTo(this.desk.modeNamed(from)) }),
    };
  }

  /** @param {Drill} asked */
  async #reveal(asked) {
    this.#remember({ helped: true });
    this.say({ title: "Looking for a hint…", tone: "hint" });
    this.showHint(await ask("reveal", asked, this.lane.restart()));
  }

  /** @param {Position} position @param {boolean} isAnswered @returns {Notice} */
  #status(position, isAnswered) {
    const [asked, { next }] = [tab.drill?.asked, this.#list];
    if (isAnswered && this.isWaiting) return { title: "Crownhead is thinking…" };
    if (isAnswered)
      return { title: "Crownhead has not answered", tone: "warning", actions: { "Try again": () => this.resume() } };
    if (asked) {
      const text = `${asked.played} was played here. ${dutyIn(position)}`;
      return { title: `Find a better move for ${mover(position)}`, text, tone: "hint", actions: this.#waysOn() };
    }
    const when = next && new Date(1000 * next).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const source = "Your blunders in play, and the mistakes that a review finds in your games, come back here.";
    return { title: "No drill is due", text: when ? `The next is due on ${when}.` : source, tone: "good" };
  }
}
