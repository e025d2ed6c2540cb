"""Counts what a file of games holds."""

from collections import Counter
from collections.abc import Callable

from engine._support.text import counted
from engine.pdn.game import Game, Problem

_LISTED_PROBLEMS = 10_000  # of each kind in a report, which must hold them in memory


class Census:
    """Counts the games that pass, and keeps their problems for `report`, or else tells each as a line of text."""

    def __init__(self, tell: Callable[[str], object] | None = None) -> None:
        self._tell = tell
        self.games = self.legal_games = self.plies = 0
        self._variants: Counter[str] = Counter()
        self._inferred: Counter[str] = Counter()
        self._problems: dict[str, list[Problem]] = {"errors": [], "warnings": []}

    def count(self, game: Game) -> None:
        self.games += 1
        if not game.errors:
            self.legal_games += 1
            self.plies += len(game.nodes)
            self._variants[game.variant.name] += 1
            if game.inferred:
                self._inferred[game.variant.name] += 1
        for problem in game.errors:
            self._note("errors", problem)
        for problem in game.warnings:
            self._note("warnings", problem)

    def _note(self, kind: str, problem: Problem) -> None:
        if self._tell:
            prefix = "warning: " if kind == "warnings" else ""
            self._tell(str(problem._replace(message=prefix + problem.message)))
        elif len(self._problems[kind]) < _LISTED_PROBLEMS:
            self._problems[kind].append(problem)

    @property
    def bad_games(self) -> int:
        return self.games - self.legal_games

    def report(self) -> dict[str, object]:
        return {
            "games": self.games,
            "legal_games": self.legal_games,
            "plies": self.plies,
            "variant": next((name for name, _ in self._variants.most_common(1)), None),
            "variants": self._variants,
            "inferred": self._inferred,
        } | {kind: [problem._asdict() for problem in problems] for kind, problems in self._problems.items()}

    def summary(self) -> str:
        """Such as `12 games, 11 legal, 980 plies; russian (inferred)`."""
        variants = []
        for name, games in self._variants.most_common():
            inferred = self._inferred[name]
            how = "" if not inferred else " (inferred)" if inferred == games else f" ({inferred:,} inferred)"
            variants.append(f"{games:,} {name}{how}" if len(self._variants) > 1 else name + how)
        counts = f"{counted(self.games, 'game')}, {self.legal_games:,} legal, {counted(self.plies, 'ply', 'plies')}"
        return "; ".join(filter(None, (counts, ", ".join(variants))))
