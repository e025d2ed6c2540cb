"""Tells a user which tables are lacking, what they cost and what to type."""

from engine._support.checks import physical_memory
from engine._support.text import rough_duration, rough_size
from engine.board import Board
from engine.endgame._probe import EXACT_PIECES, MAX_PIECES
from engine.endgame.database import Database
from engine.variants import Variant


def build_command(variant: Variant) -> str:
    return f"crownhead endgame build --variant {variant} --pieces {EXACT_PIECES}"


def how_to_settle(database: Database, board: Board) -> str | None:
    """None if the board has its tables. Raises ValueError, with the reason, if it cannot have them on this machine."""
    cost, memory = database.cost_to_settle(board), physical_memory()
    if not cost.tables:
        return None
    if memory and cost.memory_bytes > memory:
        raise ValueError(
            f"its tables need {rough_size(cost.memory_bytes)} of memory, and there are {rough_size(memory)}"
        )
    command = f"crownhead endgame build --variant {board.variant} --for {board.fen()}"
    command = build_command(board.variant) if sum(board.material) <= EXACT_PIECES else command
    time, disk = rough_duration(cost.seconds), rough_size(cost.disk_bytes)
    return f"to build them in about {time} and {disk} of disk, run {command}"


def suggestion_for(board: Board) -> str | None:
    """For an answer that came from a search, and that tables could settle. Small endings need no command."""
    if not EXACT_PIECES < sum(board.material) <= MAX_PIECES or board.is_game_over():
        return None
    database = Database(board.variant)
    try:
        advice = how_to_settle(database, board) if database.prober.value(board) is None else None
    except ValueError:
        return None
    return advice and f"Endgame tables would settle this position: {advice}"
