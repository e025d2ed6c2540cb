"""Has an engine search positions, for `bench` and `suite`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.protocols.clients import open_player
from engine.protocols.errors import EngineError, EngineRefusedError
from engine.protocols.player import Player, PlayResult, Thought
from engine.protocols.spec import EngineSpec
from engine.search import Limits

_MAX_THOUGHTS = 10_000  # of one search


class Attempt(NamedTuple):
    """One search. If the engine failed there is no `result`, and `fault` says why."""

    engine: str
    board: Board
    result: PlayResult | None
    thoughts: Sequence[Thought] = ()
    fault: str = ""

    def by_depth(self) -> list[Thought]:
        """The first report of each depth from 1. A depth that an engine passed over counts with the next."""
        firsts: list[Thought] = []
        for thought in self.thoughts:
            firsts += [thought] * (min(thought.depth or 0, _MAX_THOUGHTS) - len(firsts))
        return firsts

    def settled_on(self, is_right: Callable[[Move], bool]) -> Thought | None:
        """The report from which the engine held to right moves. None if it played another."""
        if self.result is None or not is_right(self.result.move):
            return None
        first = Thought(self.result.seconds, self.result.score, self.result.depth, self.result.nodes)
        for thought in reversed([each for each in self.thoughts if each.pv]):
            if not is_right(thought.pv[0]):
                break
            first = thought
        return first


def attempts(spec: EngineSpec | str, boards: Iterable[Board], limits: Limits) -> Iterator[Attempt]:
    """Each board from a new game. The SPEC's own limits replace the others, and an engine that fails is restarted."""
    spec = EngineSpec.parse(spec) if isinstance(spec, str) else spec
    for variant, run in groupby(boards, key=lambda board: board.variant):
        with open_player(spec, variant) as player:
            for board in run:
                try:
                    yield _attempt(player, board, spec.limits or limits)
                except EngineRefusedError:
                    raise
                except EngineError as error:
                    yield Attempt(player.name, board, None, fault=str(error))
                    player.restart()


def _attempt(player: Player, board: Board, limits: Limits) -> Attempt:
    thoughts: list[Thought] = []

    def keep(thought: Thought) -> None:
        thoughts[_MAX_THOUGHTS:] = [thought]

    player.new_game()
    return Attempt(player.name, board, player.play(board, limits, on_thought=keep), thoughts)
