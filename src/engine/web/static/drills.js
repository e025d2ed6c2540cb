// Positions in which the person went wrong. Each comes back after a day, and then after twice as long each time.
import { read, write } from "./store.js";

const DAY = 24 * 60 * 60 * 1000;
const MOST_DRILLS = 500;

const all = () => read("localStorage", "drills") ?? [];
const without = ({ variant, fen }) => all().filter((each) => each.variant !== variant || each.fen !== fen);
const keep = (drill) => write("localStorage", "drills", [...without(drill), drill].slice(-MOST_DRILLS));

export const dueDrills = () => all().filter(({ due }) => due <= Date.now()).sort((a, b) => a.due - b.due);

/** What the coach found, by which every answer is judged. */
export const findings = ({ better, loss }) => ({ better: better.move, loss });

/** A drill is a `variant`, a `fen`, the text of the move that was `played` there, and the `findings`. */
export const addDrill = (drill) => keep({ ...drill, streak: 0, due: Date.now() });

export function recordAnswer(drill, isRight) {
  const streak = isRight ? (drill.streak ?? 0) + 1 : 0;
  keep({ ...drill, streak, due: Date.now() + (isRight ? DAY * 2 ** (streak - 1) : 0) });
}
