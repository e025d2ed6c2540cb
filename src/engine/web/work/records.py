"""A stored game: its PDN, what PDN cannot say of it, and its line in a list."""

import hashlib
import io
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from engine import pdn
from engine._support.text import counted
from engine.board import Board
from engine.casual.games import YOU
from engine.errors import FenError
from engine.fen import FEN_TEXT
from engine.library.terms import words
from engine.pdn.original import Original
from engine.pdn.reader import read_with_text
from engine.pdn.tags import first_movers_lead, game_type, is_a_name, named_player, variants_of_type
from engine.pdn.writer import moves_text
from engine.pieces import Color
from engine.solver.attempts import is_problem, task_text
from engine.variants import Variant, get_variant
from engine.web.work.verdicts import Verdict

Side = Literal["white", "black"]

_LISTED_PLIES = 3
_RESULT = re.compile(r"(?<!\S)(?:[12]-0|0-[12]|1-1|1/2-1/2)(?!\S)")
_UNSEARCHED_TAGS = ("FEN", "GameType", "Setup", "SetUp")


def search_words(text: str) -> list[str]:
    """A result is one word, or 1-0 would find 0-1."""
    return words(_RESULT.sub(lambda result: f"result{(first_movers_lead(result[0]) or 0) + 1}", text))


def color_of(side: Side) -> Color:
    return Color[side.upper()]


class Play(Struct, frozen=True):
    """Of a game against the engine."""

    human: Side
    level: str  # of its next move
    levels: tuple[str, ...] = ()  # at which it has moved
    resigned: bool = False
    warning: Verdict | None = None  # of the last move

    @property
    def opponent(self) -> str:
        return f"Crownhead ({', '.join(self.levels or [self.level])})"

    @property
    def names(self) -> dict[Color, str]:
        return {color: YOU if color is color_of(self.human) else self.opponent for color in Color}


class Record(Struct, frozen=True):
    text: str  # the file's own, until the game is changed
    variant: str | None  # None for a GameType that Crownhead cannot play
    inferred: bool = False
    is_own: bool = False  # entered or set up on the page
    is_problem: bool = False  # when it was opened; no edit makes it one
    play: Play | None = None

    def original(self) -> Original:
        return Original(self.text, None if self.variant is None else get_variant(self.variant))


class Heading(NamedTuple):
    title: str
    details: str
    task: str  # of a problem
    words: str  # that a search finds
    line: str  # see `line_key`


class Filed(NamedTuple):
    record: Record
    heading: Heading


def is_playable(record: Record, game: pdn.Game) -> bool:
    try:
        game.board()
    except FenError:
        return False
    return record.variant is not None


def line_key(game: pdn.Game) -> str:
    """The same for games with the same main line, which therefore share a review."""
    line = [game.variant.name, game.board().fen(), *((str(node.move), node.setup) for node in game.nodes)]
    return hashlib.sha256(ascii(line).encode()).hexdigest()[:32]


def caption(variant: Variant, white: str, black: str, event: str, date: str, result: str) -> tuple[str, str]:
    """A game's title and details. The first mover comes first, as in the result."""
    first, second = (white, black) if variant.first_mover is Color.WHITE else (black, white)
    if is_a_name(first) or is_a_name(second):
        return f"{first or '?'} \u2013 {second or '?'} {result.strip('*')}".strip(), details(event, date)
    return f"{event.strip('? ') or 'Game'} {result.strip('*')}".strip(), details(date)


def details(*facts: str) -> str:
    return " \u00b7 ".join(filter(None, (fact.strip("?. ") for fact in facts)))


def _opening(game: pdn.Game) -> list[str]:
    """What tells apart the games of one match."""
    if not game.nodes:
        return []
    first_moves = moves_text(game.board(), game.moves_before_setup[:_LISTED_PLIES])
    return [first_moves, counted(-(-len(game.nodes) // 2), "move")]


def filed(record: Record, game: pdn.Game) -> Filed:
    white, black = (named_player(game.tags, color, game.variant) for color in Color)
    event, date, result = (game.tags.get(tag, "") for tag in ("Event", "Date", "Result"))
    playable = is_playable(record, game)
    task = task_text(game) if record.is_problem else ""
    if task and not (is_a_name(white) and is_a_name(black)):  # One name is the composer's.
        composers = list(filter(is_a_name, (white, black)))
        name, *others = [*filter(None, [event.strip("? "), *composers])] or ["Problem"]
        facts = [task, *others, date]
    else:
        name, about = caption(game.variant, white, black, event, date, "" if task else result)
        facts = [task, about] if task else [about, *_opening(game)]
    searched = (value for tag, value in game.tags.items() if tag not in _UNSEARCHED_TAGS)
    found_by = " ".join(search_words(" ".join([name, task, *searched])))
    return Filed(record, Heading(name, details(*facts), task, found_by, line_key(game) if playable else ""))


def filed_game(game: pdn.Game, *, is_own: bool = False, play: Play | None = None) -> Filed:
    return filed(Record(pdn.write_game(game), game.variant.name, is_own=is_own, play=play), game)


def _lone_position(text: str, variant: Variant) -> str | None:
    try:
        return Board(variant, text).fen() if len(re.findall(FEN_TEXT, text[:9999])) < 2 else None
    except FenError:
        return None


def games_in(text: str, variant: Variant | None) -> Iterator[tuple[Record, pdn.Game]]:
    for game, own in read_with_text(io.StringIO(text), variant, ended=True):
        is_unknown = not variants_of_type(game_type(game.tags) or game.variant.game_type)
        if is_unknown and game.variant is variant and "Variant" not in game.tags:  # Its text must say so from now on.
            own = f'[Variant "{variant}"]\n{own.lstrip()}'
        is_unsupported = is_unknown and bool(game.errors) and not game.nodes
        record = Record(own, None if is_unsupported else game.variant.name, game.inferred)
        yield replace(record, is_problem=is_playable(record, game) and is_problem(game)), game


def file_games(text: str, variant: Variant | None, fallback: Variant) -> Iterator[Filed]:
    """With no `variant`, a lone FEN that fits `fallback` belongs to it."""
    if fen := _lone_position(text, variant or fallback):
        text = pdn.write_game(pdn.Game(variant or fallback, {"FEN": fen}))
    is_readable, trouble = False, ""
    for record, game in games_in(text, variant):
        is_readable = is_readable or bool(game.nodes or (game.tags and not game.errors) or game.tags.keys() - {"FEN"})
        trouble = game.errors[0].message if game.errors else ""
        yield filed(replace(record, inferred=True) if fen and not variant else record, game)
    if not is_readable:
        raise ValueError(trouble or "there is no FEN or game in that")
