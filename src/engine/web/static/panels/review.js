// The coach's review of a main line: its graph, and its mistakes.
import { byId, element, svg } from "../dom.js";
import { numbered } from "./moves.js";

/** @import { Place, Tree } from "../tree.js" */

const [WIDTH, HEIGHT] = [240, 80];

/** @param {Verdict[]} review @param {number} ply on show, or -1 @param {(ply: number) => void} onPick */
function graph(review, ply, onPick) {
  const points = [review[0], ...review].map(({ share }, at) => [(WIDTH * at) / review.length, HEIGHT * (1 - share)]);
  const dots = review.flatMap(({ mark }, at) =>
    mark ? [svg("circle", { cx: points[at + 1][0], cy: points[at + 1][1], r: 3, "data-mark": mark })] : [],
  );
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "White's expected result after each move" },
    svg("polygon", { points: `0,${HEIGHT} ${points.join(" ")} ${WIDTH},${HEIGHT}` }),
    svg("path", { d: `M0 ${HEIGHT / 2}H${WIDTH}`, class: "level" }),
    svg("text", { x: 4, y: 11 }, "Black's chances"),
    svg("text", { x: 4, y: HEIGHT - 5 }, "White's chances"),
    ...(points[ply] ? [svg("path", { d: `M${points[ply][0]} 0V${HEIGHT}`, class: "cursor" })] : []),
    ...dots,
  );
  picture.onclick = ({ clientX }) => {
    const { left, width } = picture.getBoundingClientRect();
    onPick(Math.round(((clientX - left) / width) * review.length));
  };
  return picture;
}

/** @param {Tree} tree @param {number | undefined} done the moves so far, while it runs @param {boolean} isThere */
export function showReviewButton(tree, done, isThere) {
  const textContent = done === undefined ? "Review this game" : `Reviewing… ${done} of ${tree.main.length}`;
  Object.assign(byId("review-start"), {
    textContent,
    hidden: isThere,
    disabled: done !== undefined || !tree.main.length,
  });
}

/**
 * @param {Tree} tree @param {Place} current @param {Verdict[] | null} review
 * @param {(place: Place) => void} onPick @param {(ply: number) => void} onRetry
 */
export function showReview(tree, current, review, onPick, onRetry) {
  const ply = current.isMain ? (current.path[0] ?? -1) + 1 : -1;
  const picture = review && graph(review, ply, (picked) => onPick(tree.main[picked - 1] ?? tree.start));
  const rows = tree.main.flatMap((place, at) => {
    if (!place.node || !review?.[at].better) return [];
    const name = numbered(place.node) + review[at].mark;
    const show = element("button", { onclick: () => onPick(place), className: "quiet" }, name);
    return [element("li", {}, show, element("button", { onclick: () => onRetry(at) }, "Try again"))];
  });
  byId("graph").replaceChildren(...(picture ? [picture] : []));
  byId("mistakes").replaceChildren(
    ...(review && !rows.length ? [element("li", {}, "The coach found no mistake.")] : rows),
  );
}
