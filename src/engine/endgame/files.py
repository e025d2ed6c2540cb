"""A table's file: a short preamble, a JSON header, and the streams that _stream.pxd describes."""

import json
import os
import struct
import zlib
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from engine._support.paths import replacing
from engine.endgame._stream import Reader
from engine.endgame.material import Material
from engine.variants import Variant

FORMAT_VERSION = 1
SUFFIX = ".egdb"
_MAGIC = b"CROWNEGD"
_PREAMBLE = struct.Struct("<8sIIQ")  # the magic, the version, and the header's length and CRC-32
_MAX_HEADER = 1 << 16
_ALWAYS_RECORDED = 7  # of the move rules; any later one only where it differs from the default, to keep checksums


class DatabaseError(ValueError):
    """A file of an endgame database that cannot be trusted."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} {self.cause}; run the same `crownhead endgame build` again to replace it"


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


class TableFile(NamedTuple):
    path: Path
    size: int
    tallies: list[Tally]  # for the material as it is, and swapped if that differs
    readers: list[Reader]

    @property
    def fault(self) -> DatabaseError | None:
        """Damage in the parts read so far."""
        damaged = any(reader.damaged for reader in self.readers)
        return DatabaseError(self.path, "is damaged, or changed while in use: a checksum is wrong") if damaged else None


def build_command(variant: Variant, pieces: int = 4) -> str:
    """What a user who lacks tables can type."""
    return f"crownhead endgame build --variant {variant} --pieces {pieces}"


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


def stream_seed(variant: Variant, material: Material, number: int) -> int:
    """Ties a stream's checksums to its place, so that it cannot pass for another."""
    return zlib.crc32(json.dumps([_rules(variant), material, number]).encode())


def write_table(
    path: Path, variant: Variant, material: Material, tallies: Sequence[Tally], streams: Sequence[bytes]
) -> None:
    fields = {"variant": variant.name, "rules": _rules(variant), "material": material, "tallies": tallies}
    header = json.dumps(fields | {"streams": [len(stream) for stream in streams]}).encode()
    header += b" " * (-len(header) % 8)
    try:
        with replacing(path) as file:
            file.writelines([_PREAMBLE.pack(_MAGIC, FORMAT_VERSION, len(header), zlib.crc32(header)), header, *streams])
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def open_table(path: Path, variant: Variant, material: Material) -> TableFile:
    """Reads the header. The rest is read as it is needed."""
    try:
        with path.open("rb") as file:
            preamble = file.read(_PREAMBLE.size)
            if not _MAGIC.startswith(preamble[: len(_MAGIC)]):
                raise DatabaseError(path, "is not a Crownhead endgame table")
            if len(preamble) < _PREAMBLE.size:
                raise DatabaseError(path, "is truncated")
            length = _PREAMBLE.unpack(preamble)[2]
            data, size = preamble + file.read(min(length, _MAX_HEADER)), os.fstat(file.fileno()).st_size
    except OSError as error:
        raise DatabaseError(path, f"cannot be read: {error.strerror}") from None
    try:
        return _parse(path, data, size, variant, material)
    except DatabaseError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise DatabaseError(path, "is damaged: its header makes no sense") from None


def _parse(path: Path, data: bytes, size: int, variant: Variant, material: Material) -> TableFile:
    _, version, length, checksum = _PREAMBLE.unpack_from(data)
    if version != FORMAT_VERSION:
        raise DatabaseError(path, f"has format version {version}, not {FORMAT_VERSION}")
    text = data[_PREAMBLE.size :]
    if zlib.crc32(text) != checksum:
        raise DatabaseError(path, "is truncated" if len(text) < length else "is damaged: a checksum is wrong")
    header = json.loads(text)
    if header["rules"] != _rules(variant):
        raise DatabaseError(path, f"was built for other rules than those of {variant.title}")
    if header["material"] != list(material):
        raise DatabaseError(path, "holds other material than its name says")
    bounds = list(accumulate(header["streams"], initial=_PREAMBLE.size + length))
    if bounds[-1] != size:
        raise DatabaseError(path, "is truncated" if bounds[-1] > size else "is damaged: it is too long")
    readers = [
        Reader(path, start, end - start, material.indices(variant), stream_seed(variant, material, number))
        for number, (start, end) in enumerate(pairwise(bounds))
    ]
    tallies = [Tally(*tally) for tally in header["tallies"]]
    counts_fit = all(isinstance(number, int) and 0 <= number < 2**62 for tally in tallies for number in tally[:4])
    if not counts_fit or (len(tallies), len(readers)) != (material.sides, 2 * material.sides):
        raise ValueError("the header does not fit the material")
    return TableFile(path, size, tallies, readers)
