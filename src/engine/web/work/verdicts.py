"""The coach's word on a move, as it is stored. A review is one for each move of a main line."""

from collections.abc import Sequence

from msgspec import Struct

from engine import pdn
from engine._board import Move
from engine.board import Board
from engine.coach import JudgedMove
from engine.coach.annotation import add_verdict, evaluation_text


class Verdict(Struct, frozen=True):
    mark: str
    reason: str  # it reads on from the move, in whole sentences
    share: float  # White's expected result after the move
    loss: float
    better: list[str] = []  # the line to have played in place of a mistake
    reply: str | None = None  # that the reason names
    evaluation: str = ""  # as `[%eval]` has it

    def better_moves(self, board: Board) -> list[Move]:
        board = board.copy()
        return [board.push(move) for move in self.better]


def verdict_of(move: JudgedMove, *, in_play: bool = False) -> Verdict:
    """A warning in play leaves the figures out."""
    judgement = move.judgement
    cost = f" {move.expectation}" if judgement.better and not in_play else ""
    return Verdict(
        judgement.mark,
        judgement.reason and f"{judgement.reason}.{cost}".rstrip(),
        move.white_expects,
        judgement.loss,
        [str(each) for each in move.better_moves()],
        str(judgement.punishment) if judgement.punishment else None,
        evaluation_text(move.white_score),
    )


def add_review(game: pdn.Game, review: Sequence[Verdict]) -> None:
    """Writes it into the game's notes, as `crownhead analyse` would."""
    for (board, node), verdict in zip(game.walk(), review, strict=True):
        if verdict.evaluation:
            node.set_command("eval", verdict.evaluation)
        add_verdict(node, board, verdict.mark, verdict.reason, verdict.better_moves(board))
