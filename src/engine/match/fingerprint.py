"""Short hashes of a match's settings, by which a run that goes on knows that they are unchanged."""

import hashlib
from collections.abc import Sequence
from dataclasses import astuple

from engine.match.openings import Opening
from engine.match.settings import MatchSettings
from engine.match.transcript import limits_text
from engine.search.limits import STANDING_LIMITS

_LATEST = "2"
_OPENINGS, _ORDER = "--openings or --opening-plies", "--seed, --in-order or --first-opening"
_FOLLOWS_FROM = {_ORDER: _OPENINGS, _OPENINGS: "--variant"} | {f"--{key}": "--engine" for key in STANDING_LIMITS}


class Fingerprint:
    """Its text is a format's version, and a hash of each part. It leaves out the number of games, which may grow."""

    def __init__(self, settings: MatchSettings, openings: Sequence[Opening]) -> None:
        specs, played = settings.players, [tuple(opening) for opening in openings]
        engines = [
            (s.name, s.command, s.protocol, s.directory, s.host, s.port, sorted(s.options.items())) for s in specs
        ]
        sprt, resign, draw = (rule and astuple(rule) for rule in (settings.sprt, settings.resign, settings.draw))
        self._formats: dict[str, dict[str, object]] = {
            "1": {
                "--variant or --no-progress-moves": (settings.rules.name, settings.no_progress_moves),
                "--engine": engines,
                "--tc, --movetime, --depth or --nodes": [limits_text(spec.limits) for spec in specs],
                f"{_OPENINGS}, {_ORDER}": played,
                "--gauntlet, --sprt or --ponder": (settings.pairings, sprt, *["ponder"] * settings.ponder),
                "--margin or --stall-timeout": (settings.margin, settings.stall_timeout),
                "--resign, --draw, --max-moves or --endgames": ([resign, draw], settings.max_moves, settings.endgames),
            },
            _LATEST: {
                "--variant": settings.rules.name,
                "--engine": engines,
                **{f"--{key}": [str(getattr(s.limits, key)) for s in specs] for key in STANDING_LIMITS},
                _OPENINGS: sorted(map(ascii, played)),
                _ORDER: played,
                "--sprt": sprt,
                "--resign": resign,
                "--draw": draw,
                "--gauntlet": settings.gauntlet and len(specs) > 2,
                **{
                    f"--{key.replace('_', '-')}": getattr(settings, key)
                    for key in ("ponder", "margin", "stall_timeout", "max_moves", "endgames", "no_progress_moves")
                },
            },
        }

    def text(self, version: str = _LATEST) -> str:
        hashes = (hashlib.sha256(ascii(part).encode()).hexdigest()[:6] for part in self._formats[version].values())
        return " ".join([version, *hashes])

    def check(self, found: str) -> None:
        """Raises a ValueError that names the options which differ."""
        version, *hashes = found.split(" ")
        parts = self._formats.get(version, {})
        if not parts or len(hashes) != len(parts):
            raise ValueError("its settings are damaged, or were written by a later version of Crownhead")
        changed = [
            part for part, old, new in zip(parts, hashes, self.text(version).split()[1:], strict=True) if old != new
        ]
        changed = [part for part in changed if _FOLLOWS_FROM.get(part) not in changed]
        if changed:
            raise ValueError(f"it was played with a different {'; '.join(changed)}")
