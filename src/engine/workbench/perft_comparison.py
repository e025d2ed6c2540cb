"""Checks another engine's move generator against ours."""

from collections import Counter
from typing import NamedTuple

from engine._board import Move
from engine._moves.perft import Perft
from engine.board import Board
from engine.errors import MoveError, quoted
from engine.protocols.errors import EngineRefusedError, EngineStallError
from engine.protocols.player import Player

_FIRST_ANSWER_SECONDS = 5.0


class Difference(NamedTuple):
    """The position at fault, the moves that lead to it, and what is wrong there."""

    fen: str
    line: list[str]
    fault: str
    move: str = ""


class Comparison(NamedTuple):
    ours: int
    theirs: int
    difference: Difference | None


def compare(player: Player, perft: Perft, board: Board, depth: int, timeout: float) -> Comparison:
    """`timeout` is the seconds to wait for each of the engine's counts."""
    try:
        player.perft(board, 1, min(timeout, _FIRST_ANSWER_SECONDS))
    except EngineStallError:
        raise EngineRefusedError(f"{player.name} has no perft: no 'Nodes searched' came after go perft 1") from None
    board, ours, theirs = board.copy(), perft.divide(board, depth), player.perft(board, depth, timeout)
    totals = sum(ours.values()), sum(leaves for _, leaves in theirs)
    while True:
        counts, fault = _match_up(board, ours, theirs, perft.routes)
        suspects = [move for move in ours if ours[move] != counts[move]]
        if not fault and suspects and depth == 1:
            move = suspects[0]
            fault = f"it counts {move} {counts[move]} times, not {ours[move]}", str(move)
        if not fault and not suspects and board.ply:
            fault = "it is right here, but not when it counts from the position before: check how it undoes moves", ""
        if fault or not suspects:
            return Comparison(*totals, fault and Difference(board.fen(), list(map(str, board.move_stack)), *fault))
        board.push(suspects[0])
        depth -= 1
        ours, theirs = perft.divide(board, depth), player.perft(board, depth, timeout)


def _match_up(
    board: Board, ours: dict[Move, int], theirs: list[tuple[str, int]], routes: bool
) -> tuple[Counter[Move], tuple[str, str] | None]:
    """Their count for each move, and anything wrong with the moves themselves."""
    counts: Counter[Move] = Counter()
    for text, leaves in theirs:
        try:
            move = board.parse_move(text)
        except MoveError as error:
            return counts, (f"it has {quoted(text)}, but {getattr(error, 'reason', error)}", text)
        if move in counts and not routes:
            advice = ": if it counts each route of a capture, pass --routes" * move.is_capture
            return counts, (f"it has {move} twice{advice}", str(move))
        counts[move] += leaves
    missing = next((move for move in ours if move not in counts), None)
    return counts, None if missing is None else (f"it lacks {missing}", str(missing))
