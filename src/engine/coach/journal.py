"""An output of an analysis, written game by game. Until it is whole, FILE.resume says how far it has got."""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from engine._support.locks import try_lock
from engine._support.outputs import STANDARD_STREAM, refuse_to_replace
from engine.coach.analysis import Analysis, PlayerSummary
from engine.coach.export import analysis_json

FORMAT = "crownhead-analysis"
FORMAT_VERSION = 1
_JOURNAL_START = json.dumps({"format": FORMAT}).removesuffix("}").encode()
_ADVICE = "add --overwrite to start again"


def journal_of(name: str) -> str | None:
    """A pipe or a device has none."""
    is_file = name != STANDARD_STREAM and (os.path.isfile(name) or not os.path.exists(name))
    return f"{name}.resume" if is_file else None


class Output:
    """Nothing that is there changes before the first game is done. A pipe or a device is just written to."""

    def __init__(
        self,
        name: str,
        fingerprint: str,
        overwrite: bool,
        echo: Callable[[bytes], object],
        head: str | None,
        render: Callable[[Analysis, int], str],
        foot: Callable[[Iterable[PlayerSummary], int], str] = lambda players, games: "",
    ) -> None:
        self.name, self._echo, self._head, self._render, self._foot = name, echo, head or "", render, foot
        self._header = {"format": FORMAT, "version": FORMAT_VERSION, "analysis": fingerprint}
        self._file: BinaryIO | None = None
        self._journal: BinaryIO | None = None
        self.players: dict[str, PlayerSummary] = {}
        self._size = self._checksum = self._journal_size = self.done = 0
        self._is_begun = False
        if journal := journal_of(name):
            self._journal_path = Path(journal)
            self._claim(Path(name), overwrite)

    def _claim(self, path: Path, overwrite: bool) -> None:
        journal = self._journal_path.open("a+b", buffering=0)
        if not try_lock(journal):
            journal.close()
            raise ValueError(f"another analysis is writing to {path}")
        self._journal = journal
        if overwrite:
            return
        try:
            journal.seek(0)
            if not _JOURNAL_START.startswith(journal.read(len(_JOURNAL_START))):
                refuse_to_replace(self._journal_path)
            if path.exists():
                self._restore(path)
            if not self._journal_size:
                refuse_to_replace(path)
        except BaseException:
            self.close()
            raise

    def _restore(self, path: Path) -> None:
        """The journal is JSON Lines: a header, and for each game its results and the file's size and checksum."""
        with self._journal_path.open("rb") as journal, path.open("rb") as file:
            for line in filter(lambda line: line.endswith(b"\n"), journal):  # A kill may have cut the last one short.
                try:
                    self._replay(json.loads(line), file)
                except (json.JSONDecodeError, UnicodeError, KeyError, TypeError):
                    raise ValueError(f"{self._journal_path} is damaged: {_ADVICE}") from None
                self._journal_size += len(line)

    def _replay(self, entry: Any, file: BinaryIO) -> None:
        if not self._journal_size:
            if entry != self._header:
                raise ValueError(f"{self.name} is an unfinished analysis of other games or limits: {_ADVICE}")
            return
        self._checksum = zlib.crc32(file.read(entry["size"] - self._size), self._checksum)
        if self._checksum != entry["checksum"]:
            raise ValueError(f"{self.name} has changed since its analysis was interrupted: {_ADVICE}")
        self._size, self.done = entry["size"], self.done + 1
        for name, *counts in entry["players"]:
            before = list(vars(self.players.get(name, PlayerSummary(name))).values())[1:]
            self.players[name] = PlayerSummary(name, *(old + new for old, new in zip(before, counts, strict=True)))

    def saved_reports(self) -> Iterator[Any]:
        """Of the games that are done. None for each in a journal that does not keep them."""
        with self._journal_path.open("rb") as journal:
            yield from (json.loads(line).get("report") for line in islice(journal, 1, self.done + 1))

    def add(self, analysis: Analysis, number: int, is_in_turn: bool) -> None:
        """A game out of its turn is written, but analysed again by a run that goes on."""
        if number <= self.done:
            return
        self._write(self._render(analysis, number))
        if self._journal and is_in_turn and number == self.done + 1:
            players = [list(vars(player).values()) for player in analysis.summaries()]
            report = analysis_json(analysis)
            self._note({"size": self._size, "checksum": self._checksum, "players": players, "report": report})
            self.done = number

    def finish(self, players: Iterable[PlayerSummary], games: int) -> None:
        self._write(self._foot(players, games))

    def forget_progress(self) -> None:
        if self._journal:
            self._journal.truncate(0)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # The write that failed has been reported.
                self._file.close()
        if self._journal:
            is_empty = not os.fstat(self._journal.fileno()).st_size
            self._journal.close()
            if is_empty:
                self._journal_path.unlink(missing_ok=True)

    def _note(self, entry: object) -> None:
        assert self._journal
        self._journal.write(json.dumps(entry).encode() + b"\n")

    def _begin(self) -> None:
        self._is_begun = True
        if self.name != STANDARD_STREAM:
            self._file = open(self.name, "ab")  # noqa: SIM115
        if self._file and self._journal:
            self._journal.truncate(self._journal_size if self.done else 0)
            self._file.truncate(self._size)
            if not self.done:
                self._note(self._header)
        if not self.done:
            self._write(self._head)

    def _write(self, text: str) -> None:
        if not self._is_begun:
            self._begin()
        data = text.encode("utf-8")
        self._size, self._checksum = self._size + len(data), zlib.crc32(data, self._checksum)
        if self._file:
            self._file.write(data)
            self._file.flush()
        else:
            self._echo(data)
