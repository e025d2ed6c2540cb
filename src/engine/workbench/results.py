"""Reads who beat whom from game files and match reports, without playing through the moves."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from engine import pdn
from engine.pdn.reader import game_texts
from engine.pdn.tags import first_movers_lead, game_type, named_player, tag_name, variants_of_type
from engine.variants import Variant

_MAX_REPORT_BYTES = 64 << 20
_HEADER = re.compile(r'\s*(?:\[\w+ "(?:[^"\\\n]|\\.)*"\]\s*)+')
_TAG = re.compile(r'\[(\w+) "((?:[^"\\\n]|\\.)*)"\]')
_ESCAPE = re.compile(r'\\(["\\])')


class Results:
    """Losses, draws and wins of each player against each other one, for the one whose name sorts first."""

    def __init__(self) -> None:
        self.pairings: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
        self.skipped: Counter[str] = Counter()  # games, by the reason

    def add(self, player: str, opponent: str, lead: int, games: int = 1) -> None:
        if not player or not opponent:
            self.skipped["without both players' names"] += games
        elif player == opponent:
            self.skipped["of a player against the same name"] += games
        elif games:
            self.pairings[min(player, opponent), max(player, opponent)][1 + (lead if player < opponent else -lead)] += (
                games
            )

    def read(self, path: Path, variant: Variant | None = None, encoding: str | None = None) -> None:
        with path.open("rb") as file:
            report = None
            if b'"variant"' in file.read(64).replace(b"\0", b""):  # A shell may have saved it as UTF-16.
                file.seek(0)
                with suppress(ValueError, RecursionError):
                    report = json.loads(file.read(_MAX_REPORT_BYTES))
        if report is None:
            for tags, played in _tags_of(path, variant, encoding):
                self._add_game(tags, played)
            return
        try:
            for pairing in report["pairings"]:
                for lead, key in enumerate(("losses", "draws", "wins"), -1):
                    self.add(str(pairing["engine"]), str(pairing["opponent"]), lead, max(0, int(pairing[key])))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise ValueError(f"{path} is JSON, but not a report from `crownhead match --json`") from None

    def _add_game(self, tags: dict[str, str], variant: Variant) -> None:
        """A result's first number is the first mover's."""
        lead = first_movers_lead(tags.get("Result", ""))
        if lead is None:
            self.skipped["without a result"] += 1
        else:
            first = variant.first_mover
            self.add(named_player(tags, first, variant), named_player(tags, first.opponent, variant), lead)


def _tags_of(path: Path, given: Variant | None, encoding: str | None) -> Iterator[tuple[dict[str, str], Variant]]:
    """A game whose tags say all is read by them alone. Untagged games share the variant of the file's first."""
    usual = given
    for text in game_texts(path, encoding):
        header = _HEADER.match(text)
        tags = {tag_name(name): _ESCAPE.sub(r"\1", value) for name, value in _TAG.findall(header[0])} if header else {}
        if header is None or '"]' in text[header.end() :] or first_movers_lead(tags.get("Result", "")) is None:
            yield from ((game.tags, game.variant) for game in pdn.read_text(text, usual))
        elif variants := variants_of_type(game_type(tags) or -1):
            yield tags, variants[0]
        else:
            usual = usual or next(pdn.read(path, encoding=encoding)).variant
            yield tags, usual
