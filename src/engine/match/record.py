"""What is kept of a finished game."""

from dataclasses import astuple, dataclass
from typing import NamedTuple

from engine.pieces import Outcome
from engine.protocols.player import PlayResult
from engine.search import Limits

CRASH, STALL, TIME_FORFEIT, ILLEGAL_MOVE = FORFEITS = ("crash", "stall", "time forfeit", "illegal move")


@dataclass(slots=True)
class Effort:
    """Totals over an engine's moves that were not forced. Times are microseconds."""

    moves: int = 0
    time: int = 0
    longest: int = 0
    depth_moves: int = 0
    depth: int = 0
    node_time: int = 0  # of the moves that came with a node count
    nodes: int = 0
    past_depth: int = 0  # moves that went past the limit
    past_nodes: int = 0

    def count(self, result: PlayResult, limits: Limits) -> None:
        too_deep, too_many_nodes = result.overruns(limits)
        self.past_depth += too_deep
        self.past_nodes += too_many_nodes
        time = round(result.seconds * 1e6)
        self.moves += 1
        self.time += time
        self.longest = max(self.longest, time)
        # A proven result is searched to any depth in no time, which says nothing of the engine.
        if result.depth and 0 < result.depth < 10_000 and not (result.score and result.score.is_decisive):
            self.depth_moves += 1
            self.depth += result.depth
        if result.nodes and 0 < result.nodes < 2**63:
            self.node_time += time
            self.nodes += result.nodes

    def __add__(self, other: "Effort") -> "Effort":
        total = Effort(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))
        total.longest = max(self.longest, other.longest)
        return total


class GameRecord(NamedTuple):
    """`detail` explains a forfeit, and `dialogue` then holds the last lines exchanged with the engine at fault."""

    number: int
    outcome: Outcome
    efforts: tuple[Effort, Effort]  # White's and Black's
    pdn: str = ""
    detail: str = ""
    dialogue: tuple[str, ...] = ()
    names: tuple[str, str] = ("", "")  # White's and Black's
    log: str = ""  # if the match keeps one
