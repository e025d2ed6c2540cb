"""Reads and writes PDN's FEN, such as `W:W31-50:B1-20` or `B:Wa2,Kc4:Ba6`."""

import re
from collections.abc import Iterator, Mapping

from engine.errors import FenError, quoted
from engine.notation import plain_text
from engine.pieces import Color, Piece
from engine.variants import Variant

MAX_FEN_LENGTH = 2000
_COLORS = {"w": Color.WHITE, "b": Color.BLACK}
# H and F are the move counters that lidraughts appends. They are not PDN, and no draw count starts from them.
_COUNTER = re.compile(r"[hf]\d+")
_RUNS = re.compile(
    r"\+([0-3])(\d\d)?\+([0-3])(\d\d)?"
)  # lidraughts': Black's and White's steps in a row, and their kings
_RUN_ORDER = (Color.BLACK, Color.WHITE)
_WRAPPING = re.compile(r"^[\[/]?\s*fen\s*:?|[\]/]$")
_FIRST_OF_TWO_SIDES = re.compile(r"^[wb]:(?=[wb]:[wb][^:]*:[wb])")  # Old py-draughts wrote W: before the side to move.
_LISTING = r"[WBwb](?:[\w-]{1,9}(?: ?, ?[Kk]?[a-j]?\d[\w-]{0,9}){0,99},?)?"
FEN_TEXT = rf'"?[WBwb?](?: ?: ?{_LISTING}){{2,3}}(?::[HF]\d+|:\+\d+\+\d+)*\.?"?'  # finds one among other text
_ITEM = re.compile(r"(k?)([a-z]?\d+)(?:-k?([a-z]?\d+))?")


def bare_fen(text: str) -> str:
    """In lower case, with no spaces, and without any tag or quotes that were copied along."""
    text = _WRAPPING.sub("", plain_text(text)).strip("\"'\u201c\u201d. ")
    return _FIRST_OF_TWO_SIDES.sub("", re.sub(r"\s*([:,-])\s*|(?<=[wbk])\s+", r"\1", text))


def parse_fen(variant: Variant, text: str) -> tuple[Color, dict[int, Piece]]:
    """The side to move and the pieces by square. A `?` for the side means the variant's first mover."""
    if not isinstance(text, str):
        raise TypeError(f"a FEN is text, not {type(text).__name__}")
    if len(text) > MAX_FEN_LENGTH:
        raise FenError(f"a FEN is at most {MAX_FEN_LENGTH} characters, not {len(text)}")
    try:
        return _parse(variant, bare_fen(text))
    except FenError as error:
        raise FenError(f"bad FEN {quoted(text)}: {error}") from None


def _parse(variant: Variant, text: str) -> tuple[Color, dict[int, Piece]]:
    turn, *fields = text.split(":")
    if turn not in ("w", "b", "?"):
        raise FenError("it must start with the side to move, W or B, and a colon")
    fields = [field for field in fields if field and not _COUNTER.fullmatch(field)]
    fields = [field for field in fields if not (variant.limits_king_steps and _RUNS.fullmatch(field))]
    if sorted(field[0] for field in fields) != ["b", "w"]:
        raise FenError("it must list each side's pieces once, as in W:W21,K22:B1,2")
    pieces: dict[int, Piece] = {}
    for field in fields:
        for square, king in _listed_squares(variant, field[1:]):
            if square in pieces:
                raise FenError(f"square {variant.square_names[square]} is named twice")
            pieces[square] = Piece(_COLORS[field[0]], king)
    check_pieces(variant, pieces)
    return _COLORS.get(turn, variant.first_mover), pieces


def has_runs(text: str) -> bool:
    return bool(_RUNS.search(text))


def parse_runs(variant: Variant, text: str, turn: Color, pieces: Mapping[int, Piece]) -> dict[Color, tuple[int, int]]:
    """As `Board.king_runs`, from a FEN that gave this side to move and these pieces."""
    found, runs = variant.limits_king_steps and _RUNS.search(text), {}
    for color, (steps, square) in zip(_RUN_ORDER, (found.group(1, 2), found.group(3, 4)), strict=True) if found else ():
        if steps == "0" or Piece(color, False) not in pieces.values():
            continue
        if square and color is turn and int(square) not in pieces:
            continue  # lidraughts keeps the count of a king that has just been taken.
        if pieces.get(int(square or 0)) != Piece(color, True):
            raise FenError(f"bad FEN {quoted(text)}: its count of {color}'s king moves names no king of that side")
        runs[color] = int(steps), int(square)
    return runs


def _listed_squares(variant: Variant, listing: str) -> Iterator[tuple[int, bool]]:
    for item in filter(None, listing.split(",")):
        match = _ITEM.fullmatch(item)
        if not match:
            raise FenError(f"{quoted(item)} is not a square")
        king, first, last = match.groups()
        start, end = _square(variant, first), _square(variant, last or first)
        if end < start:
            raise FenError(f"the range {item} runs backwards")
        for square in range(start, end + 1):
            yield square, bool(king)


def _square(variant: Variant, name: str) -> int:
    square = variant.squares_by_name.get(name)
    if square is None:
        raise FenError(f"square {name[:10]} is not on the board of {variant.title}")
    return square


def check_pieces(variant: Variant, pieces: Mapping[int, Piece]) -> None:
    """Raises FenError unless the pieces can stand on the variant's board."""
    for square, piece in pieces.items():
        if not 1 <= square <= variant.squares:
            raise FenError(f"square {square} is not on the board of {variant.title}")
        if not piece.king and variant.crowns_on(square, piece.color):
            raise FenError(f"the {piece.color} man on {variant.square_names[square]} stands on its crowning row")
    for color in Color if len(pieces) > variant.max_pieces else ():
        total = sum(piece.color is color for piece in pieces.values())
        if total > variant.max_pieces:
            raise FenError(f"{color} has {total} pieces, and {variant.title} allows {variant.max_pieces}")


def format_fen(
    variant: Variant, turn: Color, pieces: Mapping[int, Piece], runs: Mapping[Color, tuple[int, int]] | None = None
) -> str:
    names = variant.square_names
    listed: tuple[list[str], list[str]] = ([], [])
    for square, piece in sorted(pieces.items()):
        listed[piece.color].append("K" + names[square] if piece.king else names[square])
    fen = f"{'WB'[turn]}:W{','.join(listed[0])}:B{','.join(listed[1])}"
    if runs:
        fen += ":" + "".join("+{}{:02}".format(*runs[color]) if color in runs else "+0" for color in _RUN_ORDER)
    return fen
