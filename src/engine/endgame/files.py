"""A table's file: a short preamble, a JSON header, and the streams that _stream.pxd describes."""

import json
import os
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from engine._support.paths import replacing
from engine.endgame._probe import EXACT_PIECES
from engine.endgame._stream import CODEBOOK_BYTES, Reader
from engine.endgame.groups import part_count
from engine.endgame.material import Material
from engine.variants import NO_COUNT, Variant

PLAIN, IN_PARTS = 1, 2  # the versions of the format
SUFFIX = ".egdb"
_MAGIC = b"CROWNEGD"
_PREAMBLE = struct.Struct("<8sIIQ")  # the magic, the version, and the header's length and CRC-32
_MAX_HEADER = 1 << 23
_MAX_STAGE_PLIES = 12
_ALWAYS_RECORDED = 7  # of the move rules; any later one only where it differs from the default, to keep checksums


class DatabaseError(ValueError):
    """A file of an endgame database that cannot be trusted."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} {self.cause}; run the same `crownhead endgame build` again to replace it"


def damaged(path: Path) -> DatabaseError:
    return DatabaseError(path, "is damaged, or changed while in use: a checksum is wrong")


class Tally(NamedTuple):
    """The positions of a material with White to move, those with a capture included."""

    wins: int
    draws: int
    losses: int
    longest: int  # win, in plies; 0 if there is none
    longest_fen: str | None

    @staticmethod
    def total(tallies: list["Tally"]) -> "Tally":
        wins, draws, losses = (sum(column) for column in zip(*(tally[:3] for tally in tallies), strict=True))
        return max(tallies, key=lambda tally: tally.longest)._replace(wins=wins, draws=draws, losses=losses)


class Counting(NamedTuple):
    stage_plies: int  # 2 where distances are exact
    idle_plies: int  # the count of idle moves that its doubts are for, or 0 if it has none on record


class TableFile(NamedTuple):
    path: Path
    version: int
    start: int  # of the streams
    size: int
    tallies: list[Tally]  # for the material as it is, and swapped if that differs
    counting: Counting
    doubted: frozenset[int]  # the parts on which that count has a bearing
    readers: list[Reader]

    @property
    def positions(self) -> int:
        return sum(tally.wins + tally.draws + tally.losses for tally in self.tallies)

    @property
    def fault(self) -> DatabaseError | None:
        """Damage in the parts read so far."""
        return damaged(self.path) if any(reader.damaged for reader in self.readers) else None

    def part(self, number: int) -> bytes:
        """In format 2. Its checksums are yet to be tested."""
        with reading(self.path) as file:
            file.seek(self.start + 8 * number)
            bounds = file.read(16)
            start, end = (min(int.from_bytes(bounds[at : at + 8], "little"), self.size) for at in (0, 8))
            file.seek(self.start + start)
            return file.read(max(end - start, 0))


def table_path(folder: Path, material: Material) -> Path:
    return folder / f"{material}{SUFFIX}"


def _rules(variant: Variant) -> dict[str, object]:
    """All that the values depend on."""
    outright = [[rule.min_pieces, rule.max_pieces] for rule in variant.material_rules if not rule.moves]
    recorded = {
        name: value
        for place, (name, value) in enumerate(variant.move_rules.items())
        if place < _ALWAYS_RECORDED or value != getattr(Variant, name)
    }
    return recorded | {"pieces_drawn_outright": outright} | ({"no_move_wins": True} if variant.no_move_wins else {})


@cache
def stream_seed(variant: Variant, material: Material, number: int = 0) -> int:
    """Ties a stream's checksums to its place, so that it cannot pass for another."""
    return zlib.crc32(json.dumps([_rules(variant), material, number]).encode())


