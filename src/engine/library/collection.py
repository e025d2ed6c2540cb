"""A file or a folder of games, and what its index knows of each."""

import json
import os
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.board import Board
from engine.library._trails import first_matches
from engine.library.contents import FACTS, VISIT, position_key
from engine.library.index import open_index
from engine.library.terms import words
from engine.variants import VARIANTS, Variant, get_variant


class Entry(NamedTuple):
    """A game. `number` counts from 1 in its file."""

    file: str
    number: int
    variant: str
    white: str
    black: str
    event: str
    date: str
    result: str
    move: str = ""  # before which it reaches what was searched for, such as "23" or "23..."


class Visits(NamedTuple):
    """The first of each game that reaches a position."""

    places: NDArray[np.intp]  # of the games, in order and from 0
    plies: NDArray[np.uint16]
    following: NDArray[np.uint32]  # see `next_code`


class Collection:
    """It is indexed when first opened, and again after it has changed. Any thread may ask it.

    Games are numbered from 1, on through all the files of a folder. `facts` has an array for each field of FACTS.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        variant: str | Variant | None = None,
        *,
        encoding: str | None = None,
        on_game: Callable[[int], object] = lambda number: None,
    ) -> None:
        self.path, self._lock = Path(path), threading.Lock()
        self._index = open_index(self.path, None if variant is None else get_variant(variant), encoding, on_game)
        ((self.bad_games, inferred, files),) = self._rows("SELECT bad_games, inferred, files FROM about")
        self.inferred: Counter[str] = Counter(json.loads(inferred))  # the games whose variant was, by its name
        self._games_before = {str(self.path / name): before for name, before in json.loads(files).items()}
        batches = self._rows("SELECT facts FROM batches ORDER BY place")
        facts = np.frombuffer(b"".join(rows for (rows,) in batches), FACTS)
        self.facts = {field: facts[field].copy() for field in FACTS.names or ()}

    def __len__(self) -> int:
        return len(self.facts["lead"])

    @property
    def variants(self) -> Counter[Variant]:
        """Its games by their variant. A game that a folder holds in several files counts once."""
        counts = np.bincount(self.facts["variant"][~self.facts["is_copy"]]).tolist()
        return +Counter(dict(zip(VARIANTS.values(), counts, strict=False)))

    def close(self) -> None:
        self._index.close()

    def _check_number(self, number: int) -> None:
        if not 1 <= number <= len(self):
            raise IndexError(f"there is no game {number}: the games are numbered from 1 to {len(self)}")

    def entry(self, number: int) -> Entry:
        self._check_number(number)
        files = list(self._games_before.items())
        file, before = files[bisect_left(files, number, key=lambda each: each[1]) - 1]
        return Entry(file, number - before, *self._rows("SELECT * FROM games WHERE number = ?", number)[0][1:])

    def number_of(self, entry: Entry) -> int | None:
        """None for a game of another collection."""
        return self._games_before[entry.file] + entry.number if entry.file in self._games_before else None

    def text(self, number: int) -> str:
        """The game as the file has it, with a `*` if it had no end."""
        self._check_number(number)
        return str(self._rows("SELECT text FROM texts WHERE number = ?", number)[0][0], "utf-8")

    def named(self, field: str, name: str) -> NDArray[np.bool_]:
        """For each game, whether its `white`, `black` or `event` holds all the words of the name."""
        first, *others = words(name) or [name]
        rows = self._rows("SELECT number, words FROM names WHERE instr(words, ?)", first)
        return np.isin(self.facts[field], [number for number, text in rows if all(word in text for word in others)])

    def visits(self, board: Board) -> Visits:
        key = position_key(board)
        query = "SELECT data FROM visits INDEXED BY visits_by_last WHERE last >= ? AND first <= ? ORDER BY place"
        rows = self._rows(query, key, key)
        visits = np.frombuffer(b"".join(data for (data,) in rows), VISIT)
        found = np.flatnonzero(visits["key"] == key)
        firsts = found[np.diff(visits["game"][found], prepend=0) != 0]
        return Visits(visits["game"][firsts].astype(np.intp) - 1, visits["ply"][firsts], visits["next"][firsts])

    def first_plies(self, pattern: Board | None, material: tuple[int, ...] | None) -> NDArray[np.int32]:
        """For each game, when the pattern's pieces first stand so with that material, or -1."""
        plies, done = np.empty(len(self), np.int32), 0
        with self._lock:
            for (trails,) in self._index.execute("SELECT trails FROM batches ORDER BY place"):
                done += first_matches(trails, plies[done:], pattern.bitboards if pattern else (0, 0, 0), material)
        return plies

    def _rows(self, query: str, *arguments: object) -> list[Any]:
        with self._lock:
            return self._index.execute(query, arguments).fetchall()
