"""The opening explorer: the collections that the server was started with, and the file that a page has open."""

import hashlib
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from starlette.exceptions import HTTPException

from engine._support.paths import data_home, replacing
from engine.board import Board
from engine.pieces import Color
from engine.variants import Variant
from engine.web.hops import Json, describe_move
from engine.web.trees import label

if TYPE_CHECKING:
    from engine.library import Collection

_KEPT_FILES = 4  # copies of what pages have opened, with their indexes
_LISTED_GAMES = 8


class Explorer:
    def __init__(self, collections: Sequence["Collection"]) -> None:
        self.collections = collections
        self._opened: dict[str, Collection] = {}
        self._lock = threading.Lock()

    def collect(self, data: bytes, variant: Variant | None) -> str:
        """Indexes a page's file, and returns the name by which to ask it."""
        from engine.library import Collection
        from engine.library.index import forget_indexes

        name, folder = hashlib.sha256(data + str(variant).encode()).hexdigest()[:24], data_home() / "library" / "opened"
        with self._lock:
            if name not in self._opened:
                folder.mkdir(parents=True, exist_ok=True)
                with replacing(folder / name) as file:
                    file.write(data)
                self._opened[name] = Collection(folder / name, variant)
                copies = [path for path in folder.iterdir() if re.fullmatch("[0-9a-f]{24}", path.name)]
                for path in sorted(copies, key=lambda path: path.stat().st_mtime)[:-_KEPT_FILES]:
                    if old := self._opened.pop(path.name, None):
                        old.close()
                    forget_indexes(path)
                    with suppress(OSError):  # Another server may have it open.
                        path.unlink()
        return name

    def explore(self, board: Board, opened: str | None) -> Json:
        """A game of the page's file comes with its `number` there, and any other with its `pdn`."""
        from engine.library import search

        with self._lock:
            if opened and opened not in self._opened:
                raise HTTPException(404, "the server no longer has that file")
            own = [self._opened[opened]] if opened else []
            found = search([*own, *self.collections], board, limit=_LISTED_GAMES)
        games = []
        for entry in found.entries:
            names = (entry.white, entry.black)[:: 1 if board.variant.first_mover is Color.WHITE else -1]
            texts = (each.text(number) for each in self.collections if (number := each.number_of(entry)))
            place = {"pdn": text} if (text := next(texts, None)) else {"number": entry.number}
            games.append(
                {"label": label(names[0], names[1], entry.event, entry.result), "variant": entry.variant, **place}
            )
        moves = [
            each._asdict() | describe_move(each.move) | {"text": board.short_text(each.move)} for each in found.moves
        ]
        return {"games": found.games, "moves": moves, "examples": games}
