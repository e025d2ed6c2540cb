"""Reads who beat whom from game files and match reports."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import fields
from io import BufferedReader

from engine import pdn
from engine.match.sprt import Sprt
from engine.match.standings import Tally
from engine.match.transcript import FINGERPRINT_TAG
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
        self.sprt: Sprt | None = None  # of a report
        self._first_engine: str | None = None
        self._pairs: defaultdict[str, list[int]] = defaultdict(lambda: [0] * 5)  # by a match's first engine
        self._half_pairs: dict[tuple[str, int], int] = {}
        self._match_games = 0

    def duel(self) -> tuple[str, str, Tally] | None:
        """If there are just two players: the first engine, its opponent and its results.

        They have pairs only if all the games are from matches, since the errors then rest on pairs alone.
        """
        if len(self.pairings) != 1:
            return None
        ((names, games),) = self.pairings.items()
        order = -1 if names[1] == self._first_engine else 1
        first, second = names[::order]
        pairs = [own + other for own, other in zip(self._pairs[first], self._pairs[second][::-1], strict=True)]
        return first, second, Tally(games[::order], pairs if self._match_games == sum(games) else [0] * 5)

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
        self._half_pairs.clear()
        for number, game in enumerate(pdn.read(file, variant, encoding=encoding), 1):
            if self._add_game(game) and game.guessed and not {"P1", "P2"} <= game.tags.keys():
                raise ValueError(
                    f"{name}: game {number}: who won depends on who moved first, and nothing shows that:"
                    " name the game with --variant"
                )

    def _add_report(self, file: BufferedReader, name: str) -> None:
        try:
            report = json.loads(file.read(_MAX_REPORT_BYTES))
            for pairing in report["pairings"]:
                first, pairs = str(pairing["engine"]), pairing.get("pentanomial")
                for lead, key in enumerate(("losses", "draws", "wins"), -1):
                    games = max(0, int(pairing[key]))
                    self._match_games += games * bool(self.add(first, str(pairing["opponent"]), lead, games) and pairs)
                for cell in range(5 * bool(pairs)):
                    self._pairs[first][cell] += max(0, int(pairs[cell]))
                self._first_engine = self._first_engine or first
            if report.get("sprt"):
                self.sprt = Sprt(*(report["sprt"][field.name] for field in fields(Sprt)))
        except (LookupError, AttributeError, TypeError, ValueError, OverflowError, RecursionError):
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
            if FINGERPRINT_TAG in game.tags and re.fullmatch("[0-9]{1,9}", game.tags.get("Round", "")):
                self._add_to_pair(game, game.white_lead)
            return True
        return False

    def _add_to_pair(self, game: pdn.Game, white_lead: int) -> None:
        """A match's first engine moves first in the odd rounds."""
        pair, is_swapped = divmod(int(game.tags["Round"]) - 1, 2)
        color = game.variant.first_mover.opponent if is_swapped else game.variant.first_mover
        first, half_points = named_player(game.tags, color, game.variant), 1 + (1, -1)[color] * white_lead
        self._first_engine, self._match_games = self._first_engine or first, self._match_games + 1
        if (key := (game.tags[FINGERPRINT_TAG], pair)) in self._half_pairs:
            self._pairs[first][half_points + self._half_pairs.pop(key)] += 1
        else:
            self._half_pairs[key] = half_points
