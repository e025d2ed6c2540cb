"""Names openings, and knows the moves that a coach must not blame: those drawn by lot, and sound theory."""

from functools import cache

from engine._board import Move
from engine._support.paths import SHIPPED_DATA
from engine.board import Board, after
from engine.match.openings import load_openings
from engine.search.book import Book
from engine.variants import Variant

_SOUND_MARGIN = 20  # below the book's best move; a man is 100


@cache
def _ballots(variant: Variant) -> dict[tuple[str, ...], str]:
    """Every beginning of one. Only a whole ballot has a name."""
    ballots = load_openings(variant, variant.ballots, None) if variant.ballots else []
    beginnings = {each.moves[:plies]: "" for each in ballots for plies in range(1, len(each.moves))}
    return beginnings | {each.moves: f"ballot {each.name.split()[-1]}" for each in ballots}


@cache
def _names(variant: Variant) -> dict[tuple[str, ...], str]:
    rows = (line.split("\t") for line in (SHIPPED_DATA / "opening-names.tsv").read_text(encoding="utf-8").splitlines())
    return {tuple(moves.split()): name for family, moves, name in rows if family == variant.family}


@cache
def _theory(variant: Variant) -> Book | None:
    path = SHIPPED_DATA / "books" / f"{variant}.book"
    return Book.read(path, variant) if path.is_file() else None


def _from_the_start(board: Board) -> tuple[str, ...]:
    return tuple(map(str, board.move_stack)) if board.root() == Board(board.variant) else ()


def opening_name(board: Board) -> str:
    """Of the game that led to the board, such as `Denny, ballot 57`. Empty if it has none."""
    moves = _from_the_start(board)[:12]
    beginnings = [moves[:plies] for plies in range(len(moves), 0, -1)]
    found = (
        next(filter(None, map(names.get, beginnings)), "") for names in (_names(board.variant), _ballots(board.variant))
    )
    return ", ".join(filter(None, found))


def is_theory(board: Board, move: Move) -> bool:
    reached = after(board, move)
    if reached.ply <= 3 and _from_the_start(reached) in _ballots(board.variant):
        return True
    book = _theory(board.variant)
    scores = book.scores(board) if book else {}
    return (
        bool(book and scores and book.scores(reached))
        and scores[move].value >= max(scores.values()).value - _SOUND_MARGIN
    )
