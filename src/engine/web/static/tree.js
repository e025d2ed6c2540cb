// A study's moves, shaped as in PDN: a line is a list of nodes, and a node holds the lines that could replace its move.
// A path is a list of [node, variation] indices from the main line. Each change returns a new game.

export const makeLine = (nodes = []) => ({ nodes, comment: "", afterword: "", setup: null });

export const makeNode = (fields) => ({ text: fields.move, mark: "", nags: [], comment: "", variations: [], setup: null, ...fields });

export function lineOfMoves({ moves, comments = {}, marks = {} }, texts = moves) {
  const nodes = moves.map((move, index) => makeNode({ move, text: texts[index], mark: marks[index + 1] ?? "", comment: comments[index + 1] ?? "" }));
  return { ...makeLine(nodes), comment: comments[0] ?? "" };
}

/** The path's own line, the plies before it, and all the nodes and set-ups from the game's start to its end. */
function follow(root, path) {
  let line = root;
  const [nodes, starts] = [[], {}];
  for (const [index, variation] of path) {
    nodes.push(...line.nodes.slice(0, index));
    line = line.nodes[index].variations[variation];
    if (line.setup) starts[nodes.length] = line.setup;
  }
  const start = nodes.length;
  nodes.push(...line.nodes);
  const setups = Object.fromEntries(nodes.flatMap(({ setup }, index) => (setup ? [[index + 1, setup]] : [])));
  return { line, start, nodes, setups: { ...setups, ...starts } };
}

export function at(game, path, ply) {
  const { nodes, setups } = follow(game.line, path);
  return { ...game, path, setups, moves: nodes.map(({ move }) => move), ply: Math.min(ply, nodes.length) };
}

/** The line that holds the last move on show, and how many of its moves have been made. */
function place({ line: root, path, ply }) {
  const { line, start } = follow(root, path);
  const isBefore = path.length && (start > ply || (start === ply && !line.setup));
  return isBefore ? place({ line: root, path: path.slice(0, -1), ply }) : { path, line, made: ply - start };
}

/** What a comment would go on: the last move on show, or the game. */
export function holder(game) {
  const { line, made } = place(game);
  return line.nodes[made - 1] ?? line;
}

export const isInVariation = (game) => place(game).path.length > 0;

export const backInTheGame = (game) => at(game, [], Math.min(game.ply, game.path[0]?.[0] ?? Infinity));

const copy = (game) => ({ ...game, line: structuredClone(game.line), edited: true });
const joined = (...texts) => texts.filter(Boolean).join(" ");
const variationOf = (node, move) => node.variations.findIndex(({ nodes, setup }) => nodes[0]?.move === move && !setup);

/** Follows the move if the tree has it, and otherwise adds it. */
export function played(original, { move, text }) {
  const game = copy(original);
  const { path, line, made } = place(game);
  const next = line.nodes[made];
  const go = (to, isNew) => at(isNew ? game : original, to, game.ply + 1);
  if (next?.move === move) return go(path, false);
  if (next) {
    const known = variationOf(next, move);
    if (known >= 0) return go([...path, [made, known]], false);
    return go([...path, [made, next.variations.push(makeLine([makeNode({ move, text })])) - 1]], true);
  }
  if (!path.length && made && game.recorded) {
    // PDN can branch only at a move, so a line that goes on from the end repeats the last one.
    const last = line.nodes.at(-1);
    const known = variationOf(last, last.move);
    const index = known >= 0 ? known : last.variations.push(makeLine([makeNode({ move: last.move, text: last.text, setup: last.setup })])) - 1;
    return played({ ...(known >= 0 ? original : game), path: [[made - 1, index]] }, { move, text });
  }
  line.nodes.push(makeNode({ move, text }));
  return go(path, true);
}

/** Puts a variation of `line.nodes[index]` in the place of the moves from there on, and gives those. */
function swapIn(line, index, number) {
  const replaced = line.nodes.splice(index);
  const others = replaced[0].variations.splice(0);
  const [chosen] = others.splice(number, 1);
  const before = line.nodes.at(-1) ?? line;
  before.comment = joined(before.comment, chosen.comment);
  chosen.nodes.at(-1).comment = joined(chosen.nodes.at(-1).comment, chosen.afterword);
  chosen.nodes[0].variations.unshift(...others);
  line.nodes.push(...chosen.nodes);
  return replaced;
}

export const canPromote = (game) => isInVariation(game) && !place(game).line.setup;

/** The variation on show changes places with the line that it branches from. */
export function promoted(original) {
  const game = copy(original);
  const { path } = place(game);
  const [index, number] = path.at(-1);
  const { line } = follow(game.line, path.slice(0, -1));
  const replaced = swapIn(line, index, number);
  const first = line.nodes[index];
  if (replaced.length === 1 && replaced[0].move === first.move) {
    const { mark, nags, comment } = replaced[0];
    Object.assign(first, { mark: mark || first.mark, nags: [...nags, ...first.nags], comment: joined(comment, first.comment) });
  } else {
    first.variations.unshift(makeLine(replaced));
  }
  return at(game, path.slice(0, -1), game.ply);
}

/** Without the last move on show and what follows it. Its alternatives stay. */
export function deleted(original) {
  const game = copy(original);
  const { path, line, made } = place(game);
  const heir = line.nodes[made - 1].variations.findIndex(({ nodes, setup }) => nodes.length && !setup);
  if (heir >= 0) swapIn(line, made - 1, heir);
  else line.nodes.splice(made - 1);
  if (!path.length) return at(game, path, game.ply - 1);
  const [index, number] = path.at(-1);
  const parent = follow(game.line, path.slice(0, -1)).line.nodes[index];
  const [first, second] = line.nodes;
  const onlyRepeats = first?.move === parent.move && !second && !first.comment && !first.variations.length;
  if (first && !onlyRepeats) return at(game, path, game.ply - 1);
  parent.variations.splice(number, 1);
  return at(game, path.slice(0, -1), game.ply - 1);
}

export function annotated(original, notes) {
  const game = copy(original);
  Object.assign(holder(game), notes);
  return game;
}
