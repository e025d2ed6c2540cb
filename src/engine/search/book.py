"""Opening books: their file, and the choice of a move from one."""

import hashlib
import os
import random
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

from engine._board import Move
from engine._support.paths import SHIPPED_DATA, data_home, replacing
from engine.board import Board
from engine.results import Line, Score
from engine.variants import VARIANTS, Variant

FORMAT_VERSION = 1
MAX_POSITIONS = 1_000_000
UNPLAYABLE = -31000  # the score of a move that a book made from games does not hold
_MAGIC = b"CROWNBOK"
_HEADER = struct.Struct("<8sI20sI")  # the magic, the version, the variant's name and the number of positions
_RECORD = struct.Struct("<QHH")  # the key, the ply and the number of scores that follow
_MAX_BYTES = 100 * MAX_POSITIONS


class BookError(ValueError):
    """A file that cannot be used as a book."""


class Record(NamedTuple):
    ply: int  # of the shortest way there from the start
    scores: tuple[int, ...]  # for the side to move, in the order of `ordered_moves`


def check_replaceable(path: Path) -> None:
    """A new book may take the place of an old or damaged one, but not of some other file."""
    if path.is_file():
        with path.open("rb") as file:
            if not _MAGIC.startswith(file.read(len(_MAGIC))):
                raise BookError(f"{path} is not a Crownhead book: name another file, or delete it")


def book_key(board: Board) -> int:
    """Unlike `Board.key`, it never changes between releases."""
    digest = hashlib.blake2b(struct.pack("<B3Q", board.turn, *board.bitboards), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def ordered_moves(board: Board) -> list[Move]:
    return sorted(board.legal_moves, key=lambda move: (move.origin, move.target, move.captured, move.crowns))


class Book:
    """Positions of one variant, each with a score for every move."""

    def __init__(self, variant: Variant, records: dict[int, Record]) -> None:
        self.variant, self.records = variant, records

    @classmethod
    def read(cls, path: str | os.PathLike[str], variant: Variant) -> "Book":
        try:
            with open(path, "rb") as file:
                header = file.read(_HEADER.size)
                if len(header) < _HEADER.size or not header.startswith(_MAGIC):
                    raise BookError(f"{path} is not a Crownhead book")
                body = file.read(_MAX_BYTES)
        except OSError as error:
            raise BookError(f"cannot read the book {path}: {error.strerror}") from None
        _, version, name, total = _HEADER.unpack(header)
        if version != FORMAT_VERSION:
            raise BookError(f"{path} has format version {version}, not {FORMAT_VERSION}")
        owner = VARIANTS.get(name.rstrip(b"\0").decode("latin-1"))
        if owner is not variant:
            raise BookError(f"{path} is a book for {owner or 'an unknown variant'}, not for {variant}")
        try:
            return cls(variant, _unpack(body, total))
        except (zlib.error, struct.error, ValueError):
            raise BookError(f"{path} is truncated or damaged") from None

    def write(self, path: Path) -> None:
        body = b"".join(
            _RECORD.pack(key, ply, len(scores)) + struct.pack(f"<{len(scores)}h", *scores)
            for key, (ply, scores) in sorted(self.records.items())
        )
        with replacing(path) as file:
            file.write(_HEADER.pack(_MAGIC, FORMAT_VERSION, self.variant.name.encode(), len(self.records)))
            file.write(zlib.compress(body, 9))

    def scores(self, board: Board) -> dict[Move, Score]:
        """Best first. Empty if the position is not in the book."""
        record = self.records.get(book_key(board))
        moves = ordered_moves(board) if record else []
        if record is None or len(moves) != len(record.scores):
            return {}
        return dict(sorted(zip(moves, map(Score, record.scores), strict=True), key=lambda pair: pair[1], reverse=True))

    def choose(self, board: Board, variety: int, last_ply: int, rng: random.Random) -> Line | None:
        """A move within `variety` of the best, the nearer the likelier, and the best reply. None outside the book."""
        scores = self.scores(board)
        # A GUI may send a position without the moves that led to it.
        if not scores or max(board.ply, self.records[book_key(board)].ply) >= last_ply:
            return None
        floor, board, lines = max(scores.values()).value - variety, board.copy(), []
        for move, score in scores.items():
            board.push(move)
            # A move that leaves the book rests on one short search, and the engine's own is better than that.
            if UNPLAYABLE < score.value >= floor and board.repetitions() == 1 and (replies := self.scores(board)):
                lines.append(Line((move, next(iter(replies))), score))
            board.pop()
        return rng.choices(lines, [line.score.value - floor + 1 for line in lines])[0] if lines else None


def _unpack(compressed: bytes, total: int) -> dict[int, Record]:
    stream = zlib.decompressobj()
    body, records, at = stream.decompress(compressed, _MAX_BYTES), {}, 0
    for _ in range(min(total, MAX_POSITIONS)):
        key, ply, moves = _RECORD.unpack_from(body, at)
        records[key] = Record(ply, struct.unpack_from(f"<{moves}h", body, at + _RECORD.size))
        at += _RECORD.size + 2 * moves
    if not stream.eof or stream.unused_data or at != len(body):
        raise ValueError("the records do not fill the file")
    return records


def own_book_path(variant: Variant) -> Path:
    """Where `crownhead book` writes unless told otherwise."""
    return data_home() / "books" / f"{variant}.book"


def find_book(variant: Variant, path: str | os.PathLike[str] = "") -> Book | None:
    """The book at `path`. Without one, the shipped book with the user's own laid over it, if either exists."""
    if path:
        return Book.read(os.path.expanduser(path), variant)
    usual = (SHIPPED_DATA / "books" / f"{variant}.book", own_book_path(variant))
    books = [Book.read(each, variant) for each in usual if os.path.isfile(each)]
    return Book(variant, {key: record for book in books for key, record in book.records.items()}) if books else None
