"""How many problems an engine solves, and how soon."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from engine._board import Move
from engine.protocols.player import Thought
from engine.workbench.searches import Attempt


class Suite(NamedTuple):
    solutions: list[Thought | None]  # for each problem, the report from which the engine held to the key
    solved: int
    mean_seconds: float | None  # over those that it solved

    @classmethod
    def of(cls, attempts: Iterable[Attempt], keys: Iterable[Move]) -> "Suite":
        solutions = [attempt.settled_on(key) for attempt, key in zip(attempts, keys, strict=True)]
        times = [each.seconds for each in solutions if each]
        return cls(solutions, len(times), fmean(times) if times else None)
