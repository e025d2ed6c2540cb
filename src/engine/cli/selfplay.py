import time
from pathlib import Path

import click

from engine._support.text import printable
from engine.cli.shared.common import json_option, print_json, progress_bar, resumable, variant_option
from engine.cli.shared.numbers import Whole
from engine.jobs import MAX_WORKERS, usable_cores
from engine.search.weights import load_weights
from engine.variants import Variant


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@variant_option()
@click.option(
    "--games",
    type=int,
    metavar="N",
    default=10_000,
    show_default=True,
    help="How many games the folder should end up with.",
)
@click.option(
    "--nodes",
    type=int,
    metavar="N",
    default=1000,
    show_default=True,
    help="About how many nodes to search for each move.",
)
@click.option(
    "--endings", default=0, metavar="PERCENT", help="Start this share of the games from 5 to 10 random pieces."
)
@click.option("--weights", type=click.Path(path_type=Path), help="Play with these instead of the shipped weights.")
@click.option("--seed", type=int, metavar="N", default=1, show_default=True, help="Another seed gives other games.")
@click.option(
    "--concurrency",
    type=Whole(1, MAX_WORKERS),
    default=usable_cores,
    help="Games at a time.  [default: one for each core]",
)
@click.option("--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
@json_option
def command(
    folder: Path,
    variant: Variant,
    games: int,
    nodes: int,
    endings: int,
    weights: Path | None,
    seed: int,
    concurrency: int,
    cluster: str | None,
    as_json: bool,
) -> None:
    """Play training games into FOLDER. Run it again to resume, or with more --games to add to it."""
    from engine.batch.records import played_games
    from engine.learn.selfplay import Player, self_play

    player = Player(variant, load_weights(variant, weights), seed, nodes, endings)
    earlier = sum(map(len, played_games(folder))) if folder.is_dir() else 0
    played = positions = 0
    started = time.perf_counter()
    with resumable(), progress_bar() as progress:
        task = progress.add_task("games", total=games, completed=earlier)
        for new_games, new_positions in self_play(player, folder, games, workers=concurrency, cluster=cluster):
            played, positions = played + new_games, positions + new_positions
            progress.update(task, advance=new_games, description=f"games, {positions:,} new positions")
    seconds = time.perf_counter() - started
    if as_json:
        print_json({"games": earlier + played, "new_games": played, "new_positions": positions, "seconds": seconds})
    else:
        click.echo(
            f"{played:,} new games and {positions:,} positions in {seconds:.0f} s; "
            f"{printable(str(folder))} holds {earlier + played:,} games"
        )
