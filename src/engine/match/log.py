"""Every line to and from the engines, gathered on a worker until its game is handed in."""

import time
from datetime import datetime

from engine._support.text import printable
from engine.protocols.transport.channel import Tap

_MAX_CHARACTERS = 16 << 20  # a game, so that an engine that floods us fills neither memory nor disk


class GameLog:
    def __init__(self) -> None:
        self._lines: list[tuple[float, int, str, str]] = []
        self._room = _MAX_CHARACTERS

    def tap(self, engine: int) -> Tap:
        def hear(sign: str, line: str) -> None:
            if self._room > 0:
                self._room -= len(line) + 50
                self._lines.append((time.time(), engine, sign, line if self._room > 0 else "(the rest is left out)"))

        return hear

    def take(self, game: int, names: list[str]) -> str:
        lines, self._lines, self._room = self._lines, [], _MAX_CHARACTERS
        return "".join(
            printable(f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M:%S.%f} game {game} {names[engine]} {sign} {line}")
            + "\n"
            for at, engine, sign, line in lines
        )
