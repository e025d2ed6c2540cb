"""Decides which variant each game of a file is in."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from engine.board import Board
from engine.errors import FenError, MalformedMoveError, quoted
from engine.pdn.dialects import DIALECTS, Dialect
from engine.pdn.game import Game
from engine.pdn.replay import Replay
from engine.pdn.syntax import Draft
from engine.pdn.tags import game_type, variants_of_type
from engine.pdn.writer import comment_text
from engine.variants import AMERICAN, VARIANTS, Variant, get_variant

_SURVEY_GAMES = 50
_HOPELESS = 3  # votes behind, at which a variant is no longer tried
_ALL = tuple(VARIANTS.values())
_INFERABLE = tuple(each for each in _ALL if each.inference != "never")


def games_of(drafts: Iterator[Draft], variant: Variant | None) -> Iterator[Game]:
    """Holds back the first games that name no variant, until their moves show which one they share."""
    jury, held = _Jury(variant), []
    for draft in drafts:
        held.append(draft)
        if not jury.hear(draft) or len(held) == _SURVEY_GAMES:
            yield from map(jury.read, held)
            held = []
            if jury.has_heard:
                break
    yield from map(jury.read, held)
    yield from map(jury.read, drafts)


def infer_board(fen: str) -> Board:
    """The position in the first variant whose board has its squares."""
    on_board = [dialect for dialect in DIALECTS if dialect.has_squares_of(fen)]
    if not on_board:
        raise FenError(f"bad FEN {quoted(fen)}: no supported variant has all its squares")
    return on_board[0].board(fen)


class _Jury:
    """A rare variant is ranked by its votes only once a game has fitted it and no usual one."""

    def __init__(self, given: Variant | None) -> None:
        self._given = given
        self._votes: Counter[Variant] = Counter()
        self._admitted = {each for each in VARIANTS.values() if each.inference == "usual"}
        self._ranking = list(DIALECTS)
        self._ranked: dict[tuple[Variant, ...], list[Dialect]] = {}  # the ranking among some variants
        self.has_heard = False

    def hear(self, draft: Draft) -> bool:
        """Counts the variants that the game fits. True while the file's variant is still in doubt."""
        variants = self._possible_variants(draft)
        if len(variants) > 1:
            self.has_heard = True
            lowest = max(self._votes.values(), default=0) - _HOPELESS
            hopeful = (each for each in DIALECTS if each.variant in variants and self._votes[each.variant] > lowest)
            fitting = {each.variant for each in hopeful if _fits(draft, each)}
            if all(each.inference != "usual" for each in fitting):
                self._admitted |= fitting
            self._vote(fitting)
        leader = self._ranking[0]

        def is_beaten(rival: Dialect) -> bool:
            # One game settles it for the variant that we prefer anyway. Against it, one game might be a misprint.
            needed = 1 if DIALECTS.index(leader) < DIALECTS.index(rival) else 2
            return self._votes[leader.variant] - self._votes[rival.variant] >= needed

        rivals = {each.variant: each for each in reversed(DIALECTS) if each.variant is not leader.variant}
        return self.has_heard and not all(map(is_beaten, rivals.values()))

    def _vote(self, variants: set[Variant]) -> None:
        self._votes.update(variants)
        self._ranked = {}
        self._ranking = sorted(DIALECTS, key=lambda each: -self._votes[each.variant] * (each.variant in self._admitted))

    def _possible_variants(self, draft: Draft) -> tuple[Variant, ...]:
        number = game_type(draft.tags)
        variants = _ALL if number is None else variants_of_type(number)
        if len(variants) < 2:
            return variants
        for named in (draft.tags.get("Variant") and _named_variant(draft.tags["Variant"]), self._given):
            if named and named in variants:
                return (named,)
        return _INFERABLE if number is None else tuple(each for each in variants if each in _INFERABLE)

    def read(self, draft: Draft) -> Game:
        variants = self._possible_variants(draft)
        if not variants:
            return _unsupported(draft, self._given or AMERICAN)
        if variants not in self._ranked:
            self._ranked[variants] = [dialect for dialect in self._ranking if dialect.variant in variants]
        game = self._first_fit(draft, self._ranked[variants])
        game.inferred = len(variants) > 1
        return game

    def _first_fit(self, draft: Draft, dialects: list[Dialect]) -> Game:
        failures = {}
        for dialect in dialects:
            replay = Replay(draft, dialect)
            # With no moves to say otherwise, a bad position is a mistake and not another variant's.
            if replay.fits or (not draft.main.moves and _position_is_on_board(draft, dialect)):
                leader = dialects[0].variant
                if dialect.variant is not leader and self._votes[dialect.variant] == self._votes[leader]:
                    self._vote({dialect.variant})
                return replay.game
            failures[dialect] = replay.game
        game = failures[max(failures, key=lambda each: (len(failures[each].nodes), _words_on_board(draft, each)))]
        if game_type(draft.tags) is None and len({dialect.variant for dialect in dialects}) > 1:
            error = game.errors[-1]
            game.errors[-1] = error._replace(
                message=f"{error.message} (no supported variant fits; {game.variant} comes closest)"
            )
        return game


def _fits(draft: Draft, dialect: Dialect) -> bool:
    return Replay(draft, dialect).fits if draft.main.moves else _position_is_on_board(draft, dialect)


def _position_is_on_board(draft: Draft, dialect: Dialect) -> bool:
    return dialect.has_squares_of(draft.tags.get("FEN", ""))


def _words_on_board(draft: Draft, dialect: Dialect) -> int:
    total = int(_position_is_on_board(draft, dialect))
    for move in {token["move"] for token in draft.main.moves[:200]}:
        with suppress(MalformedMoveError):
            total += bool(dialect.squares(move))
    return total


def _named_variant(text: str) -> Variant | None:
    """From a tag such as `American/English` or `Russian draughts`."""
    for word in re.findall(r"[\w-]+", text)[:4]:
        with suppress(ValueError):
            return get_variant(word)
    return None


def _unsupported(draft: Draft, variant: Variant) -> Game:
    supported = ", ".join(map(str, sorted({each.game_type for each in VARIANTS.values()})))
    message = f"no supported variant fits GameType {quoted(draft.tags['GameType'])}: the known types are {supported}"
    problem = draft.problem(draft.tag_places["GameType"], message)
    body = comment_text(draft.text[draft.main.start : draft.main.end])
    return Game(variant, draft.tags, comment=body, errors=[*draft.errors, problem], warnings=draft.warnings)
