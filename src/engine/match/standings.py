"""The running totals of a match. Their size grows with the openings, and not with the games."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from engine.match.openings import Opening
from engine.match.record import FORFEITS, Effort, GameRecord
from engine.match.schedule import Fixture
from engine.match.settings import MatchSettings
from engine.pieces import Color


@dataclass
class Tally:
    """One engine's results, worst first: of single games, and of whole pairs."""

    games: list[int] = field(default_factory=lambda: [0] * 3)
    pairs: list[int] = field(default_factory=lambda: [0] * 5)

    @property
    def counts(self) -> list[int]:
        """What errors and tests rest on: the pairs, once there is one."""
        return self.pairs if any(self.pairs) else self.games


@dataclass
class OpeningTally:
    """The games from one opening: who won by colour, and the first engine's losses, draws and wins."""

    winners: Counter[Color | None] = field(default_factory=Counter)
    first_engine: list[int] = field(default_factory=lambda: [0] * 3)

    def add(self, fixture: Fixture, winner: Color | None) -> None:
        self.winners[winner] += 1
        if fixture.pairing[0] == 0:
            self.first_engine[1 if winner is None else 2 * (winner is fixture.color)] += 1


class Standings:
    def __init__(self, settings: MatchSettings) -> None:
        self.games = 0
        self.names: dict[int, str] = {}  # of the engines that have played
        self.by_opening: defaultdict[Opening, OpeningTally] = defaultdict(OpeningTally)
        self.pairings = {pairing: Tally() for pairing in settings.pairings}  # for the pairing's first engine
        self.totals = [Tally() for _ in settings.players]
        self.efforts = [Effort() for _ in settings.players]
        self.forfeits: list[Counter[str]] = [Counter() for _ in settings.players]
        self.terminations: Counter[str] = Counter()
        self._half_pairs: dict[int, int] = {}

    def add(self, fixture: Fixture, record: GameRecord) -> None:
        winner, reason = record.outcome
        self.games += 1
        self.terminations[reason] += 1
        for color in Color:
            self.efforts[fixture.engine_of(color)] += record.efforts[color]
            if record.names[color]:
                self.names[fixture.engine_of(color)] = record.names[color]
        self.by_opening[fixture.opening].add(fixture, winner)
        if winner is not None and reason in FORFEITS:
            self.forfeits[fixture.engine_of(winner.opponent)][reason] += 1
        self._score(fixture, 1 if winner is None else 2 * (winner is fixture.color))

    def _score(self, fixture: Fixture, half_points: int) -> None:
        first, second = (self.totals[engine] for engine in fixture.pairing)
        pairing, pair = self.pairings[fixture.pairing], (fixture.number - 1) // 2
        for tally, cell in ((pairing, half_points), (first, half_points), (second, 2 - half_points)):
            tally.games[cell] += 1
        if pair not in self._half_pairs:
            self._half_pairs[pair] = half_points
            return
        half_points += self._half_pairs.pop(pair)
        for tally, cell in ((pairing, half_points), (first, half_points), (second, 4 - half_points)):
            tally.pairs[cell] += 1
