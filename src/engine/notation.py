"""Move text: reading every spelling that people use, and saying why a move is refused."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from engine._board import BoardCore, Move
from engine.errors import MalformedMoveError, quoted
from engine.pieces import Color, Piece
from engine.variants import Variant

MAX_MOVE_LENGTH = 400
_LISTED_MOVES = 8
_MAX_RUN = 3
# Typographic dashes, the multiplication sign and the Cyrillic letters that look like x, a, c and e.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | {"\u00d7": "x", "\u0445": "x", "\u0430": "a", "\u0441": "c", "\u0435": "e", "\ufeff": " "}
)
_SEPARATOR = re.compile(r"\s*[-x:]\s*|(?<=[0-9])(?=[a-j])")
_SQUARE = re.compile(r"[a-j]?[0-9]{1,3}")
_SHORT = re.compile(r"([a-h])[-x:]?([a-h][1-8].*)")
_MARKS = "!?*+=() "


def plain_text(text: str) -> str:
    """Lower case, with ASCII for what word processors and other keyboards put in its place."""
    return text.lower().translate(_PLAIN).replace("\\r", " ").replace("\\n", " ").strip()


@lru_cache(maxsize=1 << 14)
def parse_squares(variant: Variant, text: str) -> tuple[int, ...]:
    """The square numbers that a move's text names. Separators and trailing marks carry no meaning.

    Where only the origin's file is written, as in cd4, the first number is minus that file, counted from 1.
    """
    if variant.algebraic and (short := _SHORT.fullmatch(plain_text(text)[:MAX_MOVE_LENGTH])):
        try:
            return -1 - "abcdefgh".index(short[1]), *parse_squares(variant, f"a1-{short[2]}")[1:]
        except MalformedMoveError:
            pass
    names = _SEPARATOR.split(plain_text(text).rstrip(_MARKS)) if len(text) <= MAX_MOVE_LENGTH else []
    names = (
        names[0].split() if len(names) == 1 else names
    )  # Beside other separators, a space would begin a second move.
    if len(names) < 2 or not all(map(_SQUARE.fullmatch, names)):
        example = "c3-d4 or c3xe5" if variant.algebraic else "22-18 or 22x15"
        raise MalformedMoveError(
            f"{quoted(text)} is not a move: write it like {'e3-e4 or e3xe5' if variant.orthogonal else example}"
        )
    for name in names:
        if name not in variant.squares_by_name:
            raise MalformedMoveError(f"{quoted(text)} is not a move: {variant.title} has no square {name}")
    return tuple(variant.squares_by_name[name] for name in names)


def fitting_moves(board: BoardCore, squares: Sequence[int]) -> list[Move]:
    """The legal moves that the numbers from `parse_squares` can mean."""
    if not squares or squares[0] > 0:
        return board.moves_along(squares)
    variant = board.rule_set.variant
    origins = filter(None, (variant.square_at(-1 - squares[0], rank) for rank in range(variant.size)))
    return [move for origin in origins for move in board.moves_along((origin, *squares[1:]))]


def spell(move: Move, names: Sequence[str] = ()) -> str:
    """Its whole path, with other names for the squares if they are given."""
    return ("x" if move.is_capture else "-").join(names[square] for square in move.path) if names else str(move)


def list_moves(moves: Sequence[Move], names: Sequence[str] = ()) -> str:
    """Moves for a message, cut short if there are many."""
    listed = ", ".join(spell(move, names) for move in moves[:_LISTED_MOVES])
    return listed if len(moves) <= _LISTED_MOVES else f"{listed} and {len(moves) - _LISTED_MOVES} more"


def _broken_rule(variant: Variant, pieces: Mapping[int, Piece], squares: Sequence[int]) -> str:
    """What is wrong with a single step or jump whatever else stands on the board, if anything."""
    piece, ((file, rank), (to_file, to_rank)) = pieces[squares[0]], map(variant.coordinates, squares[:2])
    across, forward = abs(to_file - file), (to_rank - rank) * (1 if piece.color is Color.WHITE else -1)
    distance = max(across, abs(forward))
    if variant.captures_orthogonally and not (across and forward):
        return "a piece follows a rank or a file only to capture"
    if (across and forward) if variant.orthogonal else across != abs(forward):
        return "a piece moves only along ranks and files" if variant.orthogonal else "a piece moves only diagonally"
    middle = pieces.get(variant.square_at((file + to_file) // 2, (rank + to_rank) // 2) or 0)
    jumps = distance == 2 and middle is not None and middle.color is not piece.color
    if middle and jumps and middle.king and not piece.king and variant.men_spare_kings:
        return "a man cannot capture a king"
    if not piece.king and forward < 0 and not (jumps and variant.men_capture_backwards):
        return "a man cannot capture backwards" if jumps else "a man cannot move backwards"
    if distance > 1 and not jumps and not (piece.king and variant.flying_kings):
        return f"a {'king' if piece.king else 'man'} moves one square, or jumps a piece of the other side"
    return "a piece can land only on an empty square" if squares[1] in pieces else ""


def capture_priorities(variant: Variant) -> list[str]:
    """What a capture must do where there is a choice, the most important first."""
    most = "take the most, a king counting as just under two men" if variant.weighs_kings else "take the most pieces"
    priorities = (
        (variant.majority_capture, most),
        (variant.king_takes_first, "be made by a king"),
        (variant.takes_most_kings, "take the most kings"),
        (variant.takes_kings_soonest, "meet a king soonest"),
    )
    return [text for applies, text in priorities if applies]


def _priority(variant: Variant, most: int) -> str:
    priorities = capture_priorities(variant)
    if priorities == ["take the most pieces"]:
        text = f"; it must take the most pieces, {most}" if most > 1 else ""
    else:
        text = f"; given a choice, it must {', then '.join(priorities)}" if priorities else ""
    return text + "; a king stops directly behind a king that it takes last" * variant.stops_behind_king


def refusal_reason(
    board: BoardCore, pieces: Mapping[int, Piece], squares: Sequence[int], names: Sequence[str] = ()
) -> str:
    """Why no legal move follows `squares`, or starts on the only one.

    `names` are those that the move was written in, if not the variant's.
    """
    variant, legal = board.rule_set.variant, board.legal_moves
    if not legal:
        return "the game is over: there is no legal move"
    only = f"; {spell(legal[0], names)} is the only legal move" if len(legal) == 1 else ""
    choices, where = only or f"; legal moves: {list_moves(legal, names)}", f"in {variant.title}"
    if squares[0] < 0:
        return f"{where} no piece on that file can move so{choices}"
    origin = (names or variant.square_names)[squares[0]]
    if squares[0] not in pieces or pieces[squares[0]].color is not board.turn:
        return f"the side to move has no piece on {origin}{choices}"
    rule = _broken_rule(variant, pieces, squares) if len(squares) > 1 else ""
    if legal[0].is_capture:
        if unfinished := [move for move in legal if move.route_from(squares)]:
            return f"{where} the capture must go on: {list_moves(unfinished, names)}"
        if overrun := next((move for move in legal if move.path == tuple(squares[: len(move.path)])), None):
            crowned = ", where the man is crowned" * overrun.crowns
            return f"{where} the capture ends after {spell(overrun, names)}{crowned}"
        also = f"{rule}, and " if "cannot capture" in rule else ""
        priority = _priority(variant, len(legal[0].captured))
        return f"{where} {also}capture is compulsory: {list_moves(legal, names)}{priority}"
    if board.king_runs.get(board.turn) == (_MAX_RUN, squares[0]):
        return f"{where} a king may make only three steps in a row while its side has a man{choices}"
    if len(squares) == 1:
        return f"the piece on {origin} is blocked{choices}"
    broken = f"{where} {rule or 'a piece can pass another only by capturing it'}; the piece on {origin}"
    if own_moves := [move for move in legal if move.origin == squares[0]]:
        return f"{broken} can only play {list_moves(own_moves, names)}"
    return f"{broken} is blocked{choices}"
