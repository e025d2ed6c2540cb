"""A collection's index: an SQLite file in the data folder, made again whenever the collection or Crownhead changes."""

import hashlib
import os
import sqlite3
import tempfile
import zlib
from array import array
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from engine.board import Board
from engine.paths import data_home
from engine.pdn.game import Game
from engine.pdn.reader import read_with_text
from engine.pdn.tags import first_movers_lead, named_player
from engine.pieces import Color
from engine.variants import Variant
from engine.version import __version__

FORMAT_VERSION = 1
# A position in a game. `next` is the low bits of the following position's key, or 0 where the game ends.
VISIT = np.dtype([("key", "<i8"), ("game", "<u4"), ("next", "<u4")])
NO_RESULT = 2  # beside White's lead of 1, 0 or -1
_VISITS_A_ROW = 1024  # A row for each would take ten times as long to write.
_SCHEMA = """
    CREATE TABLE about (stamp TEXT, bad_games INTEGER, leads BLOB);
    CREATE TABLE games (
        number INTEGER PRIMARY KEY, variant TEXT, white TEXT, black TEXT, event TEXT, date TEXT, result TEXT
    );
    CREATE TABLE texts (number INTEGER PRIMARY KEY, text BLOB);
    CREATE TABLE players (name TEXT PRIMARY KEY, games BLOB);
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


def white_lead(game: Game) -> int:
    lead = first_movers_lead(game.tags.get("Result", ""))
    return NO_RESULT if lead is None else lead if game.variant.first_mover is Color.WHITE else -lead


def open_index(
    source: Path, variant: Variant | None, encoding: str | None, on_game: Callable[[int], object]
) -> sqlite3.Connection:
    status = source.stat()
    # Board.key may change between releases, and so may what the reader makes of a file.
    stamp = repr((FORMAT_VERSION, __version__, Board().key, status.st_size, status.st_mtime_ns, str(variant), encoding))
    path = index_path(source)
    if path.is_file():
        index = sqlite3.connect(path, check_same_thread=False)
        with suppress(sqlite3.DatabaseError):
            if index.execute("SELECT stamp FROM about").fetchone() == (stamp,):
                return index
        index.close()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        try:
            with closing(sqlite3.connect(Path(folder, path.name))) as index:
                _fill(index, stamp, read_with_text(source, variant, encoding), on_game)
        except sqlite3.Error as error:
            raise ValueError(f"cannot write the index {path}: {error}") from None
        Path(folder, path.name).replace(path)
    return sqlite3.connect(path, check_same_thread=False)


def index_path(source: Path) -> Path:
    name = hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:24]
    return data_home() / "library" / f"{name}.sqlite"


def _keys(game: Game) -> list[int]:
    """Of the main line, as far as it is legal and has no new set-up."""
    try:
        board = game.board()
    except ValueError:
        return []
    keys, push = [board.key], board.push
    for node in game.nodes:
        push(node.move)
        keys.append(board.key)
        if node.setup:
            break
    return keys


def _fill(
    index: sqlite3.Connection, stamp: str, games: Iterator[tuple[Game, str]], on_game: Callable[[int], object]
) -> None:
    index.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {_SCHEMA}")
    keys, lengths, salts, leads, bad_games = array("Q"), array("q"), array("Q"), array("b", [NO_RESULT]), 0
    players: dict[str, array[int]] = {}
    for number, (game, text) in enumerate(games, 1):
        names, own = [named_player(game.tags, color, game.variant) for color in Color], _keys(game)
        tags = (game.tags.get(tag, "") for tag in ("Event", "Date", "Result"))
        index.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?)", (number, game.variant.name, *names, *tags))
        index.execute("INSERT INTO texts VALUES (?, ?)", (number, text.encode("utf-8", "replace")))
        for name in set(filter(None, names)):
            players.setdefault(name, array("I")).append(number)
        keys.extend(own)
        lengths.append(len(own))
        salts.append(salt(game.variant))
        leads.append(white_lead(game))
        bad_games += bool(game.errors)
        on_game(number)
    visits, counts = np.empty(len(keys), VISIT), np.array(lengths, np.int64)
    visits["key"] = (np.array(keys, np.uint64) ^ np.repeat(np.array(salts, np.uint64), counts)).view(np.int64)
    visits["game"] = np.repeat(np.arange(1, len(counts) + 1, dtype=np.uint32), counts)
    visits["next"] = np.roll(np.array(keys, np.uint64).astype(np.uint32) | 1, -1)
    visits["next"][np.cumsum(counts)[counts > 0] - 1] = 0
    visits = visits[np.argsort(visits["key"], kind="stable")]
    rows = (visits[start : start + _VISITS_A_ROW] for start in range(0, len(visits), _VISITS_A_ROW))
    index.executemany(
        "INSERT INTO visits VALUES (NULL, ?, ?, ?)",
        ((int(row["key"][0]), int(row["key"][-1]), row.tobytes()) for row in rows),
    )
    index.executemany("INSERT INTO players VALUES (?, ?)", ((name, own.tobytes()) for name, own in players.items()))
    index.execute("INSERT INTO about VALUES (?, ?, ?)", (stamp, bad_games, leads.tobytes()))
    index.commit()
