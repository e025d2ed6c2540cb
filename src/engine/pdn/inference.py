"""Decides which variant each game of a file is in."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from engine.board import Board
from engine.errors import FenError, MalformedMoveError, quoted
from engine.pdn.dialects import DIALECTS, Dialect, lettered_dialects, recoloured_dialects
from engine.pdn.game import Game
from engine.pdn.replay import Replay
from engine.pdn.syntax import Draft
from engine.pdn.tags import SET_UP_GAME_TYPE, game_type, is_out_of_two, stated_start, variants_of_type
from engine.pdn.writer import comment_text
from engine.pieces import Color
from engine.variants import DEFAULT_VARIANT, INTERNATIONAL, VARIANTS, Variant, get_variant

_SURVEY_GAMES = 50
_HOPELESS = 3  # votes behind, at which a dialect is no longer tried
_INFERABLE = tuple(each for each in VARIANTS.values() if each.inference != "never")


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
        cause = "no supported variant has all its squares" if fen.count(":") > 1 else "write it like W:W21,K22:B1,2"
        raise FenError(f"bad FEN {quoted(fen)}: {cause}")
    return on_board[0].board(fen)


class _Jury:
    """A rare variant is ranked by its votes only once a game has fitted it and no usual one."""

    def __init__(self, given: Variant | None) -> None:
        self._given = given
        self._votes: Counter[Dialect] = Counter()
        self._admitted = {each for each in VARIANTS.values() if each.inference == "usual"}
        self._ranking = list(DIALECTS)
        self._ranked: dict[tuple[Variant, ...], list[Dialect]] = {}  # the ranking among some variants
        self._overruled: set[tuple[Variant, Variant]] = set()
        self._shown: set[Variant] = set()  # by the tags or the moves of the file's games
        self._scored_out_of_two: set[Variant] = set()  # although Black moves first
        self.has_heard = False

    def hear(self, draft: Draft) -> bool:
        """Counts the dialects that the game fits. True while the file's variant is still in doubt."""
        variants = self._possible_variants(draft)
        self.has_heard |= len(variants) > 1
        if len(variants) > 1 and _shows_squares(draft):
            lowest = max(self._votes.values(), default=0) - _HOPELESS
            hopeful = (each for each in DIALECTS if each.variant in variants and self._votes[each] > lowest)
            fitting = [each for each in hopeful if _fits(draft, each)]
            if all(each.variant.inference != "usual" for each in fitting):
                self._admitted.update(each.variant for each in fitting)
            fitting = self._likeliest(draft, fitting) or fitting
            self._vote(fitting)
            variants = tuple(each.variant for each in self._ranking if each in fitting and draft.main.moves)[:1]
        if len(variants) == 1:
            self._note(draft, variants[0])
        leader = self._ranking[0]

        def is_beaten(rival: Dialect) -> bool:
            # One game settles it for the variant that we prefer anyway. Against it, one game might be a misprint.
            needed = 1 if DIALECTS.index(leader) < DIALECTS.index(rival) else 2
            return self._votes[leader] - self._votes[rival] >= needed

        return self.has_heard and not all(is_beaten(each) for each in DIALECTS if each.variant is not leader.variant)

    def _note(self, draft: Draft, variant: Variant) -> None:
        self._shown.add(variant)
        if variant.first_mover is Color.BLACK and _is_out_of_two(draft):
            self._scored_out_of_two.add(variant)

    def _likeliest(self, draft: Draft, dialects: list[Dialect]) -> list[Dialect]:
        """Those that go with the game's result, or if it has no moves with the file's other games. Empty if none do."""
        if _is_out_of_two(draft):
            likely = {each for each in self._admitted if each.first_mover is Color.WHITE} | self._scored_out_of_two
        else:
            likely = set() if draft.main.moves else self._shown
        return [each for each in dialects if each.variant in likely] if likely else []

    def _vote(self, dialects: Sequence[Dialect]) -> None:
        self._votes.update(dialects)
        self._ranked = {}
        self._ranking = sorted(DIALECTS, key=lambda each: -self._votes[each] * (each.variant in self._admitted))

    def _names(self, draft: Draft) -> list[Variant]:
        return [each for each in (_named_variant(draft.tags.get("Variant", "")), self._given) if each]

    def _possible_variants(self, draft: Draft) -> tuple[Variant, ...]:
        number = game_type(draft.tags)
        typed = () if number is None else variants_of_type(number)
        for named in self._names(draft):
            if not typed or named in typed or number in (*named.borrowed_game_types, SET_UP_GAME_TYPE):
                return (named,)
        return _INFERABLE if number is None else tuple(each for each in typed if each in _INFERABLE) or typed

    def read(self, draft: Draft) -> Game:
        variants = self._possible_variants(draft)
        if not variants:
            return _unsupported(draft)
        if variants not in self._ranked:
            self._ranked[variants] = [dialect for dialect in self._ranking if dialect.variant in variants]
        dialects = self._ranked[variants]
        if len(variants) == 1:
            dialects = [*dialects, *lettered_dialects(variants[0])]
        else:
            dialects = list(dict.fromkeys([*self._likeliest(draft, dialects), *dialects]))
        game = self._first_fit(draft, _with_stated_start(draft, dialects, variants), may_vote=len(variants) > 1)
        game.inferred = len(variants) > 1
        if game.nodes or len({each.first_mover for each in variants}) == 1:
            self._note(draft, game.variant)
        elif game.white_lead and not _is_out_of_two(draft):
            mover = game.variant.first_mover
            rivals = (each for each in dialects if each.variant.first_mover is not mover)
            is_shown = {each.first_mover for each in self._shown} == {mover}
            game.guessed = not is_shown and any(_position_is_on_board(draft, each) for each in rivals)
        self._tell_of_overruled_name(draft, game)
        return game

    def _tell_of_overruled_name(self, draft: Draft, game: Game) -> None:
        """Once a file, for each pair of variants."""
        for named in self._names(draft):
            if named is not game.variant and (named, game.variant) not in self._overruled:
                self._overruled.add((named, game.variant))
                tag = "Variant" if _named_variant(draft.tags.get("Variant", "")) is game.variant else "GameType"
                message = f"games with this {tag} are read as {game.variant}, and not as {named}"
                game.warnings.append(draft.problem(draft.tag_places[tag], message))

    def _first_fit(self, draft: Draft, dialects: list[Dialect], may_vote: bool) -> Game:
        failures = {}
        for dialect in dialects:
            replay = Replay(draft, dialect)
            # With no moves to say otherwise, a bad position is a mistake and not another variant's.
            if replay.fits or (not draft.main.moves and _position_is_on_board(draft, dialect)):
                breaks_a_tie = dialect is not dialects[0] and self._votes[dialect] == self._votes[dialects[0]]
                if may_vote and breaks_a_tie:
                    self._vote([dialect])
                return replay.game
            failures[dialect] = replay.game
        game = failures[max(failures, key=lambda each: (len(failures[each].nodes), _words_on_board(draft, each)))]
        if game_type(draft.tags) is None and len({dialect.variant for dialect in dialects}) > 1:
            error = game.errors[-1]
            game.errors[-1] = error._replace(
                message=f"{error.message} (no supported variant fits; {game.variant} comes closest)"
            )
        return game


