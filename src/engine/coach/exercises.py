"""Find the better move: a mistake that a review has found, set as a question."""

from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.coach.hints import Hint, explain
from engine.coach.judge import MISTAKE, is_a_gift, played_out
from engine.coach.reasons import allows
from engine.pdn.writer import move_text
from engine.results import Line
from engine.search import Engine

_NODES, _HASH_MB = 2_000_000, 16  # With one thread and an empty table, these give the same score every time.
_GOOD_ENOUGH = 0.05  # the most that an answer may cost of the expected result


class Answer(NamedTuple):
    is_right: bool
    reason: str  # it reads on from the move, and does not give the solution away
    punishment: Move | None = None  # the reply that the reason names


class Exercise:
    """`played` was `loss` worse than `better`. If that is not given, it is the best of the other moves."""

    def __init__(
        self, board: Board, played: Move | str, better: Move | str | None = None, loss: float = MISTAKE
    ) -> None:
        self.board, self.played, self.loss = board.copy(), board.parse_move(played), loss
        self.better = None if better is None else board.parse_move(better)

    def solution(self) -> Hint:
        with Engine(self.board.variant, _HASH_MB) as engine:
            return explain(engine, self.board, self._best(engine), self._line(engine, [self.played]))

    def judge(self, move: Move | str) -> Answer:
        """The review's move is right and the game's is wrong. Any other must be about as good as the review's, and
        clearly better than the game's."""
        board, move = self.board, self.board.parse_move(move)
        if move == self.played:
            return Answer(False, "is the move that was played")
        with Engine(board.variant, _HASH_MB) as engine:
            best, played = self._best(engine), self._line(engine, [self.played])
            if move == best.move:
                return Answer(True, explain(engine, board, best, played).reason)
            answer = self._line(engine, [move])
        is_better = answer.score.expected >= played.score.expected + min(_GOOD_ENOUGH, self.loss / 2)
        is_enough = answer.score.expected >= best.score.expected - _GOOD_ENOUGH
        if is_better and is_enough and not is_a_gift(board, answer, best):
            return Answer(True, f"is as good as the coach's move, {move_text(board, best.move)}")
        if reason := allows(board, answer, best):
            return Answer(False, reason, answer.pv[1])
        mistake = move_text(board, self.played)
        if is_better:
            return Answer(False, f"is better than {mistake}, but there is a stronger move")
        return Answer(False, f"is hardly better than {mistake}, if at all")

    def _best(self, engine: Engine) -> Line:
        others = [move for move in self.board.legal_moves if move != self.played]
        if not others:
            raise ValueError(f"there is no better move: {self.played} is the only legal one")
        return self._line(engine, [self.better] if self.better else others)

    def _line(self, engine: Engine, moves: list[Move]) -> Line:
        engine.new_game()
        return played_out(engine, self.board, engine.search(self.board, nodes=_NODES, searchmoves=moves).lines[0])
