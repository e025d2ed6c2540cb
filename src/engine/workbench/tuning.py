"""SPSA: moves an engine's options towards whichever of two opposite changes wins a pair of games."""

import hashlib
import json
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from engine._support.checks import parse_real
from engine._support.locks import try_lock
from engine._support.outputs import check_outputs, refuse_to_replace
from engine._support.paths import naming
from engine.errors import quoted
from engine.jobs import run_jobs
from engine.match.fingerprint import Fingerprint
from engine.match.referee import Referee
from engine.match.schedule import Fixture, Schedule
from engine.match.settings import MatchSettings
from engine.protocols.clients import open_player
from engine.protocols.spec import EngineSpec

FORMAT = "crownhead-tune"
FORMAT_VERSION = 2
# Spall's exponents: steps shrink much faster than the changes that are tried.
_STEP_DECAY, _CHANGE_DECAY = 0.602, 0.101
_STEPS_IN_A_RANGE = 10
_AVERAGED_SHARE = 0.3  # of the path, at its end
_MAX_LINE_BYTES = 1 << 20


class Parameter(NamedTuple):
    """`change` is how far from its value the last games try it, to each side."""

    name: str
    start: float
    low: float
    high: float
    change: float
    is_whole: bool

    @classmethod
    def parse(cls, text: str) -> "Parameter":
        name, _, numbers = (part.strip() for part in text.partition("="))
        words = [word.strip() for word in numbers.split(",")]
        if not name or len(words) not in (3, 4):
            raise ValueError(f"write {quoted(text)} like NAME=START,MIN,MAX, or NAME=START,MIN,MAX,CHANGE")
        start, low, high, *change = (parse_real(name, word) for word in words)
        if not low <= start <= high or low == high or min(change, default=1) <= 0:
            raise ValueError(f"{quoted(text)} needs MIN below MAX, START between them, and any CHANGE above 0")
        is_whole = all(word.lstrip("+-").isdigit() for word in words[:3])
        usual = max((high - low) / _STEPS_IN_A_RANGE, 0.5 * is_whole)
        return cls(name.removeprefix("option."), start, low, high, change[0] if change else usual, is_whole)

    def bounded(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def setting(self, value: float, nudge: float = 0.5) -> float:
        """A whole number is rounded with a `nudge` from 0 to 1. A random one keeps the value on average."""
        return self.bounded(math.floor(value + nudge) if self.is_whole else float(f"{value:.6g}"))


class Trial(NamedTuple):
    """A pair of games between the options of `sides`."""

    number: int  # from 0
    fixtures: tuple[Fixture, Fixture]
    sides: tuple[dict[str, str], dict[str, str]]


class Verdict(NamedTuple):
    number: int
    lead: int  # the first side's wins less its losses
    forfeits: list[str]
    overruns: bool = False  # whether the engine went past its depth or its nodes


@dataclass
class _Umpire:
    """Starts the engine afresh for each trial, since many engines read their options only then."""

    settings: MatchSettings
    extremes: list[dict[str, str]]  # which the engine must accept before this worker's first game

    def _spec(self, side: dict[str, str]) -> EngineSpec:
        spec, tuned = self.settings.players[0], {name.lower() for name in side}
        fixed = {name: value for name, value in spec.options.items() if name.lower() not in tuned}
        return replace(spec, name=spec.name.removesuffix(" #1"), options=fixed | side)

    def __call__(self, trial: Trial) -> Verdict:
        for side in self.extremes:
            open_player(self._spec(side), self.settings.rules, start_timeout=self.settings.start_timeout).close()
        self.extremes, engines = [], list(map(self._spec, trial.sides))
        with closing(Referee(replace(self.settings, engines=engines), None)) as referee:
            games = [(fixture, referee(fixture)) for fixture in trial.fixtures]
        lead = sum(
            (game.outcome.winner is each.color) - (game.outcome.winner is each.color.opponent) for each, game in games
        )
        overruns = any(effort.past_depth or effort.past_nodes for _, game in games for effort in game.efforts)
        return Verdict(trial.number, lead, [game.detail for _, game in games if game.detail], overruns)


def _text(value: float) -> str:
    return str(int(value)) if value == int(value) else repr(value)


class Tuning:
    """`settings` name the engine twice. `rate` is the last steps' size, as a share of each parameter's `change`."""

    def __init__(self, settings: MatchSettings, parameters: Sequence[Parameter], rate: float | None = None) -> None:
        if len({each.name.lower() for each in parameters}) < len(parameters):
            raise ValueError("--parameter names the same option twice")
        self.settings, self.parameters, self._schedule = settings, parameters, Schedule(settings)
        self.pairs = (self._schedule.games_per_pairing + 1) // 2
        # Fewer games need longer strides to cross a range at all, and more can afford steadier ones.
        self._rate = rate or min(0.25, 2 / self.pairs**0.75)
        self.path = [[each.start for each in parameters]]  # the values after each pair
        self._played: set[int] = set()

    @property
    def games(self) -> int:
        return 2 * len(self._played)

    def best(self) -> dict[str, float]:
        """The mean of the path's end, which is steadier than its last point."""
        end = self.path[-math.ceil(_AVERAGED_SHARE * len(self.path)) :]
        means = map(fmean, zip(*end, strict=True))
        settings = {each: each.setting(mean) for each, mean in zip(self.parameters, means, strict=True)}
        return {each.name: int(value) if each.is_whole else value for each, value in settings.items()}

    def run(
        self,
        state: Path | None = None,
        *,
        resume: bool = False,
        overwrite: bool = False,
        concurrency: int = 1,
        cluster: str | None = None,
        on_pair: Callable[[Verdict], object] = lambda verdict: None,
    ) -> None:
        if resume and (overwrite or state is None):
            raise ValueError("--resume needs the tuning's --state file, and cannot go with --overwrite")
        check_outputs(self.settings.input_files, [state], may_exist=True)
        with ExitStack() as stack:
            stack.enter_context(naming(state or "the state"))
            save = stack.enter_context(self._saving(state, resume, overwrite)) if state else None
            umpire = _Umpire(self.settings, self._extremes())
            for verdict in stack.enter_context(run_jobs(umpire, self._trials(), workers=concurrency, cluster=cluster)):
                self._step(verdict)
                if save:
                    save({"pair": verdict.number, "lead": verdict.lead, "values": self.path[-1]})
                on_pair(verdict)

    def _extremes(self) -> list[dict[str, str]]:
        """The least settings, the greatest, and some that are not whole if they need not be."""
        shares = (0, 1) if all(each.is_whole for each in self.parameters) else (0, 1, 1 / math.pi)
        return [
            {each.name: _text(each.setting(each.low + share * (each.high - each.low))) for each in self.parameters}
            for share in shares
        ]

    def _changes(self, number: int) -> list[float]:
        """What a trial's first side adds to each parameter, and its second takes away."""
        rng, growth = random.Random(f"{self.settings.seed} {number}"), (self.pairs / (number + 1)) ** _CHANGE_DECAY
        return [each.change * growth * (1 if rng.random() < 0.5 else -1) for each in self.parameters]

    def _trials(self) -> Iterator[Trial]:
        """Each is made when a worker is about to be free, from the latest values."""
        for number in (number for number in range(self.pairs) if number not in self._played):
            rng, sides = random.Random(f"rounding {self.settings.seed} {number}"), ({}, {})  # type: ignore[var-annotated]
            for each, value, change in zip(self.parameters, self.path[-1], self._changes(number), strict=True):
                nudge = rng.random()
                for side, tried in zip(sides, (value + change, value - change), strict=True):
                    side[each.name] = _text(each.setting(tried, nudge))
            yield Trial(number, (self._schedule.fixture(2 * number + 1), self._schedule.fixture(2 * number + 2)), sides)

    def _step(self, verdict: Verdict) -> None:
        head_start = self.pairs / 10
        gain = self._rate * ((head_start + self.pairs) / (head_start + verdict.number + 1)) ** _STEP_DECAY
        moves = zip(self.parameters, self.path[-1], self._changes(verdict.number), strict=True)
        self.path.append(
            [each.bounded(at + gain * each.change**2 / change * verdict.lead) for each, at, change in moves]
        )
        self._played.add(verdict.number)

    @contextmanager
    def _saving(self, path: Path, resume: bool, overwrite: bool) -> Iterator[Callable[[object], None]]:
        """The file is JSON Lines: the settings, and then each pair. It does not change before there is one to add."""
        is_new = not path.exists()
        with path.open("a+b", buffering=0) as file:
            if not try_lock(file):
                raise ValueError(f"another tuning is writing to {path}")
            if not (resume or overwrite):
                refuse_to_replace(path, "add --resume to go on with its tuning, or --overwrite to replace it")
            kept = self._restore(path) if resume else 0

            def save(entry: object) -> None:
                nonlocal kept
                lines = "".join(f"{json.dumps(each)}\n" for each in [*[self._header()] * (not kept), entry])
                file.truncate(kept)
                kept += file.write(lines.encode())

            try:
                yield save
            finally:
                if is_new and not kept:
                    file.close()
                    path.unlink()

    def _header(self) -> dict[str, object]:
        return {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "settings": Fingerprint(self.settings, self._schedule.openings).text(),
            "parameters": [list(each) for each in self.parameters],
        }

    def _check_header(self, header: dict[str, Any]) -> None:
        fingerprint = Fingerprint(self.settings, self._schedule.openings)
        if header["version"] == 1:
            described = fingerprint.text("1"), [tuple(each) for each in self.parameters]
            if header["settings"] != hashlib.sha256(ascii(described).encode()).hexdigest()[:16]:
                raise ValueError("it was played with a different --engine, --parameter, limit, opening or adjudication")
        else:
            fingerprint.check(str(header["settings"]))
            if header["parameters"] != self._header()["parameters"]:
                raise ValueError("it was played with a different --parameter")

    def _restore(self, path: Path) -> int:
        """Returns the bytes that are whole: a kill may have cut the last line short."""
        kept = 0
        with path.open("rb") as file:
            for line in iter(lambda: file.readline(_MAX_LINE_BYTES), b""):
                if not line.endswith(b"\n") and (kept or json.dumps(self._header()).encode().startswith(line)):
                    break
                try:
                    fields = json.loads(line)
                    if kept:
                        values = zip(self.parameters, fields["values"], strict=True)
                        self.path.append([each.bounded(float(value)) for each, value in values])
                        self._played.add(int(fields["pair"]))
                    is_ours = kept or (
                        fields["format"] == FORMAT
                        and fields["version"] in (1, FORMAT_VERSION)
                        and {"settings", "parameters"} <= fields.keys()
                    )
                except (ValueError, KeyError, TypeError, RecursionError):
                    is_ours = False
                try:
                    if not is_ours:
                        raise ValueError("it is damaged, or was not written by this `crownhead tune`")
                    if not kept:
                        self._check_header(fields)
                except ValueError as error:
                    raise ValueError(f"cannot resume {path}: {error}") from None
                kept += len(line)
        if max(self._played, default=0) >= self.pairs:
            raise ValueError(f"cannot resume {path}: it has more than {2 * self.pairs} games")
        return kept