def _with_stated_start(draft: Draft, dialects: list[Dialect], variants: Sequence[Variant]) -> list[Dialect]:
    """Beside a set-up position, the colour in a long GameType may only say whose turn it is, so it counts for less."""
    start, own = stated_start(draft.tags), dialects[0]
    if start is None or start[0] is own.variant.first_mover:
        return dialects
    recoloured = [each for variant in variants for each in recoloured_dialects(variant, start[1])]
    with suppress(FenError):
        if own.board(draft.tags.get("FEN")).bitboards != own.board(None).bitboards:
            return [*dialects, *recoloured]
    return [*recoloured, *dialects]


def _shows_squares(draft: Draft) -> bool:
    return bool(draft.main.moves or draft.tags.get("FEN"))


def _is_out_of_two(draft: Draft) -> bool:
    return is_out_of_two(draft.tags.get("Result", ""))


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
    """From a tag such as `American/English`, `Russian draughts` or `American pool checkers`."""
    found = []
    for word in re.findall(r"[\w-]+", text[:200])[:4]:
        with suppress(ValueError):
            found.append(get_variant(word))
    return min(found, key=lambda each: each in (DEFAULT_VARIANT, INTERNATIONAL), default=None)


def _unsupported(draft: Draft) -> Game:
    supported = ", ".join(map(str, sorted({each.game_type for each in VARIANTS.values()})))
    message = (
        f"no supported variant fits GameType {quoted(draft.tags['GameType'])}: the known types are {supported};"
        " if it is one of those games, name it with --variant"
    )
    problem = draft.problem(draft.tag_places["GameType"], message)
    body, out_of_two = comment_text(draft.text[draft.main.start : draft.main.end]), _is_out_of_two(draft)
    game = Game(INTERNATIONAL if out_of_two else DEFAULT_VARIANT, draft.tags, comment=body)
    game.guessed = bool(game.white_lead) and not out_of_two
    game.errors, game.warnings = [*draft.errors, problem], draft.warnings
    return game
