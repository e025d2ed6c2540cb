"""Who plays whom from which opening. A game's number alone decides it, so a match can stop and go on anywhere."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from engine.match.openings import Opening, load_openings
from engine.match.settings import DEFAULT_GAMES, MAX_GAMES, MatchSettings
from engine.pieces import Color
from engine.protocols.clients import check_game
from engine.protocols.spec import EngineSpec
from engine.search.levels import FULL_STRENGTH

_REPEATABLE_OPTIONS = {"threads": ("1",), "level": (FULL_STRENGTH.name,), "book": ("false", "off", "no", "0")}


class Fixture(NamedTuple):
    """Games 1 and 2 are a pair, as are 3 and 4: one opening, with the colours swapped."""

    number: int
    pairing: tuple[int, int]  # places in the list of engines
    color: Color  # of the pairing's first engine
    opening: Opening

    def engine_of(self, color: Color) -> int:
        return self.pairing[color is not self.color]


def _is_deterministic(spec: EngineSpec) -> bool:
    """As far as its SPEC tells: clocks, threads, levels and books all vary an engine's play, and a function may."""
    options = {name.lower(): value.lower() for name, value in spec.options.items()}
    varies = spec.limits.tc or spec.limits.movetime or spec.function
    return not varies and all(options.get(name, plain[0]) in plain for name, plain in _REPEATABLE_OPTIONS.items())


class Schedule:
    """Pairings take turns, a pair of games each, and all meet the same openings in the same order."""

    def __init__(self, settings: MatchSettings) -> None:
        self._pairings, self._first_mover = settings.pairings, settings.rules.first_mover
        seed, skipped = None if settings.in_order else settings.seed, settings.first_opening - 1
        openings = load_openings(settings.rules, settings.openings, seed, settings.opening_plies, settings.encoding)
        if skipped >= len(openings):
            raise ValueError(f"the first opening cannot be number {skipped + 1}: there are {len(openings)}")
        self.openings = openings[skipped:] + openings[:skipped]
        for opening in (each for each in openings if each.fen and settings.rules.limits_king_steps):
            for spec in settings.players:
                check_game(spec, opening.board(settings.rules))
        self._distinct_games = 2 * len(self.openings)
        steady = [_is_deterministic(spec) and not settings.ponder for spec in settings.players]
        self._repeats = any(steady[first] and steady[second] for first, second in self._pairings)
        open_ended = self._distinct_games if self._repeats else MAX_GAMES
        self.games_per_pairing = settings.games or (open_ended if settings.sprt else DEFAULT_GAMES)

    def __len__(self) -> int:
        return self.games_per_pairing * len(self._pairings)

    def __contains__(self, number: int) -> bool:
        pair, game = divmod(number - 1, 2)
        return 0 <= 2 * (pair // len(self._pairings)) + game < self.games_per_pairing

    @property
    def warning(self) -> str | None:
        if not self._repeats or self.games_per_pairing <= self._distinct_games:
            return None
        return (
            f"engines limited only by depth or nodes repeat their games, and these openings give {self._distinct_games}"
            f" distinct games of {self.games_per_pairing}, so the errors are too small: use more openings or a clock"
        )

    def fixture(self, number: int) -> Fixture:
        pair, swapped = divmod(number - 1, 2)
        turn, place = divmod(pair, len(self._pairings))
        color = self._first_mover.opponent if swapped else self._first_mover
        return Fixture(number, self._pairings[place], color, self.openings[turn % len(self.openings)])

    def fixtures(self, played: Container[int] = ()) -> Iterator[Fixture]:
        for number in range(1, len(self) + len(self._pairings) + 1):  # An odd count leaves gaps in the last turn.
            if number in self and number not in played:
                yield self.fixture(number)
