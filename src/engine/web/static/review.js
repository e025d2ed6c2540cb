// The coach's review of a study's main line: its graph, and its mistakes.
import { Lane, search } from "./api.js";
import { byId, element, svg } from "./dom.js";
import { request } from "./game.js";
import { at } from "./tree.js";

const [WIDTH, HEIGHT] = [240, 80];
const lane = new Lane();
let running = null; // the game under review, as its signature

const signature = (game) => JSON.stringify(request(at(game, [], 0)));

/** A review counts only while the main line is as it was. */
export const verdictsOf = (game) => (game.line && game.review?.of === signature(game) ? game.review.verdicts : null);

/** Gives the review to store with the game. */
export async function review(game) {
  const body = request(at(game, [], 0));
  const showProgress = ({ done }) => done && (byId("review-start").textContent = `Reviewing… ${done} of ${body.moves.length}`);
  const mine = (running = signature(game));
  byId("review-start").disabled = true;
  try {
    const { moves } = await search("review", body, lane.restart(), showProgress);
    if (!moves) throw new Error("the review was cut off");
    return { of: mine, verdicts: moves };
  } finally {
    if (running === mine) running = null;
  }
}

function graph(verdicts, ply, onPick) {
  const points = [verdicts[0], ...verdicts].map(({ share }, index) => [(WIDTH * index) / verdicts.length, HEIGHT * (1 - share)]);
  const dots = verdicts.flatMap(({ mark }, index) =>
    mark ? [svg("circle", { cx: points[index + 1][0], cy: points[index + 1][1], r: 3, "data-mark": mark })] : []);
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "White's expected result after each move" },
    svg("polygon", { points: `0,${HEIGHT} ${points.join(" ")} ${WIDTH},${HEIGHT}` }),
    svg("path", { d: `M0 ${HEIGHT / 2}H${WIDTH}`, class: "level" }),
    ...(points[ply] ? [svg("path", { d: `M${points[ply][0]} 0V${HEIGHT}`, class: "cursor" })] : []),
    ...dots,
  );
  picture.onclick = ({ clientX }) => {
    const { left, width } = picture.getBoundingClientRect();
    onPick(Math.round(((clientX - left) / width) * verdicts.length));
  };
  return picture;
}

/** `onPick` gets a ply of the main line, and `onRetry` the index of a mistake. */
export function showReview(game, startsSecond, onPick, onRetry) {
  if (running && running !== signature(game)) {
    lane.restart();
    running = null;
  }
  const verdicts = verdictsOf(game);
  Object.assign(byId("review-start"), { hidden: Boolean(verdicts), disabled: Boolean(running) || !game.line.nodes.length });
  if (!running) byId("review-start").textContent = "Review this game";
  byId("graph").replaceChildren(...(verdicts ? [graph(verdicts, game.path.length ? -1 : game.ply, onPick)] : []));
  const rows = (verdicts ?? []).flatMap(({ mark }, index) => {
    if (!mark.includes("?")) return [];
    const plies = index + startsSecond;
    const name = `${game.number + (plies >> 1)}${plies % 2 ? "…" : "."} ${game.line.nodes[index].text}${mark}`;
    const show = element("button", { onclick: () => onPick(index + 1), className: "quiet" }, name);
    return [element("li", {}, show, element("button", { onclick: () => onRetry(index) }, "Try again"))];
  });
  byId("mistakes").replaceChildren(...(verdicts && !rows.length ? [element("li", {}, "The coach found no mistake.")] : rows));
}
