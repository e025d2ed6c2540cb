"""Ends a game early: by both engines' scores, by its length or a repetition, or by the endgame databases."""

from dataclasses import dataclass

from engine._support.checks import check_range
from engine.board import Board
from engine.endgame import Database
from engine.endgame.suggestions import build_command
from engine.pieces import Color, Outcome
from engine.results import Score
from engine.variants import Variant

_MAX_VALUE = 100_000


@dataclass(frozen=True)
class ResignRule:
    """A win once each engine has put the same side at least `score` ahead on `moves` moves in a row."""

    score: int = 400
    moves: int = 4

    def __post_init__(self) -> None:
        check_range("score", self.score, 1, _MAX_VALUE)
        check_range("moves", self.moves, 1, _MAX_VALUE)


@dataclass(frozen=True)
class DrawRule:
    """A draw once move `after` is played and each engine has scored within `score` on `moves` moves in a row."""

    score: int = 5
    moves: int = 10
    after: int = 40

    def __post_init__(self) -> None:
        check_range("score", self.score, 0, _MAX_VALUE)
        check_range("moves", self.moves, 1, _MAX_VALUE)
        check_range("after", self.after, 0, _MAX_VALUE)


class PositionJudge:
    def __init__(self, variant: Variant, max_moves: int | None, endgames: bool) -> None:
        self._max_moves = max_moves
        self._database = Database(variant) if endgames else None
        if self._database and not self._database.pieces:
            raise ValueError(f"--endgames needs endgame tables: run {build_command(variant)}")

    def verdict(self, board: Board) -> Outcome | None:
        if self._database and (outcome := self._database.adjudicate(board)):
            return outcome
        if board.repetitions() >= board.variant.repetitions:  # Where the rules allow it, the game might never end.
            return Outcome(None, "adjudicated repetition")
        return Outcome(None, "move limit") if self._max_moves and board.ply >= 2 * self._max_moves else None


class ScoreJudge:
    """Follows one game. It must not be shown forced moves, for which engines give no score or a shallow one."""

    def __init__(self, resign: ResignRule | None, draw: DrawRule | None) -> None:
        self._resign, self._draw = resign, draw
        self._leader: Color | None = None
        self._won_streaks = [0, 0]  # by the colour that gave the scores
        self._level_streaks = [0, 0]

    def verdict(self, mover: Color, score: Score | None, ply: int) -> Outcome | None:
        """Takes the mover's score for the game's `ply`th ply."""
        if self._resign:
            decisive = score is not None and (abs(score.value) >= self._resign.score or score.is_decisive)
            leader = (mover if score.value > 0 else mover.opponent) if score and decisive else None
            if leader is not self._leader:
                self._leader, self._won_streaks = leader, [0, 0]
            self._won_streaks[mover] += decisive
            if min(self._won_streaks) >= self._resign.moves:
                return Outcome(leader, "adjudicated win")
        if self._draw:
            if score is None or abs(score.value) > self._draw.score:
                self._level_streaks = [0, 0]
            else:
                self._level_streaks[mover] += 1
            if min(self._level_streaks) >= self._draw.moves and ply >= 2 * self._draw.after:
                return Outcome(None, "adjudicated draw")
        return None
