"""Streams the games of a file, in memory that does not grow with it."""

import io
import os
from collections.abc import Iterator
from itertools import tee
from typing import IO

from engine.pdn.decoding import text_chunks
from engine.pdn.game import Game
from engine.pdn.inference import games_of
from engine.pdn.syntax import MAX_GAME_CHARACTERS, Draft
from engine.pdn.tokens import NEXT_GAME
from engine.variants import Variant, get_variant

_OVERLAP = 200  # characters kept when text is passed over, in case the next game begins among them


def read(
    source: str | os.PathLike[str] | IO[bytes] | IO[str],
    variant: str | Variant | None = None,
    *,
    encoding: str | None = None,
) -> Iterator[Game]:
    """The games of a file or stream, bad ones included: see `Game.errors`. `variant` is for games that name none."""
    return games_of(_drafts(source, encoding), None if variant is None else get_variant(variant))


def read_with_text(
    source: str | os.PathLike[str] | IO[bytes] | IO[str],
    variant: Variant | None = None,
    encoding: str | None = None,
    *,
    ended: bool = False,
) -> Iterator[tuple[Game, str]]:
    """Each game with the text that it was read from. If `ended`, with any `*` that it lacks, so that texts can join."""
    drafts, again = tee(_drafts(source, encoding))
    for game, draft in zip(games_of(drafts, variant), again, strict=True):
        yield game, draft.text[draft.start : draft.end] + "\n*" * (ended and not draft.has_terminator)


def read_text(text: str, variant: str | Variant | None = None) -> Iterator[Game]:
    """Like `read`, for PDN or a bare list of moves in a string."""
    return read(io.StringIO(text), variant)


def _drafts(source: str | os.PathLike[str] | IO[bytes] | IO[str], encoding: str | None) -> Iterator[Draft]:
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as stream:
            yield from _drafts(stream, encoding)
        return
    name = str(getattr(source, "name", "<text>"))
    window, number = _Window(text_chunks(source, name, encoding)), 1
    while window.fill():
        draft = Draft(window.text, window.place, name, window.line, number)
        window.move_to(draft.end)
        if not draft.is_empty:
            number += 1
            yield draft
        if draft.refused:
            window.skip_to_next_game()


class _Window:
    """The text from the current place on: more than the longest game, or all that is left."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._is_last = False
        self.text, self.place, self.line = "", 0, 1

    def fill(self) -> bool:
        """False at the end of the file."""
        size = len(self.text) - self.place
        if size <= MAX_GAME_CHARACTERS and not self._is_last:
            pieces = [self.text[self.place :]]
            for chunk in self._chunks:
                pieces.append(chunk)
                size += len(chunk)
                if size > 1.25 * MAX_GAME_CHARACTERS:
                    break
            else:
                self._is_last = True
            self.text, self.place = "".join(pieces), 0
        return size > 0

    def move_to(self, place: int) -> None:
        self.line += self.text.count("\n", self.place, place)
        self.place = place

    def skip_to_next_game(self) -> None:
        while self.fill():
            if found := NEXT_GAME.search(self.text, max(0, self.place - 1)):
                self.move_to(found.end())
                return
            self.move_to(len(self.text) - (0 if self._is_last else _OVERLAP))
