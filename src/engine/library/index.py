"""A collection's index: an SQLite file in the data folder, made again whenever the collection or Crownhead changes."""

import hashlib
import os
import secrets
import shutil
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from engine._support.paths import data_home
from engine._support.version import __version__
from engine.board import Board
from engine.library.contents import FORMAT_VERSION, fill
from engine.pdn.reader import read_with_text
from engine.variants import Variant

_HEADER_BYTES = 100


def game_files(source: Path) -> list[Path]:
    """A file, or the PDN files in a folder and below it. Hidden ones hold what a system knows of the others."""
    if not source.is_dir():
        return [source]
    found = (path for path in source.rglob("*") if path.suffix.lower() == ".pdn" and not path.name.startswith("."))
    return sorted(filter(Path.is_file, found))


def open_index(
    source: Path, variant: Variant | None, encoding: str | None, on_game: Callable[[int], object]
) -> sqlite3.Connection:
    """Each index gets a new name, since Windows replaces no file that another process holds open."""
    files, path = {str(file.relative_to(source)): file for file in game_files(source)}, None
    states = [(name, (status := file.stat()).st_size, status.st_mtime_ns) for name, file in files.items()]
    # Board.key may change between releases, and so may what the reader makes of a file.
    stamp = ascii((FORMAT_VERSION, __version__, Board().key, states, str(variant), encoding))
    games = (
        (name, *each) for name, file in files.items() for each in read_with_text(file, variant, encoding, ended=True)
    )
    if source.is_file() or source.is_dir():  # A pipe has other games each time, so its index is not kept.
        for old in _indexes_of(source):
            if index := _open_if_sound(old, stamp):
                return index
        forget_indexes(source)
        _clear_unfinished()
        _folder().mkdir(parents=True, exist_ok=True)
        path = _folder() / f"{_name(source)}-{secrets.token_hex(4)}.sqlite"
    index = sqlite3.connect(path or "", check_same_thread=False)
    try:
        fill(index, stamp, games, on_game)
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
