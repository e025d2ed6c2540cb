"""Move text: reading every spelling that people use, and saying why a move is refused."""

import re
from collections.abc import Sequence
from functools import lru_cache

from engine._board import Move
from engine.errors import MalformedMoveError, quoted
from engine.variants import Variant

MAX_MOVE_LENGTH = 400
_LISTED_MOVES = 8
# Typographic dashes, the multiplication sign and the Cyrillic letters that look like x, a, c and e.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | {"\u00d7": "x", "\u0445": "x", "\u0430": "a", "\u0441": "c", "\u0435": "e", "\ufeff": " "}
)
_SEPARATOR = re.compile(r"\s*[-x:]\s*|(?<=[0-9])(?=[a-j])")
_SQUARE = re.compile(r"[a-j]?[0-9]{1,3}")
_MARKS = "!?*+=() "


def plain_text(text: str) -> str:
    """Lower case, with ASCII for what word processors and other keyboards put in its place."""
    return text.lower().translate(_PLAIN).strip()


@lru_cache(maxsize=1 << 14)
def parse_squares(variant: Variant, text: str) -> tuple[int, ...]:
    """The square numbers that a move's text names. Separators and trailing marks carry no meaning."""
    names = _SEPARATOR.split(plain_text(text).rstrip(_MARKS)) if len(text) <= MAX_MOVE_LENGTH else []
    if len(names) < 2 or not all(map(_SQUARE.fullmatch, names)):
        example = "c3-d4 or c3xe5" if variant.algebraic else "22-18 or 22x15"
        raise MalformedMoveError(
            f"{quoted(text)} is not a move: write it like {'e3-e4 or e3xe5' if variant.orthogonal else example}"
        )
    for name in names:
        if name not in variant.squares_by_name:
            raise MalformedMoveError(f"{quoted(text)} is not a move: {variant.title} has no square {name}")
    return tuple(variant.squares_by_name[name] for name in names)


def list_moves(moves: Sequence[Move]) -> str:
    """Moves for a message, cut short if there are many."""
    listed = ", ".join(map(str, moves[:_LISTED_MOVES]))
    return listed if len(moves) <= _LISTED_MOVES else f"{listed} and {len(moves) - _LISTED_MOVES} more"


def refusal_reason(variant: Variant, squares: Sequence[int], legal: Sequence[Move], movable: bool) -> str:
    """Why no legal move follows `squares`. `movable` says whether the first holds a piece of the side to move."""
    origin = variant.square_names[squares[0]]
    if not legal:
        return "the game is over: there is no legal move"
    only = f"; {legal[0]} is the only legal move" if len(legal) == 1 else ""
    if not movable:
        return f"the side to move has no piece on {origin}{only or '; legal moves: ' + list_moves(legal)}"
    if legal[0].is_capture:
        unfinished = [move for move in legal if move.route_from(squares)]
        if unfinished:
            return f"the capture must go on: {list_moves(unfinished)}{only}"
        most = len(legal[0].captured)
        rule = f"; it must take the most pieces, {most}" if variant.majority_capture and most > 1 else ""
        return f"capture is compulsory: {list_moves(legal)}{rule}{only}"
    own_moves = [move for move in legal if move.origin == squares[0]]
    if own_moves:
        return f"the piece on {origin} can only play {list_moves(own_moves)}{only}"
    return f"the piece on {origin} is blocked{only or '; legal moves: ' + list_moves(legal)}"
