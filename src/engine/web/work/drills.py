"""Positions in which the person went wrong. Each comes back after a day, and then after twice as long each time."""

import time
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.coach import Exercise
from engine.coach.judge import MISTAKE
from engine.pdn.writer import move_text
from engine.web.work.database import Database
from engine.web.work.shelf import NotFoundError
from engine.web.work.verdicts import Verdict

_DAY = 24 * 60 * 60
_AFTER_HELP = 10 * 60  # seconds
_LONGEST_STREAK = 16


class Drill(NamedTuple):
    variant: str
    fen: str
    played: str
    better: str | None = None  # A drill of release 1.1.0 has neither this nor the loss.
    loss: float | None = None
    streak: int = 0  # of right answers without help
    due: float = 0

    def exercise(self) -> Exercise:
        return Exercise(Board(self.variant, self.fen), self.played, self.better, self.loss or MISTAKE)


class Drills:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def add(self, board: Board, played: Move, verdict: Verdict) -> Drill:
        better = verdict.better[0] if verdict.better else None
        drill = Drill(board.variant.name, board.fen(), move_text(board, played), better, verdict.loss, 0, time.time())
        self._keep(drill)
        return drill

    def adopt(self, drill: Drill) -> None:
        """Unless that position has one already."""
        self._run("INSERT OR IGNORE INTO drills VALUES (?, ?, ?, ?, ?, ?, ?)", *drill)

    def all(self) -> list[Drill]:
        """The first that is due comes first."""
        return [Drill(*row) for row in self._run("SELECT * FROM drills ORDER BY due")]

    def find(self, variant: str, fen: str) -> Drill:
        for row in self._run("SELECT * FROM drills WHERE variant = ? AND fen = ?", variant, fen):
            return Drill(*row)
        raise NotFoundError("that drill is not in this data folder")

    def note_answer(self, drill: Drill, *, is_right: bool, is_helped: bool) -> None:
        now = time.time()
        if is_helped or not is_right:
            self._keep(drill._replace(streak=0, due=now + _AFTER_HELP * is_right))
        elif drill.due <= now:
            self._keep(
                drill._replace(streak=drill.streak + 1, due=now + _DAY * 2 ** min(drill.streak, _LONGEST_STREAK))
            )

    def _keep(self, drill: Drill) -> None:
        self._run("INSERT OR REPLACE INTO drills VALUES (?, ?, ?, ?, ?, ?, ?)", *drill)
