"""Tells a user which tables are lacking, what they cost and what to type."""

from typing import TYPE_CHECKING

from engine._support.checks import physical_memory
from engine._support.text import rough_duration, rough_size
from engine.board import Board
from engine.endgame._probe import EXACT_PIECES, MAX_PIECES
from engine.endgame.database import Database
from engine.variants import Variant

if TYPE_CHECKING:
    from engine.endgame.building.costs import Estimate


def build_command(variant: Variant) -> str:
    return f"crownhead endgame build --variant {variant} --pieces {EXACT_PIECES}"


def _cost(database: Database, board: Board) -> "Estimate | None":
    """None if the board has its tables. Raises ValueError, with the reason, if it cannot have them on this machine."""
    cost, memory = database.cost_to_settle(board), physical_memory()
    if cost.tables and memory and cost.memory_bytes > memory:
        raise ValueError(
            f"its tables need {rough_size(cost.memory_bytes)} of memory, and there are {rough_size(memory)}"
        )
    return cost if cost.tables else None


def _advice(board: Board, cost: "Estimate") -> str:
    command = f"crownhead endgame build --variant {board.variant} --for {board.fen()}"
    command = build_command(board.variant) if sum(board.material) <= EXACT_PIECES else command
    time, disk = rough_duration(cost.seconds), rough_size(cost.disk_bytes)
    return f"to build them in about {time} and {disk} of disk, run {command}"


def how_to_settle(database: Database, board: Board) -> str | None:
    """None if the board has its tables. Raises ValueError, with the reason, if it cannot have them on this machine."""
    cost = _cost(database, board)
    return cost and _advice(board, cost)


def cost_of_settling(board: Board) -> "Estimate | None":
    """For a position that only a search answers, and that tables could settle. Small endings need no build."""
    if not EXACT_PIECES < sum(board.material) <= MAX_PIECES or board.is_game_over():
        return None
    database = Database(board.variant)
    try:
        return _cost(database, board) if database.prober.value(board) is None else None
    except ValueError:
        return None


def suggestion_for(board: Board) -> str | None:
    cost = cost_of_settling(board)
    return cost and f"Endgame tables would settle this position: {_advice(board, cost)}"
