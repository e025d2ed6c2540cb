"""Opens game collections for the commands that search them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import click

from engine._support.text import counted
from engine.cli.shared.common import progress_bar, progress_task
from engine.cli.shared.records import say, tell_inferred
from engine.library import Collection
from engine.variants import Variant

COLLECTION = click.Path(exists=True, dir_okay=False, path_type=Path)
_GAMES_A_REPORT = 1000


@contextmanager
def opened(files: Iterable[Path], variant: Variant | None, encoding: str | None) -> Iterator[list[Collection]]:
    collections = []
    with ExitStack() as stack:
        for path in {path.resolve(): path for path in files}.values():
            collection = stack.enter_context(closing(_open(path, variant, encoding)))
            if not len(collection):
                raise ValueError(f"{path} holds no games")
            if collection.bad_games:
                bad = counted(collection.bad_games, "game")
                say(
                    f"warning: {path} has errors in {bad}, found only as far as legal: see `crownhead pdn check`",
                    err=True,
                )
            tell_inferred(path, collection.inferred)
            collections.append(collection)
        yield collections


def _open(path: Path, variant: Variant | None, encoding: str | None) -> Collection:
    with ExitStack() as stack:
        shows = []

        def on_game(number: int) -> None:
            """The bar comes late, since a file that is indexed already needs none."""
            if number == _GAMES_A_REPORT:
                shows.append(progress_task(stack.enter_context(progress_bar()), "games", None))
            if number % _GAMES_A_REPORT == 0:
                shows[0](number, f"indexing {path}")

        return Collection(path, variant, encoding=encoding, on_game=on_game)
