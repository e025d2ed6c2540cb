"""The tables of endings with up to four pieces, which an engine builds when a search first starts from one.

They are kept apart from the user's databases and serve only at the root. So whether they are on disk yet changes how
long a search with no time limit takes, and never its answer.
"""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from engine._support.paths import data_home
from engine.board import Board
from engine.variants import Variant

if TYPE_CHECKING:
    from engine.endgame.advice import Adviser

MAX_PIECES = 4
_POLL_SECONDS = 0.001
_ABANDON_SECONDS = 60  # after which a paused build frees its memory; the tables that it finished stay


class _Abandoned(Exception):
    pass


class SmallEndings:
    """A build runs in a thread of its own, but goes on only while a search waits for it: never in the foe's time."""

    def __init__(self, variant: Variant, cache_mb: int) -> None:
        self._variant, self._cache_mb = variant, cache_mb
        self._adviser: Adviser | None = None
        self._builder: threading.Thread | None = None
        self._is_awaited = threading.Event()
        self._settled: set[tuple[int, ...]] = set()  # the materials for which all has been done
        self.failure: str | None = None

    def adviser_for(self, board: Board, threads: int, may_wait: Callable[[], bool]) -> "Adviser | None":
        while board.material not in self._settled and not self.failure and may_wait():
            if not (self._builder and self._builder.is_alive()):
                self._builder = threading.Thread(target=self._provide, args=(board.material, threads), daemon=True)
                self._builder.start()
            self._is_awaited.set()
            self._builder.join(_POLL_SECONDS)
        return self._adviser

    def forget(self) -> None:
        if self._adviser:
            self._adviser.forget()

    def _pause(self, *progress: object) -> None:
        if not self._is_awaited.wait(_ABANDON_SECONDS):
            raise _Abandoned
        self._is_awaited.clear()

    def _provide(self, counts: tuple[int, ...], threads: int) -> None:
        try:
            from engine.endgame.advice import Adviser
            from engine.endgame.building.builder import Builder
            from engine.endgame.material import Material, materials_for

            folder = data_home() / "small-endings" / self._variant.name
            builder = Builder(self._variant, folder, materials_for(Material(*counts), self._variant), threads)
            if builder.todo:
                builder.build(self._pause)
            self._adviser = Adviser(self._variant, folder, MAX_PIECES, self._cache_mb)
            self._settled.add(counts)
        except _Abandoned:
            pass
        except Exception as error:  # Whatever it was, the search must not wait for ever.
            self.failure = f"small endings are searched, since their tables cannot be built: {error}"
