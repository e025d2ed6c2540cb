"""How many problems an engine solves, and how soon."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from engine._board import Move
from engine.pdn.game import Game, Node
from engine.protocols.player import Thought
from engine.search import Engine, Limits
from engine.solver.study import DECIDED, Study
from engine.workbench.searches import Attempt

_GOOD_NAGS, _BAD_NAGS = {1, 3}, {2, 4}
_CHECKING_LIMITS = Limits(nodes=3_000_000)


def _is_good(node: Node) -> bool:
    return node.mark in ("!", "!!") or bool(_GOOD_NAGS.intersection(node.nags))


def _is_bad(node: Node) -> bool:
    return node.mark in ("?", "??") or bool(_BAD_NAGS.intersection(node.nags))


class Task(NamedTuple):
    """An engine must play one of the `keys`, or, if there are none, any move but those to `avoid`."""

    keys: tuple[Move, ...] = ()
    avoid: tuple[Move, ...] = ()

    @classmethod
    def of(cls, game: Game) -> "Task":
        """By the first move and its alternatives. One that has no mark may be a mere try, and is no key."""
        first = game.nodes[0]
        others = [each.nodes[0] for each in first.variations if each.nodes and not each.setup]
        keys = [first] * (not _is_bad(first)) + list(filter(_is_good, others))
        return cls(tuple(each.move for each in keys), tuple(each.move for each in (first, *others) if _is_bad(each)))

    def accepts(self, move: Move) -> bool:
        return move not in self.avoid and (not self.keys or move in self.keys)


def _wins_as_fast(attempt: Attempt, task: Task) -> bool:
    """Whether the engine's move is proven to win, and no key sooner. Its own score only says whether to look."""
    result = attempt.result
    if not (result and result.move) or result.move in task.avoid or (result.score and result.score.expected < DECIDED):
        return False
    with Engine(attempt.board.variant) as engine:
        study = Study(engine, attempt.board, _CHECKING_LIMITS, [result.move, *task.keys])
        study.prove("win", [result.move])
        scores = [study.line_of(move).score for move in study.moves]
        return bool(study.reaches(result.move, "win")) and scores[0] == max(scores)


def _solution(attempt: Attempt, task: Task) -> Thought | None:
    if attempt.result and not task.accepts(attempt.result.move) and _wins_as_fast(attempt, task):
        task = task._replace(keys=(*task.keys, attempt.result.move))
    return attempt.settled_on(task.accepts)


class Suite(NamedTuple):
    solutions: list[Thought | None]  # for each problem, the report from which the engine held to a right move
    solved: int
    mean_seconds: float | None  # over those that it solved

    @classmethod
    def of(cls, attempts: Iterable[Attempt], keys: Iterable[Move | Task]) -> "Suite":
        tasks = (each if isinstance(each, Task) else Task((each,)) for each in keys)
        solutions = [_solution(attempt, task) for attempt, task in zip(attempts, tasks, strict=True)]
        times = [each.seconds for each in solutions if each]
        return cls(solutions, len(times), fmean(times) if times else None)
