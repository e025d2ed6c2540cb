"""What an index holds. It is written in batches, so that it takes little memory however large the collection."""

import json
import sqlite3
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from engine.board import Board
from engine.library._trails import NO_POSITIONS, trail
from engine.library.terms import date_of, words
from engine.pdn.game import Game
from engine.pdn.tags import named_player
from engine.pieces import Color
from engine.variants import VARIANTS, Variant

FORMAT_VERSION = 5
# A position in a game. `next` is the low bits of the following position's key, or 0 where the game ends.
VISIT = np.dtype([("key", "<i8"), ("game", "<u4"), ("next", "<u4"), ("ply", "<u2")])
# A game. The names are numbers in `names`, `variant` is a place in VARIANTS, and `start` counts plies before the first.
# A copy has the same text as a game in an earlier file of the folder, as after `games FOLDER -o FOLDER/FILE`.
# `digest` stands for its moves, players, event, date and result, and so is the same in any collection.
FACTS = np.dtype(
    [(name, "<i4") for name in ("white", "black", "event", "date", "start")]
    + [("lead", "i1"), ("variant", "u1"), ("is_copy", "?"), ("digest", "<u8")]
)
NO_RESULT = 2  # beside White's lead of 1, 0 or -1
_MOST_PLIES = 65_535
_VISITS_A_BATCH = 1 << 20
_VISITS_A_ROW = 1024  # A row for each would take ten times as long to write.
_PLACES = {variant: place for place, variant in enumerate(VARIANTS.values())}
_SCHEMA = """
    CREATE TABLE about (stamp TEXT, bad_games INTEGER, inferred TEXT, files TEXT);
    CREATE TABLE games (
        number INTEGER PRIMARY KEY, variant TEXT, white TEXT, black TEXT, event TEXT, date TEXT, result TEXT
    );
    CREATE TABLE texts (number INTEGER PRIMARY KEY, text BLOB);
    CREATE TABLE names (number INTEGER PRIMARY KEY, words TEXT);
    CREATE TABLE batches (place INTEGER PRIMARY KEY, facts BLOB, trails BLOB);
    CREATE TABLE visits (place INTEGER PRIMARY KEY, first INTEGER, last INTEGER, data BLOB);
    CREATE INDEX visits_by_last ON visits (last, first);
"""


def salt(variant: Variant) -> int:
    """Tells apart equal positions of different games. The two dama rule sets count as one."""
    return zlib.crc32(variant.family.encode()) << 32


def position_key(board: Board) -> int:
    """Signed, as SQLite's integers are."""
    return int(np.uint64(board.key ^ salt(board.variant)).astype(np.int64))


def next_code(after: Board) -> int:
    return after.key & 0xFFFFFFFF | 1


def _positions(game: Game) -> tuple[bytes, list[int], int]:
    """The trail and the keys of the main line, as far as it is legal and has no new set-up, and its `start`."""
    try:
        board = game.board()
    except ValueError:
        return NO_POSITIONS, [], 0
    start = 2 * min(game.first_number, 10**9) + (board.turn is not game.variant.first_mover)
    return *trail(board, game.nodes[:_MOST_PLIES]), start


class _Batch:
    """Games from number `first` on. Their visits are sorted among themselves, so a position has a row in each batch."""

    def __init__(self, first: int) -> None:
        self._first, self._trails = first, bytearray()
        self._keys, self._lengths, self._salts = array("Q"), array("q"), array("Q")
        self._facts: list[tuple[int, ...]] = []

    @property
    def is_full(self) -> bool:
        return len(self._keys) + 8 * len(self._facts) >= _VISITS_A_BATCH

    def add(self, game: Game, names: Iterable[int], heading: Iterable[str], is_copy: bool) -> None:
        code, keys, start = _positions(game)
        lead = NO_RESULT if game.white_lead is None else game.white_lead
        self._facts.append(
            (
                *names,
                date_of(game.tags.get("Date", ""), game.tags.get("Event", "")),
                start,
                lead,
                _PLACES[game.variant],
                is_copy,
                zlib.crc32(code) << 32 | zlib.crc32("\n".join(heading).encode("utf-8", "replace")),
            )
        )
        self._trails += code
        self._keys.extend(keys)
        self._lengths.append(len(keys))
        self._salts.append(salt(game.variant))

    def write(self, index: sqlite3.Connection) -> None:
        index.execute("INSERT INTO batches VALUES (NULL, ?, ?)", (np.array(self._facts, FACTS).tobytes(), self._trails))
        keys, counts = np.array(self._keys, np.uint64), np.array(self._lengths, np.int64)
        visits, ends = np.empty(len(keys), VISIT), np.cumsum(counts)
        visits["key"] = (keys ^ np.repeat(np.array(self._salts, np.uint64), counts)).view(np.int64)
        visits["game"] = np.repeat(np.arange(self._first, self._first + len(counts), dtype=np.uint32), counts)
        visits["ply"] = np.arange(len(keys)) - np.repeat(ends - counts, counts)
        visits["next"] = np.roll(keys.astype(np.uint32) | 1, -1)
        visits["next"][ends[counts > 0] - 1] = 0
        order = np.argsort(visits["key"], kind="stable")
        rows = (visits.take(order[start : start + _VISITS_A_ROW]) for start in range(0, len(visits), _VISITS_A_ROW))
        index.executemany(
            "INSERT INTO visits VALUES (NULL, ?, ?, ?)",
            ((int(row["key"][0]), int(row["key"][-1]), row.tobytes()) for row in rows),
        )


def fill(
    index: sqlite3.Connection, stamp: str, games: Iterable[tuple[str, Game, str]], on_game: Callable[[int], object]
) -> None:
    """Each game comes with its file's name before it, and its text after it."""
    index.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE; {_SCHEMA}")
    batch, bad_games = _Batch(1), 0
    names: dict[str, int] = {}
    files: dict[str, int] = {}  # and the number of games before each
    first_files: dict[int, str] = {}  # by the hash of a game's text
    inferred: Counter[str] = Counter()
    for number, (file, game, text) in enumerate(games, 1):
        players = [named_player(game.tags, color, game.variant) for color in Color]
        tags = [game.tags.get(tag, "") for tag in ("Event", "Date", "Result")]
        index.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?)", (number, game.variant.name, *players, *tags))
        index.execute("INSERT INTO texts VALUES (?, ?)", (number, text.encode("utf-8", "replace")))
        if batch.is_full:
            batch.write(index)
            batch = _Batch(number)
        is_copy = first_files.setdefault(hash(text.strip()), file) != file
        batch.add(
            game, [names.setdefault(name, len(names)) for name in (*players, tags[0])], (*players, *tags), is_copy
        )
        files.setdefault(file, number - 1)
        inferred.update([game.variant.name] * game.inferred)
        bad_games += bool(game.errors)
        on_game(number)
    batch.write(index)
    index.executemany("INSERT INTO names VALUES (?, ?)", ((at, " ".join(words(name))) for name, at in names.items()))
    index.execute("INSERT INTO about VALUES (?, ?, ?, ?)", (stamp, bad_games, json.dumps(inferred), json.dumps(files)))
    index.commit()
