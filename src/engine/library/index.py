"""A collection's index: an SQLite file in the data folder, made again whenever the collection or Crownhead changes."""

import hashlib
import json
import os
import secrets
import shutil
import sqlite3
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import numpy as np

from engine._support.paths import data_home
from engine._support.version import __version__
from engine.board import Board
from engine.pdn.game import Game
from engine.pdn.reader import read_with_text
from engine.pdn.tags import named_player
from engine.pieces import Color
from engine.variants import Variant

FORMAT_VERSION = 2
# A position in a game. `next` is the low bits of the following position's key, or 0 where the game ends.
VISIT = np.dtype([("key", "<i8"), ("game", "<u4"), ("next", "<u4")])
NO_RESULT = 2  # beside White's lead of 1, 0 or -1
_HEADER_BYTES = 100
_VISITS_A_ROW = 1024  # A row for each would take ten times as long to write.
_SCHEMA = """
    CREATE TABLE about (stamp TEXT, bad_games INTEGER, inferred TEXT, leads BLOB);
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


def open_index(
    source: Path, variant: Variant | None, encoding: str | None, on_game: Callable[[int], object]
) -> sqlite3.Connection:
    """Each index gets a new name, since Windows replaces no file that another process holds open."""
    status, path = source.stat(), None
    # Board.key may change between releases, and so may what the reader makes of a file.
    stamp = repr((FORMAT_VERSION, __version__, Board().key, status.st_size, status.st_mtime_ns, str(variant), encoding))
    if source.is_file():  # A pipe has other games each time, so its index is not kept.
        for old in _indexes_of(source):
            if index := _open_if_sound(old, stamp):
                return index
        forget_indexes(source)
        _clear_unfinished()
        _folder().mkdir(parents=True, exist_ok=True)
        path = _folder() / f"{_name(source)}-{secrets.token_hex(4)}.sqlite"
    index = sqlite3.connect(path or "", check_same_thread=False)
    try:
        _fill(index, stamp, read_with_text(source, variant, encoding, ended=True), on_game)
        if path:
            index.execute(f"PRAGMA user_version = {_checksum(path)}")
    except BaseException as error:
        index.close()
        if path:
            path.unlink(missing_ok=True)
        if isinstance(error, sqlite3.Error):
            raise ValueError(f"cannot write an index in {_folder()}: {error}") from None
        raise
    return index


def forget_indexes(source: Path) -> None:
    for path in _indexes_of(source):
        _remove_unless_busy(path)


def _folder() -> Path:
    return data_home() / "library"


def _name(source: Path) -> str:
    return hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:24]


def _indexes_of(source: Path) -> list[Path]:
    return list(_folder().glob(f"{_name(source)}*.sqlite"))


def _checksum(path: Path) -> int:
    """Of all but SQLite's header, which keeps it. SQLite itself would miss damage inside a value."""
    total = 0
    with path.open("rb") as file:
        file.seek(_HEADER_BYTES)
        while chunk := file.read(1 << 20):
            total = zlib.crc32(chunk, total)
    return total >> 1


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", timeout=0, uri=True, check_same_thread=False)


def _open_if_sound(path: Path, stamp: str) -> sqlite3.Connection | None:
    with suppress(sqlite3.Error, OSError, UnicodeError), ExitStack() as stack:
        index = stack.enter_context(closing(_connect(path)))
        found = index.execute("SELECT stamp, user_version FROM about, pragma_user_version").fetchone()
        if found and found[0] == stamp and found[1] == _checksum(path):
            stack.pop_all()
            return index
    return None


def _remove_unless_busy(path: Path, spare_whole: bool = False) -> None:
    """Another process that is writing an index holds a lock on it, which ends with that process."""
    try:
        with closing(_connect(path)) as index:
            if index.execute("SELECT count(*) FROM about").fetchone()[0] and spare_whole:
                return
    except (sqlite3.Error, UnicodeError) as error:
        if "locked" in str(error):
            return
    with suppress(OSError):
        path.unlink()


def _clear_unfinished() -> None:
    """What runs that were killed have left."""
    for path in _folder().glob("*.sqlite"):
        _remove_unless_busy(path, spare_whole=True)
    for path in _folder().glob("tmp*"):
        shutil.rmtree(path, ignore_errors=True)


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
    index.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE; {_SCHEMA}")
    keys, lengths, salts, leads, bad_games = array("Q"), array("q"), array("Q"), array("b", [NO_RESULT]), 0
    players: dict[str, array[int]] = {}
    inferred: Counter[str] = Counter()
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
        leads.append(NO_RESULT if game.white_lead is None else game.white_lead)
        inferred.update([game.variant.name] * game.inferred)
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
    index.execute("INSERT INTO about VALUES (?, ?, ?, ?)", (stamp, bad_games, json.dumps(inferred), leads.tobytes()))
    index.commit()
