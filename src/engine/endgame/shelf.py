"""The table files of one folder, opened and joined to a prober."""

import os
from functools import cache, partial
from pathlib import Path
from weakref import WeakValueDictionary

from engine._rules import RuleSet
from engine.board import rule_set_for
from engine.endgame._index import Indexer, Numbering
from engine.endgame._lookahead import Horizons
from engine.endgame._probe import DRAW, MAX_PIECES, Prober
from engine.endgame.files import SUFFIX, DatabaseError, TableFile, open_table, table_path
from engine.endgame.material import Material, materials
from engine.variants import Variant


def _listing(folder: Path) -> frozenset[tuple[str, int, int]]:
    """The name, size and time of each table file."""
    try:
        with os.scandir(folder) as entries:
            found = [
                (entry.name, entry.stat(follow_symlinks=False)) for entry in entries if entry.name.endswith(SUFFIX)
            ]
    except OSError:
        return frozenset()
    return frozenset((name, status.st_size, status.st_mtime_ns) for name, status in found)


class Shelf:
    """Only their headers are read at once. The rest is checked as it is used."""

    def __init__(self, variant: Variant, folder: Path, cache_mb: int) -> None:
        self.variant, self.folder = variant, folder
        self.indexer = Indexer(rule_set_for(variant))
        self.prober = Prober(self.indexer, cache_mb)
        self.files: dict[Material, TableFile] = {}
        self._refused: dict[Material, DatabaseError] = {}
        self._horizons: dict[int, Horizons] = {}  # by the count of idle moves
        names = {name for name, _, _ in _listing(folder)}
        for material in materials(MAX_PIECES if names else 0, variant):
            if f"{material}{SUFFIX}" in names:
                try:
                    self.open(material)
                except DatabaseError as error:
                    self._refused[material] = error.with_traceback(None)

    def open(self, material: Material) -> None:
        file = open_table(table_path(self.folder, material), self.variant, material)
        longest = max(tally.longest for tally in file.tallies) + 1  # for a loss
        self.prober.add(
            Numbering(self.indexer, material), file.readers, min(max(longest, 2), DRAW), *file.counting, file.doubted
        )
        self.files[material] = file
        self._refused.pop(material, None)
        self._horizons = {}

    def horizons(self, rule_set: RuleSet) -> Horizons:
        """How far each table's wins can be trusted under those draw rules."""
        if rule_set.variant is not self.variant:
            raise ValueError("the board is of another variant")
        horizons = self._horizons.get(rule_set.no_progress_moves)
        if horizons is None:
            horizons, numbering = Horizons(self.prober, rule_set), cache(partial(Numbering, self.indexer))
            for material in sorted(self.files, key=lambda each: (each.pieces, each.white_men + each.black_men)):
                successors = list(map(numbering, material.successors()))
                horizons.add(numbering(material), successors, self.files[material].readers)
            self._horizons[rule_set.no_progress_moves] = horizons
        return horizons

    def faults(self) -> list[DatabaseError]:
        """The files that were refused, and those found damaged since."""
        return [*self._refused.values(), *(file.fault for file in self.files.values() if file.fault)]

    def has_seen(self, material: Material) -> bool:
        """Whether its file was there, sound or not."""
        return material in self.files or material in self._refused

    def why_no_answer(self, material: Material) -> DatabaseError:
        contradiction = DatabaseError(table_path(self.folder, material), "contradicts the other tables")
        return next(iter(self.faults()), contradiction)


_in_use: "WeakValueDictionary[object, Shelf]" = WeakValueDictionary()


def shared_shelf(variant: Variant, folder: Path, cache_mb: int) -> Shelf:
    """All in a process who read the same files, with a cache of the same size, share that cache."""
    key = (variant, folder.absolute(), _listing(folder), cache_mb)
    shelf = _in_use.get(key) or Shelf(variant, folder, cache_mb)
    _in_use[key] = shelf
    return shelf
