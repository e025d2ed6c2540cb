"""A match's PDN file, which is also its only saved state."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from engine._support.locks import try_lock
from engine._support.outputs import refuse_to_replace
from engine._support.paths import naming
from engine.match.transcript import EVENT

_FIRST_LINE = f'[Event "{EVENT}"]'.encode()
_TAG = re.compile(rb'\[(\w+) "(.*)"\]')
_ESCAPE = re.compile(r'\\(["\\])')
_MAX_LINE_BYTES = 1 << 20


class Archive:
    """Nothing in the file changes until there is a new game to add."""

    def __init__(self, path: Path, *, may_exist: bool) -> None:
        self._path, self._created = path, not path.exists()
        if not self._created and not path.is_file():
            raise ValueError(f"{path} is not an ordinary file")
        self._file = path.open("a+b")
        self._keep: int | None = 0  # the bytes that stay when the first game is added
        if not try_lock(self._file):
            self._file.close()
            raise ValueError(f"another match is writing to {path}")
        try:
            if not may_exist:
                refuse_to_replace(path, "add --resume to go on with its match, or --overwrite to replace it")
        except ValueError:
            self._file.close()
            raise

    def read_tags(self) -> Iterator[dict[str, str]]:
        """The tags of each whole game, which is then kept. A last game that a kill cut short is dropped.

        The moves are not read: that would take most of a minute for a long match.
        """
        tags: dict[str, str] = {}
        self._file.seek(0)
        while raw := self._file.readline(_MAX_LINE_BYTES):
            line = raw.removeprefix(codecs.BOM_UTF8).strip()
            if not line:
                continue
            if not tags and line != _FIRST_LINE and not (_FIRST_LINE.startswith(raw) and not self._file.peek(1)):
                raise ValueError("it was not written by `crownhead match`")
            if tags and line == _FIRST_LINE:
                raise ValueError("it has no end")
            if tag := _TAG.fullmatch(line):
                tags[tag[1].decode()] = _ESCAPE.sub(r"\1", tag[2].decode("utf-8", "replace"))
            elif line.endswith(b"*") and not line.startswith(b"[") and line.count(b"{") == line.count(b"}"):
                yield tags
                tags, self._keep = {}, self._file.tell() - len(raw) + len(raw.rstrip())

    def append(self, game: str) -> None:
        if self._keep is not None:
            self._file.truncate(self._keep)
            game, self._keep = "\n\n" + game if self._keep else game, None
        with naming(self._path):
            self._file.write(game.encode("utf-8"))
            self._file.flush()

    def close(self) -> None:
        with naming(self._path), self._file:
            os.fsync(self._file.fileno())
        if self._created and self._keep == 0:
            self._path.unlink(missing_ok=True)
