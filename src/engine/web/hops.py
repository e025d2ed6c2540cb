"""A move as the page enters and animates it: hop by hop, with each hop's victim."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from engine._board import Move
from engine.board import Board
from engine.variants import Variant

Json = dict[str, Any]


def _between(variant: Variant, start: int, end: int) -> list[int | None]:
    (file, rank), (end_file, end_rank) = variant.coordinates(start), variant.coordinates(end)
    length = max(abs(end_file - file), abs(end_rank - rank))
    across, up = (end_file - file) // length, (end_rank - rank) // length
    return [variant.square_at(file + across * step, rank + up * step) for step in range(1, length)]


def describe_route(move: Move, route: Sequence[int]) -> Json:
    """A route of the move, or the start of one, with the victims in the order in which they fall."""
    victims: list[int] = []
    for start, end in pairwise(route):
        crossed = _between(move.variant, start, end)
        victims += [square for square in move.captured if square in crossed and square not in victims]
    return {"route": list(route), "victims": victims}


def describe_move(move: Move, start: Sequence[int] = ()) -> Json:
    """The whole move, along the route that begins with `start`."""
    return describe_route(move, move.route_from(start) or move.path) | {"move": str(move)}


def choices(board: Board, route: Sequence[int]) -> list[Json]:
    """The squares that may be picked after `route`, and what picking each means.

    A `hop` is the next landing, and any other choice is the end of a chain. A choice that leaves one move has `move`;
    a hop that leaves several has the longer `route`; an end shared by several has neither.
    """
    moves = [move for move in board.legal_moves if move.route_from(route)]
    found: dict[int, Json] = {}
    for square in range(1, board.variant.squares + 1):
        longer = [*route, square]
        fitting = [move for move in moves if move.route_from(longer)]
        if fitting:
            meaning = describe_move(fitting[0], longer) if len(fitting) == 1 else describe_route(fitting[0], longer)
            found[square] = {"hop": True} | meaning
        elif square != route[-1] and (ending := [move for move in moves if move.target == square]):
            found[square] = {"hop": False} | (describe_move(ending[0], route) if len(ending) == 1 else {})
    return [{"square": square} | meaning for square, meaning in found.items()]
