"""Everything that decides which games a match plays, and how."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

from engine._support.checks import MAX_COUNT, MAX_NO_PROGRESS_MOVES, check_range, check_seconds
from engine.match.adjudication import DrawRule, ResignRule
from engine.match.sprt import Sprt
from engine.protocols.player import START_SECONDS
from engine.protocols.spec import Chooser, EngineSpec
from engine.search import Limits
from engine.timing import TimeControl
from engine.variants import Variant, get_variant

DEFAULT_GAMES = 100
DEFAULT_LIMITS = Limits(movetime=0.1)
MAX_ENGINES = 64
MAX_GAMES = 10_000_000


def told_apart(names: Sequence[str]) -> list[str]:
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} #{number}" for number, name in enumerate(names, 1)]


@dataclass(frozen=True)
class MatchSettings:
    """Times are seconds. The fields are those of `crownhead match`."""

    engines: Sequence[EngineSpec | str | Chooser]
    variant: Variant | str = "american"
    games: int | None = None  # for each pairing; None is DEFAULT_GAMES, or as many as the SPRT needs
    limits: Limits = field(default_factory=Limits)
    gauntlet: bool = False
    sprt: Sprt | None = None
    openings: Sequence[str] = ()
    seed: int = 0
    in_order: bool = False
    margin: float | None = None
    stall_timeout: float | None = None
    start_timeout: float = START_SECONDS
    resign: ResignRule | None = None
    draw: DrawRule | None = None
    max_moves: int | None = None
    endgames: bool = False
    no_progress_moves: int | None = None
    ponder: bool = False
    opening_plies: int | None = None
    first_opening: int = 1  # in the order of play
    restart: bool = False  # the engines, before each game
    encoding: str | None = None  # of the files of openings
    each: str = ""  # settings for every engine that is given as text

    def __post_init__(self) -> None:
        for name, value, kind in (
            ("sprt", self.sprt, Sprt),
            ("resign", self.resign, ResignRule),
            ("draw", self.draw, DrawRule),
            ("the limits' tc", self.limits.tc, TimeControl),
        ):
            if value is not None and not isinstance(value, kind):
                raise TypeError(f"{name} must be a {kind.__name__}, not {value!r}")
        for name, texts in (("engines", self.engines), ("openings", self.openings)):
            if isinstance(texts, str):
                raise TypeError(f"{name} must be a list, such as [{texts!r}]")
        if not 2 <= len(self.players) <= MAX_ENGINES:
            raise ValueError(f"a match needs 2 to {MAX_ENGINES} engines, as in --engine depth=8 --engine depth=4")
        if self.sprt and len(self.players) > 2:
            raise ValueError("an SPRT compares two engines, not more")
        if any(spec.limits.clock for spec in self.players):
            raise ValueError("a match keeps the clocks itself: give it Limits(tc=TimeControl(60))")
        counts = (
            ("the number of games", self.games, MAX_GAMES),
            ("the depth", self.limits.depth, MAX_COUNT),
            ("the number of nodes", self.limits.nodes, MAX_COUNT),
            ("the most moves", self.max_moves, 10**6),
            ("the moves without progress", self.no_progress_moves, MAX_NO_PROGRESS_MOVES),
            ("the plies of an opening", self.opening_plies, 10**6),
            ("the first opening", self.first_opening, MAX_GAMES),
        )
        for name, count, most in counts:
            if count is not None:
                check_range(name, count, 1, most)
        times = {"move time": self.limits.movetime, "stall timeout": self.stall_timeout}
        for name, seconds in (times | {"start timeout": self.start_timeout}).items():
            if seconds is not None and check_seconds(f"the {name}", seconds) <= 0:
                raise ValueError(f"the {name} must be more than 0 seconds")
        if self.margin is not None and check_seconds("the margin", self.margin) < 0:
            raise ValueError("the margin cannot be negative")

    @cached_property
    def rules(self) -> Variant:
        return get_variant(self.variant)

    @cached_property
    def players(self) -> tuple[EngineSpec, ...]:
        """The engines, each with a name that no other has, and its limits. A function is not timed."""
        specs = [EngineSpec.of(spec, self.each) for spec in self.engines]
        return tuple(
            replace(spec, name=name, limits=Limits() if spec.function else spec.limits or self.limits or DEFAULT_LIMITS)
            for spec, name in zip(specs, told_apart([spec.name for spec in specs]), strict=True)
        )

    @property
    def input_files(self) -> list[str]:
        """The openings, and any file that an engine's command or options name."""
        named = [
            os.path.join(spec.directory or "", word)
            for spec in self.players
            for word in (*spec.command, *spec.options.values())
        ]
        return list(filter(os.path.isfile, [*self.openings, *named]))

    @cached_property
    def pairings(self) -> tuple[tuple[int, int], ...]:
        everyone = combinations(range(len(self.players)), 2)
        return tuple(pairing for pairing in everyone if pairing[0] == 0 or not self.gauntlet)
