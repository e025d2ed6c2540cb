"""Match: hands out the games, saves each as it ends, and stops when the schedule or the SPRT says so."""

import os
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from engine._support.outputs import check_outputs
from engine._support.paths import naming
from engine._support.version import __version__
from engine.jobs import run_jobs
from engine.match.archive import Archive
from engine.match.fingerprint import Fingerprint
from engine.match.record import GameRecord
from engine.match.referee import Referee
from engine.match.report import describe_openings, describe_results, describe_sprt, overrun_warnings
from engine.match.schedule import Schedule
from engine.match.settings import MatchSettings
from engine.match.standings import Standings
from engine.match.transcript import FINGERPRINT_TAG, VERSION_TAG, read_record
from engine.protocols.errors import EngineError


@contextmanager
def _logging(path: str | os.PathLike[str] | None) -> Iterator[Callable[[str], object]]:
    """Adds to the file, if there is one. An engine that stops the match leaves its last words there too."""
    if path is None:
        yield lambda text: None
        return
    with naming(path), open(path, "a", buffering=1, encoding="utf-8") as file:
        try:
            yield file.write
        except EngineError as error:
            file.write(error.log)
            raise


def _check_portable(settings: MatchSettings) -> None:
    for spec in (each for each in settings.players if each.function):
        with suppress(pickle.PicklingError, AttributeError, TypeError):
            if b"__main__" not in pickle.dumps(spec.function):
                continue
        raise ValueError(
            f"other processes cannot import {spec.name}: define it at the top of a module that is not the script,"
            " or play with concurrency=1"
        )


class Match:
    """A match or a tournament, to be played once. `report` works at any time, also after an interruption."""

    def __init__(self, settings: MatchSettings) -> None:
        self.settings = settings
        self.schedule = Schedule(settings)
        self.standings = Standings(settings)
        self.llr = 0.0
        self._seconds = 0.0
        self._versions: set[str] = set()  # of Crownhead, in the saved games

    @property
    def finished(self) -> bool:
        decided = self.settings.sprt and self.settings.sprt.verdict(self.llr)
        return bool(decided) or self.standings.games == len(self.schedule)

    @property
    def warnings(self) -> list[str]:
        """What makes the figures so far less than they seem."""
        found = [*filter(None, [self.schedule.warning]), *overrun_warnings(self.settings, self.standings)]
        others = sorted(self._versions - {__version__})
        if others and any(spec.protocol is None for spec in self.settings.players):
            found.append(
                f"the saved games were played by Crownhead {' and '.join(others)}, and any new ones by this version,"
                " so the built-in engines may not be the same throughout"
            )
        return found

    def play(
        self,
        pdn: str | os.PathLike[str] | None = None,
        *,
        resume: bool = False,
        overwrite: bool = False,
        concurrency: int = 1,
        cluster: str | None = None,
        on_game: Callable[[GameRecord], object] = lambda record: None,
        log: str | os.PathLike[str] | None = None,
        on_warning: Callable[[str], object] = lambda warning: None,
    ) -> dict[str, Any]:
        """Plays the games that are left and returns the report. `on_game` gets each game once it is saved.

        `on_warning` gets the warnings that are known before the first of them.
        """
        if self.standings.games:
            raise RuntimeError("this Match has been played: resume it with a new one")
        if resume and (overwrite or pdn is None):
            raise ValueError("--resume needs the match's --pdn file, and cannot go with --overwrite")
        if concurrency > 1 or cluster:
            _check_portable(self.settings)
        started = time.perf_counter()
        check_outputs(self.settings.input_files, [pdn, log], may_exist=True)  # The archive guards itself; a log grows.
        marker = Fingerprint(self.settings, self.schedule.openings)
        with ExitStack() as stack:
            archive = None if pdn is None else Archive(Path(pdn), may_exist=resume or overwrite)
            if archive:
                stack.enter_context(closing(archive))
            played = self._restore(archive, marker, pdn) if archive and resume else set()
            for warning in self.warnings:
                on_warning(warning)
            write_log = stack.enter_context(_logging(log))
            referee = Referee(self.settings, marker.text() if archive else None, self.standings.names, log is not None)
            fixtures = () if self.finished else self.schedule.fixtures(played)
            for record in stack.enter_context(run_jobs(referee, fixtures, workers=concurrency, cluster=cluster)):
                if archive:
                    archive.append(record.pdn)
                write_log(record.log)
                self.standings.add(self.schedule.fixture(record.number), record)
                self._update_llr()
                self._seconds = time.perf_counter() - started
                on_game(record)
                if self.finished:
                    break
        return self.report()

    def report(self, *, by_opening: bool = False) -> dict[str, Any]:
        """What `crownhead match --json` prints."""
        settings = self.settings
        return {
            "variant": settings.rules.name,
            "finished": self.finished,
            "seconds": self._seconds,
            "seed": settings.seed,
            "openings": len(self.schedule.openings),
            **describe_results(settings, self.standings),
            "sprt": settings.sprt and describe_sprt(settings.sprt, self.llr),
            "warnings": self.warnings,
            **({"by_opening": describe_openings(self.standings)} if by_opening else {}),
        }

    def _update_llr(self) -> None:
        sprt, tally = self.settings.sprt, self.standings.totals[0]
        if sprt:
            self.llr = sprt.llr(tally.pairs if sprt.counts_pairs else tally.games)

    def _restore(self, archive: Archive, marker: Fingerprint, name: object) -> set[int]:
        played, checked = set[int](), set[str]()
        try:
            for tags in archive.read_tags():
                if FINGERPRINT_TAG not in tags:
                    raise ValueError("it was not written by `crownhead match`")
                if tags[FINGERPRINT_TAG] not in checked:
                    marker.check(tags[FINGERPRINT_TAG])
                    checked.add(tags[FINGERPRINT_TAG])
                self._versions.add(tags.get(VERSION_TAG, "1.1.0 or earlier"))
                record = read_record(self.settings.rules, tags)
                if record.number in played:
                    raise ValueError(f"round {record.number} is there twice")
                if record.number not in self.schedule:
                    raise ValueError(f"round {record.number} lies beyond --games {self.schedule.games_per_pairing}")
                played.add(record.number)
                self.standings.add(self.schedule.fixture(record.number), record)
        except ValueError as error:
            raise ValueError(f"cannot resume {name}: game {len(played) + 1}: {error}") from None
        self._update_llr()
        return played
