"""Builds endgame tables for the page: one build at a time, which goes on when its tab has closed."""

import threading

from engine._support.text import rough_duration, rough_size
from engine.board import Board
from engine.endgame import Database, Material
from engine.endgame.suggestions import cost_of_settling
from engine.web.hops import Json


class _Stopped(Exception):
    pass


def offer_for(board: Board) -> str | None:
    """What it would cost to have tables for the position, if it lacks them and could have them."""
    cost = cost_of_settling(board)
    if cost is None:
        return None
    memory, disk = rough_size(cost.memory_bytes), rough_size(cost.disk_bytes)
    return f"about {rough_duration(cost.seconds)}, {memory} of memory and {disk} of disk"


class Builds:
    def __init__(self) -> None:
        self._lock, self._is_stopping = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._share, self._error = 0.0, ""

    def state(self) -> Json:
        is_running = self._thread is not None and self._thread.is_alive()
        is_stopping = self._is_stopping.is_set()
        return {"isRunning": is_running, "isStopping": is_stopping, "share": self._share, "error": self._error}

    def start(self, board: Board) -> None:
        with self._lock:
            if self.state()["isRunning"]:
                raise ValueError("other tables are being built: wait for them, or stop that build")
            if cost_of_settling(board) is None:
                raise ValueError("this position has its tables already, or cannot have any")
            self._share, self._error = 0, ""
            self._is_stopping.clear()
            self._thread = threading.Thread(target=self._build, args=(board,), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """It ends after the work in hand, and a later build goes on from there."""
        self._is_stopping.set()

    def _build(self, board: Board) -> None:
        try:
            Database(board.variant).build(board, progress=self._progress)
        except _Stopped:
            pass
        except Exception as error:  # Nobody but the page could hear of it.
            self._error = str(error) or type(error).__name__

    def _progress(self, material: Material, done: int, total: int) -> None:
        self._share = done / total
        if self._is_stopping.is_set():
            raise _Stopped
