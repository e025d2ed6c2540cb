"""The works, their games, and every revision of each."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from engine._support.text import printable
from engine.pdn.game import TreePath
from engine.web.work.database import Database
from engine.web.work.records import Filed, Heading, Record, search_words
from engine.web.work.verdicts import Verdict

PAGE = 40  # rows of a list
_GRACE_SECONDS = 30 * 24 * 60 * 60  # for a work that is removed or passing, since a tab may still send a change to it
_SEARCHED_WORDS = 20


class NotFoundError(Exception):
    """The data folder does not hold that game."""


class Revision(Struct, frozen=True):
    id: str
    record: Record
    path: TreePath = ()  # to which its change led
    origin: TreePath = ()  # at which that was made
    undo: str | None = None  # the revisions that Undo and Redo bring back
    redo: str | None = None


class Stored(NamedTuple):
    """A revision, and its game's row."""

    revision: Revision
    game: str
    work: str
    number: int
    is_solved: bool
    is_latest: bool
    title: str
    task: str


class Work(NamedTuple):
    name: str
    games: int
    edition: int
    is_changed: bool


class Page(NamedTuple):
    total: int
    offset: int
    rows: list[Any]


def new_id() -> str:
    return secrets.token_hex(12)


def _holding(column: str, search: str) -> tuple[str, list[str]]:
    """An SQL condition, and its arguments."""
    wanted = search_words(search)[:_SEARCHED_WORDS]
    return " AND ".join([f"instr({column}, ?)"] * len(wanted)) or "1", wanted


