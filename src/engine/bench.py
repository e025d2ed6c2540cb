"""The search benchmark: fixed positions, searched from a clean state."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.board import Board
from engine.paths import SHIPPED_DATA
from engine.results import SearchResult
from engine.search import Engine
from engine.variants import Variant

DEFAULT_DEPTH = 16
_BRANCHING_SPAN = 6  # plies; single iterations vary too much


class Run(NamedTuple):
    """One position's search. `iterations` holds the result after each whole depth, from 1."""

    phase: str
    fen: str
    iterations: list[SearchResult]
    result: SearchResult

    @property
    def branching(self) -> float:
        """The factor by which each further ply multiplied the nodes, over the last few depths."""
        span = min(_BRANCHING_SPAN, len(self.iterations) - 1)
        if span < 1:
            return 1.0
        return float((self.iterations[-1].nodes / self.iterations[-1 - span].nodes) ** (1 / span))


def positions(variant: Variant) -> list[tuple[str, str]]:
    """The phase and FEN of each of the variant's positions."""
    rows = (line.split() for line in (SHIPPED_DATA / "bench.txt").read_text(encoding="ascii").splitlines())
    return [(row[1], row[2]) for row in rows if variant.name in row[0].split(",")]


def run_bench(
    variant: Variant,
    *,
    depth: int | None = None,
    movetime: float | None = None,
    threads: int = 1,
    hash_mb: int = 16,
    boards: Sequence[tuple[str, Board]] | None = None,
) -> Iterator[Run]:
    """With one thread and a depth, the nodes are the same on every machine: their total is the search's signature.

    `boards`, each with a name, replace the variant's own positions.
    """
    if depth is None and movetime is None:
        depth = DEFAULT_DEPTH
    with Engine(variant, hash_mb, threads, endgame_pieces=0) as engine:
        for phase, board in boards or [(phase, Board(variant, fen)) for phase, fen in positions(variant)]:
            engine.new_game()
            reports: list[SearchResult] = []
            result = engine.search(board, depth=depth, movetime=movetime, on_info=reports.append)
            cut_short = result.depth != depth
            yield Run(phase, board.fen(), reports[:-1] if cut_short else reports, result)
