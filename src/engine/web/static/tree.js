// The one model of a game, for every board: the server's tree, linked so that it can be walked. The server edits it.

/** @param {Side} side @returns {Side} */
export const otherSide = (side) => (side === "white" ? "black" : "white");

/** The start of a game, or the position after one of its moves. */
export class Place {
  /** @type {Place | null} in its own line */
  next = null;
  /** @type {{ line: TreeLine, places: Place[] }[]} the alternatives to its move */
  variations = [];

  /**
   * @param {Path} path
   * @param {Position} position
   * @param {TreeNode | null} node
   * @param {Place | null} previous
   * @param {Position | null} before the position in which its move was played
   */
  constructor(path, position, node = null, previous = null, before = null) {
    this.path = path;
    this.position = position;
    this.node = node;
    this.previous = previous;
    this.before = before;
  }

  get isMain() {
    return this.path.length < 2;
  }

  /** @returns {Place} */
  get endOfLine() {
    let place = /** @type {Place} */ (this);
    while (place.next) place = place.next;
    return place;
  }

  /** @returns {Place} where its variation left the game */
  get inTheGame() {
    let place = /** @type {Place} */ (this);
    while (!place.isMain && place.previous) place = place.previous;
    return place;
  }
}

/** PDN can branch only at a move, so a line that goes on from the end of another repeats that one's last move.
 * @param {TreeLine} line @param {TreeNode} host */
function onlyRepeats({ nodes: [first, second], start }, host) {
  const hasNotes = first?.mark || first?.comment || first?.nags.length || first?.variations.length;
  return Boolean(second) && !start && first.move === host.move && !hasNotes;
}

export class Tree {
  /** @type {Map<string, Place>} */
  #places = new Map();

  /** @param {TreeData} data */
  constructor({ variant, start, line }) {
    this.variant = variant;
    this.line = line;
    this.start = new Place([], start);
    this.main = this.#link(line, [], this.start, start, 0);
    this.start.next = this.main[0] ?? null;
  }

  get end() {
    return this.main.at(-1) ?? this.start;
  }

  /** The nearest that the tree has, since another tab may have changed it. @param {Path} path @returns {Place} */
  at(path) {
    if (!path.length) return this.start;
    return this.#places.get(String(path)) ?? (path.length > 2 ? this.at(path.slice(0, -2)) : this.end);
  }

  /** With the moves since the last set-up, which the draw rules need. @param {Place} place @returns {Line} */
  lineTo(place) {
    const moves = [];
    let [at, fen] = [place, place.position.fen];
    while (at.node && at.previous && at.before && !at.node.isSetUp) {
      moves.unshift(at.node.move);
      fen = at.before.fen;
      if (fen !== at.previous.position.fen) break;
      at = at.previous;
    }
    return { variant: this.variant, fen, moves };
  }

  /** @param {TreeLine} line @param {Path} stem @param {Place} from @param {Position} start @param {number} skipped */
  #link(line, stem, from, start, skipped) {
    /** @type {Place[]} */
    const places = [];
    for (const node of line.nodes.slice(skipped)) {
      const last = places.at(-1);
      const [previous, before] = [last ?? from, last?.position ?? start];
      const place = new Place([...stem, skipped + places.length], node.position, node, previous, before);
      if (last) last.next = place;
      places.push(place);
      this.#places.set(String(place.path), place);
      place.variations = node.variations.map((each, number) => {
        const own = [...place.path, number];
        if (onlyRepeats(each, node)) return { line: each, places: this.#link(each, own, place, node.position, 1) };
        return { line: each, places: this.#link(each, own, previous, each.start ?? before, 0) };
      });
    }
    return places;
  }
}
