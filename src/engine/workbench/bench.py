"""How deep and how fast an engine searches fixed positions."""

from collections.abc import Iterable
from statistics import geometric_mean, mean
from typing import NamedTuple

from engine._support.paths import SHIPPED_DATA
from engine.board import Board
from engine.protocols.player import Thought
from engine.protocols.spec import EngineSpec
from engine.search import Limits
from engine.variants import Variant, get_variant
from engine.workbench.searches import Attempt

SIGNATURE_LIMITS = Limits(depth=16)
_BRANCHING_SPAN = 6  # plies; single iterations vary too much


def bench_positions(variant: str | Variant) -> list[tuple[str, Board]]:
    """The variant's own, each with its phase of the game."""
    rows = (line.split() for line in (SHIPPED_DATA / "bench.txt").read_text(encoding="ascii").splitlines())
    return [(row[1], Board(variant, row[2])) for row in rows if get_variant(variant).name in row[0].split(",")]


def bare_engine(threads: int = 1, hash_mb: int = 16) -> EngineSpec:
    """Crownhead with no tables. With one thread and a depth, its nodes are the search's signature."""
    return EngineSpec(options={"Threads": str(threads), "Hash": str(hash_mb), "EndgamePieces": "0"}, in_game=False)


def _branching(depths: list[Thought]) -> float | None:
    span = min(_BRANCHING_SPAN, len(depths) - 1)
    if span < 1:
        return 1.0 if depths else None
    first, last = depths[-1 - span].nodes, depths[-1].nodes
    return float((last / first) ** (1 / span)) if first and last and min(first, last) > 0 else None


class Bench(NamedTuple):
    """The figures of some searches. What an engine does not report is None."""

    nodes: int | None
    seconds: float
    nps: int | None
    depth: float | None  # the mean
    branching: float | None  # the factor by which each further ply multiplied the nodes, over the last few
    time_to_depth: list[float]  # mean seconds to each depth from 1, as far as most positions got
    failures: int

    @classmethod
    def of(cls, attempts: Iterable[Attempt]) -> "Bench":
        """A proven result is searched to any depth in no time, so it counts towards the depth only if all are."""
        attempts = list(attempts)
        done = [(each.result, each.by_depth()) for each in attempts if each.result]
        unproven = [pair for pair in done if not (pair[0].score and pair[0].score.is_decisive)] or done
        counted = [result for result, _ in done if result.nodes]
        nodes, counted_seconds = sum(each.nodes or 0 for each in counted), sum(each.seconds for each in counted)
        last_depths = [result.depth for result, _ in unproven if result.depth]
        factors = [factor for _, depths in done if (factor := _branching(depths))]
        searches = sorted((depths for _, depths in unproven), key=len)
        reached = len(searches[(len(searches) - 1) // 2]) if searches else 0
        return cls(
            nodes or None,
            sum(result.seconds for result, _ in done),
            round(nodes / counted_seconds) if counted_seconds else None,
            mean(last_depths) if last_depths else None,
            geometric_mean(factors) if factors else None,
            [mean(each[index].seconds for each in searches if len(each) >= reached) for index in range(reached)],
            len(attempts) - len(done),
        )
