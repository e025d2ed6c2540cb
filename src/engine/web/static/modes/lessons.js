// How to work a square's name out, in each kind of notation.

const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

/** The words, and the squares of the pattern that they name. @param {Variant} variant @param {number} square */
export function lesson({ algebraic, size, squares, start }, square) {
  const { name, file, rank } = squares[square - 1];
  /** @param {(each: Variant["squares"][0], number: number) => boolean} test */
  const where = (test) => squares.flatMap((each, index) => (test(each, index + 1) ? [index + 1] : []));
  if (algebraic) {
    const rule = "The letter counts the columns from White's left, and the number the rows from White's side";
    const text = `${rule}: ${name} is in column ${name[0]} and row ${name[1]}.`;
    return { text, pattern: where((each) => each.file === file || each.rank === rank) };
  }
  const home = start[0] === "b" ? "Black" : "White";
  if (size === 10) {
    const ten = Math.ceil(square / 10);
    const column = where((each) => each.file === file);
    const rows = `${10 * ten - 9} to ${10 * ten} are the ${ORDINALS[2 * ten - 2]} and ${ORDINALS[2 * ten - 1]}`;
    const text = `A column shares its last digit: ${column.join(", ")}. Each ten squares fill two rows: ${rows} from ${home}'s side.`;
    return { text, pattern: [...column, ...where((_, number) => Math.ceil(number / 10) === ten)] };
  }
  const row = where((each) => each.rank === rank);
  const place = `${name} is in the ${ORDINALS[Math.ceil(square / 4) - 1]} row, which runs from ${row[0]} to ${row.at(-1)}`;
  return { text: `Each row has four squares, counted from ${home}'s side: ${place}.`, pattern: row };
}
