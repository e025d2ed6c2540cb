"""The opening explorer: the collections that the server was started with, and the work that a page has open."""

import hashlib
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from engine._support.paths import data_home, replacing
from engine.board import Board
from engine.library import Collection, Entry
from engine.library.findings import Query, Selection
from engine.library.index import forget_indexes
from engine.variants import get_variant
from engine.web.hops import Json
from engine.web.views import describe_step
from engine.web.work.records import caption
from engine.web.work.shelf import Shelf

_KEPT_FILES = 4  # copies of what pages have open, with their indexes
_PAGE = 10


class _Indexed(NamedTuple):
    collection: Collection
    games: list[str]  # their ids in the store


class Explorer:
    def __init__(self, shelf: Shelf, collections: Sequence[Collection]) -> None:
        self._shelf, self._collections = shelf, collections
        self._indexed: dict[str, _Indexed] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        for indexed in self._indexed.values():
            indexed.collection.close()

    def explore(self, board: Board, work: str | None, offset: int) -> Json:
        """A game of the work comes with its `id`, and any other with its `collection` and `number`."""
        with self._lock:
            own = self._index(work) if work and self._shelf.work(work).games > 1 else None
            collections = [own.collection, *self._collections] if own else self._collections
            found = Selection(collections, Query(board)).count_once().findings(board, offset + _PAGE)
        moves = [
            {"games": each.games, "white": each.white_wins, "draws": each.draws, "black": each.black_wins}
            | describe_step(board, each.move)
            for each in found.moves
        ]
        rows = [self._row(entry, own) for entry in found.entries[offset:]]
        return {"total": found.games, "offset": offset, "size": _PAGE, "rows": rows, "moves": moves}

    def _row(self, entry: Entry, own: _Indexed | None) -> Json:
        title, details = caption(
            get_variant(entry.variant), entry.white, entry.black, entry.event, entry.date, entry.result
        )
        row = {"title": title, "details": details}
        if own and (number := own.collection.number_of(entry)):
            return row | {"id": own.games[number - 1]}
        places = ({"collection": at, "number": each.number_of(entry)} for at, each in enumerate(self._collections))
        return row | next(place for place in places if place["number"])

    def _index(self, work: str) -> _Indexed:
        name = hashlib.sha256(f"{work} {self._shelf.work(work).edition}".encode()).hexdigest()[:24]
        if name not in self._indexed:
            records, folder = self._shelf.records(work, with_copies=False), data_home() / "library" / "opened"
            variants = {record.variant for _, record, _ in records}
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name) as file:
                file.writelines(f"{record.text}\n".encode() for _, record, _ in records)
            collection = Collection(folder / name, variants.pop() if len(variants) == 1 else None, encoding="utf-8")
            self._indexed[name] = _Indexed(collection, [game for game, _, _ in records])
            self._forget_old_files()
        return self._indexed[name]

    def _forget_old_files(self) -> None:
        folder = data_home() / "library" / "opened"
        copies = [path for path in folder.iterdir() if re.fullmatch("[0-9a-f]{24}", path.name)]
        for path in sorted(copies, key=lambda path: path.stat().st_mtime)[:-_KEPT_FILES]:
            if old := self._indexed.pop(path.name, None):
                old.collection.close()
            forget_indexes(path)
            with suppress(OSError):  # Another server may have it open.
                path.unlink()
