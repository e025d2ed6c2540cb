"""Opens game collections for the commands that search them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import click

from engine._support.text import counted
from engine.cli.shared.common import progress_bar, progress_task
from engine.cli.shared.records import say, tell_inferred
from engine.library import Collection
from engine.library.index import game_files
from engine.variants import Variant

COLLECTION = click.Path(exists=True, path_type=Path)
_GAMES_A_REPORT = 1000


@contextmanager
def opened(files: Iterable[Path], variant: Variant | None, encoding: str | None) -> Iterator[list[Collection]]:
    collections = []
    paths = {path.resolve(): path for path in files}
    within = {file.resolve() for path in paths if path.is_dir() for file in game_files(path)}
    with ExitStack() as stack:
        for whole, path in paths.items():
            if whole in within or (path.is_dir() and not paths.keys().isdisjoint(whole.parents)):
                continue  # Its games count once.
            collection = stack.enter_context(closing(_open(path, variant, encoding)))
            if not len(collection):
                raise ValueError(f"{path} holds no games{' in files named .pdn' * path.is_dir()}")
            if collection.bad_games:
                bad = counted(collection.bad_games, "game")
                say(
                    f"warning: {path} has errors in {bad}. The moves after an error are not searched:"
                    " see `crownhead pdn check`",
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
