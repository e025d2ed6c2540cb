"""The SQLite file: its tables, its version and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine._support.version import __version__

FORMAT_VERSION = 1
_PATIENCE_SECONDS = 20  # with another server that is writing
_TABLES = (
    "CREATE TABLE about (writer TEXT NOT NULL)",
    # A file, a study or a played game. `state` is "kept", "removed", or "passing" until there is something to keep.
    # `edition` counts the changes to its headings, and `game` is the one that was on show when it was last `seen`.
    """CREATE TABLE works (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, words TEXT NOT NULL, is_played INTEGER NOT NULL, state TEXT NOT NULL,
        edition INTEGER NOT NULL DEFAULT 0, is_changed INTEGER NOT NULL, seen REAL NOT NULL, game TEXT)""",
    # The last five columns are the Heading of its latest `revision`. A copy has the `number` of its original.
    """CREATE TABLE games (
        id TEXT PRIMARY KEY, work TEXT NOT NULL REFERENCES works ON DELETE CASCADE, number INTEGER NOT NULL,
        is_copy INTEGER NOT NULL, is_solved INTEGER NOT NULL DEFAULT 0, revision TEXT NOT NULL,
        title TEXT, details TEXT, task TEXT, words TEXT, line TEXT)""",
    "CREATE INDEX games_in_order ON games (work, number)",
    # No row ever changes. `content` is a Revision as JSON.
    """CREATE TABLE revisions (
        id TEXT PRIMARY KEY, game TEXT NOT NULL REFERENCES games ON DELETE CASCADE, tab TEXT NOT NULL,
        content BLOB NOT NULL)""",
    "CREATE INDEX revisions_of_games ON revisions (game)",
    "CREATE TABLE reviews (line TEXT PRIMARY KEY, verdicts BLOB NOT NULL)",
    """CREATE TABLE drills (
        variant TEXT, fen TEXT, played TEXT NOT NULL, better TEXT, loss REAL, streak INTEGER NOT NULL,
        due REAL NOT NULL, PRIMARY KEY (variant, fen))""",
    # What a browser held for releases 1.0.0 and 1.1.0, just as it came.
    "CREATE TABLE upgrades (digest TEXT PRIMARY KEY, storage TEXT NOT NULL)",
)


class StoreError(OSError):
    """The file cannot be read or written. The same request may succeed later."""


class Database:
    """Any thread may use it, and several servers may share the file."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        with self._explaining():
            self._connection = sqlite3.connect(
                path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def run(self, statement: str, *arguments: object) -> list[Any]:
        with self._lock, self._explaining():
            return self._connection.execute(statement, arguments).fetchall()

    def value(self, query: str, *arguments: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.run(query, *arguments)), None)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is on the disk when the outermost ends, or none of it."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()

    def _prepare(self) -> None:
        self.run("PRAGMA foreign_keys = ON")
        with self.transaction():
            version = self.value("PRAGMA user_version")
            if version > FORMAT_VERSION:
                writer = self.value("SELECT writer FROM about")
                raise StoreError(f"{self.path} has format {version}, from {writer}: use that release or a later one")
            if not version:
                for table in _TABLES:
                    self.run(table)
                self.run("INSERT INTO about VALUES (?)", f"Crownhead {__version__}")
                self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"cannot use {self.path}: {error}") from None
