"""What the commands that read game files share: inputs, safe outputs and what they say of the games."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

from engine import outputs, pdn
from engine.cli.common import ending_gently
from engine.outputs import STANDARD_STREAM
from engine.pdn.decoding import check_encoding
from engine.text import printable
from engine.variants import Variant

GAME_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
OUTPUT_FILE = click.Path(dir_okay=False, allow_dash=True)
_LISTED_PROBLEMS = 10_000  # of each kind in JSON, which must hold them in memory

encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=lambda context, option, name: name and check_encoding(name),
    help="The text's encoding, such as cp1250.  [default: detected]",
)

Write = Callable[[str | bytes], object]


class NoGamesError(ValueError):
    """A file with nothing in it that looks like a game."""


def read_games(files: Iterable[str], variant: Variant | None, encoding: str | None = None) -> Iterator[pdn.Game]:
    for file in files:
        game = None
        for game in pdn.read(sys.stdin.buffer if file == STANDARD_STREAM else file, variant, encoding=encoding):
            yield game
        if game is None:
            raise NoGamesError(f"{'standard input' if file == STANDARD_STREAM else file} holds no games")


def read_all(file: str, variant: Variant | None, encoding: str | None) -> list[pdn.Game]:
    """And says which variants it inferred."""
    games = list(read_games([file], variant, encoding))
    tell_inferred(file, Counter(game.variant.name for game in games if game.inferred))
    return games


@contextmanager
def writing(file: str | Path) -> Iterator[Write]:
    """To a file that `check_outputs` has passed, or to standard output."""
    if str(file) == STANDARD_STREAM:
        yield lambda data: click.echo(data.encode("utf-8") if isinstance(data, str) else data, nl=False)
        return
    with ending_gently(), outputs.writing(file) as write:
        yield write


def tell_inferred(file: object, inferred: Mapping[str, int]) -> None:
    """`inferred` counts the games of each variant."""
    if inferred:
        readings = ", ".join(f"{counted(games, 'game')} as {name}" for name, games in inferred.items())
        say(f"note: {file}: inferred the variant, and read {readings}; --variant names another", err=True)


def say(text: str, *, err: bool = False) -> None:
    """One line that may hold users' text, in whatever the terminal can show."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "replace").decode(encoding), err=err)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


class Census:
    """Counts the games that pass, and prints their problems as they come, or keeps them for JSON."""

    def __init__(self, *, as_json: bool, err: bool) -> None:
        self._as_json, self._err = as_json, err
        self.games = self.legal_games = self.plies = 0
        self._variants: Counter[str] = Counter()
        self._inferred: Counter[str] = Counter()
        self._problems: dict[str, list[pdn.Problem]] = {"errors": [], "warnings": []}

    def count(self, game: pdn.Game) -> None:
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

    def _note(self, kind: str, problem: pdn.Problem) -> None:
        if not self._as_json:
            prefix = "warning: " if kind == "warnings" else ""
            say(str(problem._replace(message=prefix + problem.message)), err=self._err)
        elif len(self._problems[kind]) < _LISTED_PROBLEMS:
            self._problems[kind].append(problem)

    @property
    def exit_status(self) -> int:
        return int(self.legal_games < self.games)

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
