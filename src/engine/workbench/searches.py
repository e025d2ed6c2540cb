"""Has an engine search positions, for `bench` and `suite`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.protocols.clients import open_player
from engine.protocols.errors import EngineError, EngineRefusedError
from engine.protocols.player import Player, PlayResult, Thought
from engine.protocols.spec import EngineSpec, Limits
from engine.variants import Variant

_MAX_THOUGHTS = 10_000  # of one search


class Attempt(NamedTuple):
    """One search. If the engine failed there is no `result`, and `fault` says why."""

    engine: str
    result: PlayResult | None
    thoughts: Sequence[Thought] = ()
    fault: str = ""

    def seconds_to_depth(self) -> dict[int, float]:
        """When each depth was first reported. A depth that an engine passed over counts with the next."""
        times: dict[int, float] = {}
        for thought in self.thoughts:
            for depth in range(len(times) + 1, min(thought.depth or 0, _MAX_THOUGHTS) + 1):
                times[depth] = thought.seconds
        return times

    def settled_on(self, key: Move) -> Thought | None:
        """The report from which the engine held to the move. None if it played another."""
        if self.result is None or self.result.move != key:
            return None
        first = Thought(self.result.seconds, self.result.score, self.result.depth, self.result.nodes)
        for thought in reversed([each for each in self.thoughts if each.pv]):
            if thought.pv[0] != key:
                break
            first = thought
        return first


def attempts(spec: EngineSpec, boards: Sequence[Board], limits: Limits) -> Iterator[Attempt]:
    """Each board from a new game. The SPEC's own limits replace the others, and an engine that fails is restarted."""
    players: dict[Variant, Player] = {}
    with ExitStack() as stack:
        for board in boards:
            if board.variant not in players:
                players[board.variant] = stack.enter_context(open_player(spec, board.variant))
            player = players[board.variant]
            try:
                yield _attempt(player, board, spec.limits or limits)
            except EngineRefusedError:
                raise
            except EngineError as error:
                yield Attempt(player.name, None, fault=str(error))
                player.restart()


def _attempt(player: Player, board: Board, limits: Limits) -> Attempt:
    thoughts: list[Thought] = []

    def keep(thought: Thought) -> None:
        thoughts[_MAX_THOUGHTS:] = [thought]

    player.new_game()
    return Attempt(player.name, player.play(board, limits, on_thought=keep), thoughts)
