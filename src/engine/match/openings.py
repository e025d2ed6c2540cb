"""The positions that games start from: the built-in sets, users' files, and a seeded order."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from engine import pdn
from engine._support.paths import SHIPPED_DATA
from engine.board import Board
from engine.errors import quoted
from engine.match.opening_lists import read_list
from engine.variants import Variant

FORMAT = 1
HEADER = f"# Crownhead openings, format {FORMAT}"
MAX_FILE_MB = 64
START = "start"
_FORMAT_LINE = re.compile(r"# Crownhead openings, format (\d+)")
# A tag, a comment or a game's end. Numbered moves alone are no sign: each line of them is an opening of its own.
_PDN_SIGN = re.compile(r"^[^#\n]*?(?:\[[^\"\n]*[\"\u201c]|[{*]|(?<!\S)(?:[012]-[012]|1/2-1/2)(?!\S))", re.MULTILINE)


class _Play(NamedTuple):
    fen: str | None = None
    moves: tuple[str, ...] = ()


class Opening(_Play):
    """Moves from a position, or from the start if there is no FEN. Its name plays no part in comparisons."""

    name = ""

    def named(self, name: str) -> "Opening":
        opening = Opening(*self)
        opening.name = name
        return opening

    def board(self, variant: Variant, no_progress_moves: int | None = None) -> Board:
        board = Board(variant, self.fen, no_progress_moves=no_progress_moves)
        for move in self.moves:
            board.push(move)
        return board


def _default_sets(variant: Variant) -> tuple[str, ...]:
    return variant.openings or (variant.family,)


def built_in_sets(variant: Variant) -> tuple[str, ...]:
    return (*_default_sets(variant), *variant.further_openings, START)


def load_openings(
    variant: Variant,
    sources: Iterable[str] = (),
    seed: int | None = 0,
    plies: int | None = None,
    encoding: str | None = None,
) -> list[Opening]:
    """The openings of each source in turn: a built-in set or a file. Each is shuffled unless `seed` is None.

    `plies` cuts each short, so that whole games can serve.
    """
    openings: list[Opening] = []
    for source in tuple(sources) or _default_sets(variant):
        found = _read_source(variant, source, plies, encoding)
        openings += found if seed is None else sorted(found, key=lambda opening: _rank(opening, seed))
    return list(dict.fromkeys(openings))


def _rank(opening: Opening, seed: int) -> bytes:
    """A hash, because a resumed match needs the same order, and `random.shuffle` may change with Python's version."""
    return hashlib.sha256(f"{seed} {opening.fen} {' '.join(opening.moves)}".encode()).digest()


def _read_source(variant: Variant, source: str, plies: int | None, encoding: str | None) -> list[Opening]:
    if source == START:
        return [Opening().named(START)]
    if source in built_in_sets(variant):
        text = (SHIPPED_DATA / "openings" / f"{source}.txt").read_text(encoding="utf-8")
        return [
            Opening(fen, moves[:plies]).named(f"{source} {name or number}")
            for number, (_, (fen, moves, name)) in enumerate(read_list(text, source), 1)
        ]
    if not Path(source).exists():
        sets = ", ".join(built_in_sets(variant))
        raise ValueError(f"{quoted(source, 200)} is neither a file nor a set of {variant.title} openings ({sets})")
    return _read_file(variant, source, plies, encoding)


def _read_file(variant: Variant, path: str, plies: int | None, encoding: str | None) -> list[Opening]:
    if Path(path).stat().st_size > MAX_FILE_MB << 20:
        raise ValueError(f"{path} is larger than the {MAX_FILE_MB} MB allowed for openings")
    text = pdn.read_text_file(path, encoding)
    version = _FORMAT_LINE.match(text)
    if version and version[1] != str(FORMAT):
        raise ValueError(f"{path} holds openings in format {version[1]}, and this version reads format {FORMAT}")
    by_position: dict[int, Opening] = {}
    listed = ((place, Opening(fen, moves).named(name)) for place, (fen, moves, name) in read_list(text, path))
    for place, opening in _recorded(variant, text, path) if _PDN_SIGN.search(text) else listed:
        try:
            board = opening._replace(moves=opening.moves[:plies]).board(variant)
        except ValueError as error:
            raise ValueError(f"{path}, {place}: {error}") from None
        if outcome := board.outcome():
            raise ValueError(f"{path}, {place}: the game is already over ({outcome.reason}): see --opening-plies")
        fen = opening.fen and board.root().fen()
        by_position.setdefault(board.key, Opening(fen, tuple(map(str, board.move_stack))).named(opening.name or place))
    if not by_position:
        raise ValueError(f"{path} holds no openings")
    return list(by_position.values())


def _recorded(variant: Variant, text: str, path: str) -> Iterator[tuple[str, Opening]]:
    for number, game in enumerate(pdn.read_text(text, variant), 1):
        if game.errors:
            raise ValueError(str(game.errors[0]._replace(file=path)))
        if game.variant.family != variant.family:
            raise ValueError(f"{path}, game {number}: it is {game.variant.title}, not {variant.title}")
        board = game.end_board()
        root = board.root()
        fen = None if root == Board(game.variant) else root.fen()
        yield f"game {number}", Opening(fen, tuple(map(str, board.move_stack))).named(game.tags.get("Opening", ""))
