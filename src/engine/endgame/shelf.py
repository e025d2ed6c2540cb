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
    """Tables of up to `checked_pieces` are read through at once; the others are checked as they are used."""

    def __init__(self, variant: Variant, folder: Path, checked_pieces: int = 0) -> None:
        self.variant, self.folder = variant, folder
        self.indexer = Indexer(rule_set_for(variant))
        self.prober = Prober(self.indexer)
        self.files: dict[Material, TableFile] = {}
        self._refused: dict[Material, DatabaseError] = {}
        self._horizons: dict[int, Horizons] = {}  # by the count of idle moves
        names = {name for name, _, _ in _listing(folder)}
        for material in materials(MAX_PIECES if names else 0, variant):
            if f"{material}{SUFFIX}" in names:
                try:
                    self.open(material, read_all=material.pieces <= checked_pieces)
                except DatabaseError as error:
                    self._refused[material] = error.with_traceback(None)

    def open(self, material: Material, *, read_all: bool = False) -> None:
        file = open_table(table_path(self.folder, material), self.variant, material)
        if read_all:
            for reader in file.readers:
                reader.check()
        if file.fault:
            raise file.fault
        longest = max(tally.longest for tally in file.tallies) + 1  # for a loss
        self.prober.add(Numbering(self.indexer, material), file.readers, min(max(longest, 2), DRAW))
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
                horizons.add(numbering(material), list(map(numbering, material.successors())))
            self._horizons[rule_set.no_progress_moves] = horizons
        return horizons

    def faults(self) -> list[DatabaseError]:
        """The files that were refused, and those found damaged since."""
        return [*self._refused.values(), *(file.fault for file in self.files.values() if file.fault)]


_in_use: "WeakValueDictionary[object, Shelf]" = WeakValueDictionary()


def shared_shelf(variant: Variant, folder: Path) -> Shelf:
    """What has been read of a table stays in memory, so all who read the same files in a process share them."""
    key = (variant, folder.absolute(), _listing(folder))
    shelf = _in_use.get(key) or Shelf(variant, folder)
    _in_use[key] = shelf
    return shelf
