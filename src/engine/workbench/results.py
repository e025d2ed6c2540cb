"""Reads who beat whom from game files and match reports."""

import json
import re
from collections import Counter, defaultdict
from io import BufferedReader

from engine import pdn
from engine.pdn.tags import named_player
from engine.pieces import Color
from engine.variants import Variant

_MAX_REPORT_BYTES = 64 << 20
_REPORT_START = re.compile(rb'[^\x01-\x7f]*\s*\{\s*"\w+"\s*:')
_NOT_PLAYED = re.compile(
    r"unplayed|not (?:played|started)|abandon|abort|(?<!time )forfeit|default|walk-?over|no.?show|\bbye\b",
    re.IGNORECASE,
)
_NOBODY = re.compile(r"\W*(?:bye|free|vrij|spielfrei|exempt)\W*", re.IGNORECASE)
_FORFEIT_RESULT = re.compile(r"\s*(?:0\s*-\s*0|[-+]\s*[-:/]\s*[-+])\s*")


def was_never_played(game: pdn.Game) -> bool:
    """A bye or a forfeit, where a side never moved. A game with no moves and no such word may just lack its record."""
    if len(game.nodes) > 1:
        return False
    remarks = (game.tags.get("Termination", ""), game.comment, *(node.comment for node in game.nodes))
    is_bye = any(_NOBODY.fullmatch(game.player(color)) for color in Color)
    return is_bye or bool(
        _FORFEIT_RESULT.fullmatch(game.tags.get("Result", "")) or _NOT_PLAYED.search(" ".join(remarks))
    )


class Results:
    """Losses, draws and wins of each player against each other one, for the one whose name sorts first."""

    def __init__(self) -> None:
        self.pairings: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
        self.skipped: Counter[str] = Counter()  # games, by the reason
        self.inferred: Counter[str] = Counter()  # games that count, by their variant
        self.bad_games = self.doubtful_games = self.without_moves = self.with_moves = 0  # among those that count

    def add(self, player: str, opponent: str, lead: int, games: int = 1) -> bool:
        """Whether the games count."""
        if not player or not opponent:
            self.skipped["without both players' names"] += games
        elif player == opponent:
            self.skipped["of a player against the same name"] += games
        elif games:
            first, second = sorted((player, opponent))
            self.pairings[first, second][1 + (lead if player == first else -lead)] += games
            return True
        return False

    def read(
        self, file: BufferedReader, name: str, variant: Variant | None = None, encoding: str | None = None
    ) -> None:
        if _REPORT_START.match(file.peek().replace(b"\0", b"")):  # A shell may have saved it as UTF-16.
            self._add_report(file, name)
            return
        for number, game in enumerate(pdn.read(file, variant, encoding=encoding), 1):
            if self._add_game(game) and game.guessed and not {"P1", "P2"} <= game.tags.keys():
                raise ValueError(
                    f"{name}: game {number}: who won depends on who moved first, and nothing shows that:"
                    " name the game with --variant"
                )

    def _add_report(self, file: BufferedReader, name: str) -> None:
        try:
            for pairing in json.loads(file.read(_MAX_REPORT_BYTES))["pairings"]:
                for lead, key in enumerate(("losses", "draws", "wins"), -1):
                    self.add(str(pairing["engine"]), str(pairing["opponent"]), lead, max(0, int(pairing[key])))
        except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
            raise ValueError(f"{name} is JSON, but not a report from `crownhead match --json`") from None

    def _add_game(self, game: pdn.Game) -> bool:
        white, black = (named_player(game.tags, color, game.variant) for color in Color)
        if was_never_played(game):
            self.skipped["never played"] += 1
        elif game.white_lead is None:
            self.skipped["without a result"] += 1
        elif self.add(white, black, game.white_lead):
            self.inferred.update([game.variant.name] * game.inferred)
            self.bad_games += bool(game.errors)
            self.doubtful_games += bool(game.warnings and not game.errors)
            self.with_moves += bool(game.nodes)
            self.without_moves += not (game.nodes or game.errors)
            return True
        return False