class Shelf:
    def __init__(self, database: Database) -> None:
        self.transaction, self._run, self._value = database.transaction, database.run, database.value
        self._run("DELETE FROM works WHERE state != 'kept' AND seen < ?", time.time() - _GRACE_SECONDS)

    def add(self, game: Filed, *, is_passing: bool) -> str:
        """As a new work. Returns the game's id."""
        return self._add(new_id(), "", [game], is_passing, time.time())

    def add_once(
        self, name: str, games: Sequence[Filed], *, is_passing: bool = False, seen: float | None = None
    ) -> str:
        """The same games again are the work that they were before, with its changes. Returns the game last seen."""
        work = hashlib.sha256(msgspec.json.encode([each.record for each in games])).hexdigest()[:24]
        with self.transaction():
            if not is_passing:
                self.set_state(work, "kept")
            known: str | None = self._value("SELECT game FROM works WHERE id = ?", work)
            return known or self._add(work, name, games, is_passing, seen or time.time())

    def revise(self, game: str, tab: str, revision: Revision, heading: Heading, *, is_passing: bool = False) -> None:
        with self.transaction():
            ((work, *before),) = self._run(
                "SELECT work, title, details, task, words, line FROM games WHERE id = ?", game
            )
            self._add_revision(game, tab, revision)
            columns = "(revision, title, details, task, words, line) = (?, ?, ?, ?, ?, ?)"
            self._run(f"UPDATE games SET {columns} WHERE id = ?", revision.id, *heading, game)
            self._run("UPDATE works SET edition = edition + ? WHERE id = ?", Heading(*before) != heading, work)
            self._note_change(work, game, is_passing)

    def add_copy(self, of: Stored, tab: str, revision: Revision, heading: Heading) -> None:
        """Beside its original, or as a work of its own if that was played against the engine."""
        with self.transaction():
            work = new_id() if of.revision.record.play else of.work
            if work != of.work:
                self._add_work(work, "", revision.record, "kept", time.time())
            self._note_change(work, self._add_game(work, of.number, tab, revision, heading, is_copy=True), False)

    def see(self, game: str) -> Stored:
        """The latest revision of a game that is now on show."""
        with self.transaction():
            stored = self.find(self._value("SELECT revision FROM games WHERE id = ?", game))
            self._run("UPDATE works SET seen = ?, game = ? WHERE id = ?", time.time(), game, stored.work)
        return stored

    def find(self, *revisions: str | None) -> Stored:
        """The first of them that there is."""
        query = """SELECT content, games.id, work, number, is_solved, revision = revisions.id, title, task
            FROM revisions JOIN games ON games.id = game WHERE revisions.id = ?"""
        for revision in revisions:
            for content, *row in self._run(query, revision):
                return Stored(msgspec.json.decode(content, type=Revision), *row)
        raise NotFoundError("that game is not in this data folder")

    def has(self, revision: str | None) -> bool:
        return bool(self._value("SELECT 1 FROM revisions WHERE id = ?", revision))

    def as_others_left(self, game: str, tab: str) -> Record | None:
        """The game after the last change that another tab made."""
        found = self._value("SELECT id FROM revisions WHERE game = ? AND tab != ? ORDER BY rowid DESC", game, tab)
        return self.find(found).revision.record if found else None

    def work_of(self, game: str) -> str:
        return str(self._value("SELECT work FROM games WHERE id = ?", game))

    def work(self, work: str) -> Work:
        count = "SELECT count(*) FROM games WHERE work = works.id"
        for name, games, edition, is_changed in self._run(
            f"SELECT name, ({count}), edition, is_changed FROM works WHERE id = ?", work
        ):
            return Work(name, games, edition, bool(is_changed))
        raise NotFoundError("that work is not in this data folder")

    def records(self, work: str, *, with_copies: bool = True) -> list[tuple[str, Record, str]]:
        """Each game's id, record and `line_key`."""
        query = """SELECT games.id, content, line FROM games JOIN revisions ON revisions.id = revision
            WHERE work = ? AND is_copy <= ? ORDER BY number, games.rowid"""
        rows = self._run(query, work, with_copies)
        return [(game, msgspec.json.decode(content, type=Revision).record, line) for game, content, line in rows]

    def latest(self, *, is_played: bool) -> str | None:
        query = "SELECT game FROM works WHERE is_played = ? AND state != 'removed' ORDER BY seen DESC"
        game: str | None = self._value(f"{query} LIMIT 1", is_played)
        return game

    def list_works(self, search: str, offset: int) -> Page:
        """The latest first. A row has the work's id, name, time and state of change, and its game last seen."""
        condition, wanted = _holding("works.words || ' ' || each.words", search)
        found = f"""FROM works JOIN games ON games.id = works.game WHERE state = 'kept'
            AND EXISTS (SELECT 1 FROM games AS each WHERE each.work = works.id AND {condition})"""
        columns = "works.id, name, seen, is_changed AND NOT is_played, games.id, title, details, is_copy"
        rows = self._run(f"SELECT {columns} {found} ORDER BY seen DESC LIMIT {PAGE} OFFSET ?", *wanted, offset)
        return Page(self._value(f"SELECT count(*) {found}", *wanted), offset, rows)

    def list_games(self, game: str, search: str, offset: int | None) -> Page:
        """Of that game's work. With no offset, the page that holds the game."""
        condition, wanted = _holding("words", search)
        columns = "id, number, title, details, is_copy, is_solved"
        work = "SELECT work FROM games WHERE id = ?"
        rows = self._run(
            f"SELECT {columns} FROM games WHERE work = ({work}) AND {condition} ORDER BY number, rowid", game, *wanted
        )
        if offset is None:
            offset = next((at for at, row in enumerate(rows) if row[0] == game), 0) // PAGE * PAGE
        return Page(len(rows), offset, rows[offset : offset + PAGE])

    def next_problem(self, after: Stored) -> str | None:
        query = "SELECT id FROM games WHERE work = ? AND number > ? AND task != '' ORDER BY number, rowid LIMIT 1"
        game: str | None = self._value(query, after.work, after.number)
        return game

    def mark_solved(self, game: str) -> None:
        self._run("UPDATE games SET is_solved = 1 WHERE id = ?", game)

    def set_state(self, work: str, state: str) -> None:
        self._run("UPDATE works SET state = ?, seen = ? WHERE id = ? AND state != ?", state, time.time(), work, state)

    def review(self, line: str) -> list[Verdict] | None:
        verdicts = self._value("SELECT verdicts FROM reviews WHERE line = ?", line)
        return None if verdicts is None else msgspec.json.decode(verdicts, type=list[Verdict])

    def keep_review(self, line: str, verdicts: Sequence[Verdict]) -> None:
        self._run("INSERT OR REPLACE INTO reviews VALUES (?, ?)", line, msgspec.json.encode(verdicts))

    def _add(self, work: str, name: str, games: Sequence[Filed], is_passing: bool, seen: float) -> str:
        with self.transaction():
            self._add_work(work, printable(name), games[0].record, "passing" if is_passing else "kept", seen)
            first, *_ = (
                self._add_game(work, number, "", Revision(new_id(), record), heading, is_copy=False)
                for number, (record, heading) in enumerate(games, 1)
            )
            self._run("UPDATE works SET game = ? WHERE id = ?", first, work)
        return first

    def _add_work(self, work: str, name: str, first: Record, state: str, seen: float) -> None:
        row = work, name, " ".join(search_words(name)), first.play is not None, state, seen
        self._run("INSERT INTO works VALUES (?, ?, ?, ?, ?, 0, 0, ?, NULL)", *row)

    def _add_game(self, work: str, number: int, tab: str, revision: Revision, heading: Heading, is_copy: bool) -> str:
        game = new_id()
        row = game, work, number, is_copy, revision.id, *heading
        self._run("INSERT INTO games VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?)", *row)
        self._add_revision(game, tab, revision)
        return game

    def _add_revision(self, game: str, tab: str, revision: Revision) -> None:
        self._run("INSERT INTO revisions VALUES (?, ?, ?, ?)", revision.id, game, tab, msgspec.json.encode(revision))

    def _note_change(self, work: str, game: str, is_passing: bool) -> None:
        self._run("UPDATE works SET is_changed = 1, seen = ?, game = ? WHERE id = ?", time.time(), game, work)
        if not is_passing:
            self.set_state(work, "kept")
