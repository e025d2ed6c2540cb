"""Divides a large table into stints of work, each of which is kept in a file of its own until the table is whole.

The division depends on the material alone, so a build that was cut short can go on with any threads or workers.
"""

import shutil
import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from engine._support.version import __version__
from engine.endgame._probe import EXACT_PIECES
from engine.endgame.building.packed import Packed
from engine.endgame.files import IN_PARTS, Counting, DatabaseError, Tally, read_header, reading, table_path, write_file
from engine.endgame.groups import PartKey, formation_count, parts
from engine.endgame.material import Material
from engine.variants import NO_COUNT, Variant

WORK_SUFFIX = ".work"
_STINT_WORK = 2_000_000  # about a second


class Stint(NamedTuple):
    pairs: list[PartKey]  # each stands for both sides to move, and comes after all that it leads to
    after: frozenset[int]  # the earlier stints that those lead to
    work: int

    @property
    def parts(self) -> list[PartKey]:
        return [key for pair in self.pairs for key in pair.both_turns()]


class Division(NamedTuple):
    stints: list[Stint]
    stint_of: dict[PartKey, int]


class Kept(NamedTuple):
    """A part in a stint's file."""

    variant: Variant
    key: PartKey
    path: Path
    start: int
    sizes: tuple[int, int]  # of its values and of its doubts
    tally: Tally

    def read(self) -> Packed:
        with reading(self.path) as file:
            file.seek(self.start)
            values, doubts = map(file.read, self.sizes)
        return Packed(self.variant, self.key, values, doubts if self.sizes[1] else None)


def counting_for(variant: Variant) -> Counting:
    """Longer stages make smaller files, and longer searches for an exact distance.

    Doubts are no use where a count goes on though men advance.
    """
    counts_material = any(rule.max_pieces > EXACT_PIECES for rule in variant.material_rules)
    has_doubts = variant.no_progress_moves < NO_COUNT and not counts_material
    return Counting(6 if variant.flying_kings else 8, 2 * variant.no_progress_moves * has_doubts)


def _work(variant: Variant, key: PartKey) -> int:
    """In words of a plane. Another measure would divide a table anew, and void the stints that users have kept."""
    return key.words(variant) + formation_count(variant, key.waiters) + 500


@lru_cache(8)
def divide(variant: Variant, material: Material) -> Division:
    """Parts whose men have equally far to go make a wave, and lead only to the wave before it.

    Each wave runs the other way, so that it begins with the parts that are still in memory.
    """
    waves: dict[int, list[PartKey]] = {}
    for key in parts(variant, material):
        if key.words(variant) and key.material == material and (material.sides == 2 or key.movers <= key.waiters):
            waves.setdefault(sum(key.movers.rows + key.waiters.rows), []).append(key)
    stints: list[Stint] = []
    stint_of: dict[PartKey, int] = {}
    for level, wave in sorted(waves.items()):
        for pair in sorted(wave, key=lambda key: (sum(key.movers.rows), key), reverse=bool(level % 2)):
            if not stints or stints[-1].work >= _STINT_WORK:
                stints.append(Stint([], frozenset(), 0))
            (pairs, after, work), keys = stints[-1], pair.both_turns()
            earlier = {stint_of[each] for key in keys for each in key.advances().values() if each in stint_of}
            pairs.append(pair)
            work += sum(_work(variant, key) for key in keys)
            stints[-1] = Stint(pairs, (after | earlier) - {len(stints) - 1}, work)
            stint_of |= dict.fromkeys(keys, len(stints) - 1)
    return Division(stints, stint_of)


def total_tallies(material: Material, tallies: dict[PartKey, Tally]) -> list[Tally]:
    """As a table's header has them."""
    sides = material.stored_sides
    return [Tally.total([tally for key, tally in sorted(tallies.items()) if key.material == side]) for side in sides]


class Unfinished:
    """The files of one table's stints, in a folder beside the tables."""

    def __init__(self, variant: Variant, folder: Path, material: Material) -> None:
        self.variant, self.material, self.table = variant, material, table_path(folder, material)
        self.folder = self.table.with_suffix(WORK_SUFFIX)
        self.stints, self.stint_of = divide(variant, material)
        self._read: dict[int, dict[PartKey, Kept]] = {}

    def _path(self, number: int) -> Path:
        return self.folder / f"{number}.stint"

    def _numbers(self, number: int) -> list[int]:
        return [key.number(self.variant) for key in self.stints[number].parts]

    def keep(self, number: int, solved: Sequence[tuple[Packed, Tally]]) -> None:
        """The stint's parts, in its own order."""
        streams = [stream or b"" for packed, _ in solved for stream in (packed.values, packed.doubts)]
        fields = {
            "parts": self._numbers(number),
            **counting_for(self.variant)._asdict(),
            "tallies": [tally for _, tally in solved],
            "streams": list(map(len, streams)),
        }
        self.folder.mkdir(exist_ok=True)
        write_file(self._path(number), IN_PARTS, self.variant, self.material, fields, streams)

    def kept(self, number: int) -> dict[PartKey, Kept]:
        """Raises DatabaseError unless the stint's file is there."""
        if number not in self._read:
            path, expected = (
                self._path(number),
                {"parts": self._numbers(number), **counting_for(self.variant)._asdict()},
            )
            with reading(path) as file:
                _, header, bounds = read_header(path, file, self.variant, self.material)
                if header != header | expected:
                    raise DatabaseError(path, "holds other parts than its name says")
                sizes = zip(header["streams"][::2], header["streams"][1::2], strict=True)
                found = zip(self.stints[number].parts, bounds[:-1:2], sizes, header["tallies"], strict=True)
                self._read[number] = {
                    key: Kept(self.variant, key, path, start, size, Tally(*tally)) for key, start, size, tally in found
                }
        return self._read[number]

    def join(self) -> None:
        """Writes the table from all the stints, and removes them."""
        kept = {key: part for number in range(len(self.stints)) for key, part in self.kept(number).items()}
        in_order = [kept.get(key) for key in parts(self.variant, self.material)]
        doubted = [number for number, part in enumerate(in_order) if part and part.sizes[1]]
        sizes = [part.sizes[kind] if part else 0 for kind in range(1 + bool(doubted)) for part in in_order]
        starts = list(accumulate(sizes, initial=8 * len(sizes) + 8))
        fields = {
            "writer": f"Crownhead {__version__}",
            "tallies": total_tallies(self.material, {key: part.tally for key, part in kept.items()}),
            **counting_for(self.variant)._asdict(),
            "doubted": doubted,
            "streams": starts[-1:],
        }

        def body() -> Iterator[bytes]:
            yield struct.pack(f"<{len(starts)}Q", *starts)
            yield from (part.read().values for part in in_order if part)
            yield from (part.read().doubts or b"" for part in in_order if part and part.sizes[1])

        write_file(self.table, IN_PARTS, self.variant, self.material, fields, body())
        self.remove()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