def write_file(
    path: Path, version: int, variant: Variant, material: Material, fields: Mapping[str, object], body: Iterable[bytes]
) -> None:
    """A table, or finished work towards one."""
    header = json.dumps({"variant": variant.name, "rules": _rules(variant), "material": material, **fields}).encode()
    header += b" " * (-len(header) % 8)
    try:
        with replacing(path) as file:
            file.writelines([_PREAMBLE.pack(_MAGIC, version, len(header), zlib.crc32(header)), header])
            file.writelines(body)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    """Whatever goes wrong with the file becomes a DatabaseError."""
    try:
        with path.open("rb") as file:
            yield file
    except DatabaseError:
        raise
    except OSError as error:
        raise DatabaseError(path, f"cannot be read: {error.strerror}") from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise DatabaseError(path, "is damaged: its header makes no sense") from None


def read_header(path: Path, file: BinaryIO, variant: Variant, material: Material) -> tuple[int, Any, list[int]]:
    """The version, the fields, and where each stream starts and the last one ends."""
    preamble = file.read(_PREAMBLE.size)
    if not _MAGIC.startswith(preamble[: len(_MAGIC)]):
        raise DatabaseError(path, "is not a Crownhead endgame table")
    if len(preamble) < _PREAMBLE.size:
        raise DatabaseError(path, "is truncated")
    _, version, length, checksum = _PREAMBLE.unpack(preamble)
    if version not in (PLAIN, IN_PARTS):
        raise DatabaseError(path, f"has format version {version}, not {PLAIN} or {IN_PARTS}")
    text = file.read(min(length, _MAX_HEADER))
    if zlib.crc32(text) != checksum:
        raise DatabaseError(path, "is truncated" if len(text) < length else "is damaged: a checksum is wrong")
    header = json.loads(text)
    if header["rules"] != _rules(variant):
        raise DatabaseError(path, f"was built for other rules than those of {variant.title}")
    if header["material"] != list(material):
        raise DatabaseError(path, "holds other material than its name says")
    bounds, size = list(accumulate(header["streams"], initial=file.tell())), os.fstat(file.fileno()).st_size
    if bounds[-1] != size:
        raise DatabaseError(path, "is truncated" if bounds[-1] > size else "is damaged: it is too long")
    return version, header, bounds


def open_table(path: Path, variant: Variant, material: Material) -> TableFile:
    """Reads the header. The rest is read as it is needed."""
    with reading(path) as file:
        version, header, bounds = read_header(path, file, variant, material)
        tallies = [Tally(*tally) for tally in header["tallies"]]
        counting = Counting(2, 0) if version == PLAIN else Counting(*(int(header[name]) for name in Counting._fields))
        doubted = frozenset(() if version == PLAIN else map(int, header["doubted"]))
        streams = 2 * material.sides if version == PLAIN else 1
        if not (
            all(isinstance(number, int) and 0 <= number < 2**62 for tally in tallies for number in tally[:4])
            and (len(tallies), len(bounds) - 1) == (material.sides, streams)
            and (version == PLAIN or material.pieces > EXACT_PIECES)
            and counting.stage_plies in range(2, _MAX_STAGE_PLIES + 1, 2)
            and 0 <= counting.idle_plies <= 2 * NO_COUNT
            and (not doubted or (min(doubted) >= 0 and max(doubted) < part_count(variant, material)))
        ):
            raise ValueError("the header does not fit the material")
        readers = list(_readers(path, file, version, variant, material, bounds))
        return TableFile(path, version, bounds[0], bounds[-1], tallies, counting, doubted, readers)


def _readers(
    path: Path, file: BinaryIO, version: int, variant: Variant, material: Material, bounds: Sequence[int]
) -> Iterator[Reader]:
    for number, (start, end) in enumerate(pairwise(bounds)):
        seed = stream_seed(variant, material, number)
        if version == PLAIN:
            file.seek(start)
            yield Reader(path, start, end - start, material.indices(variant), seed, file.read(CODEBOOK_BYTES))
        else:
            yield Reader(path, start, end - start, part_count(variant, material), seed)
