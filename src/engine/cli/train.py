import time
from pathlib import Path

import click

from engine._network.architecture import ARCHITECTURES
from engine._support.outputs import check_outputs
from engine._support.text import printable
from engine.cli.shared.common import json_option, overwrite_option, print_json, progress_bar, variant_option
from engine.cli.shared.numbers import Whole
from engine.search.weights import Weights, load_weights
from engine.variants import Variant


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--output", "-o", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The weights file."
)
@variant_option(None, "that of the games")
@click.option(
    "--start", default="shipped", show_default=True, metavar="FILE", help="A weights file to go on from, or 'random'."
)
@click.option("--architecture", type=click.Choice(ARCHITECTURES), help="The network's design, if not that of --start.")
@click.option(
    "--endgames",
    type=Whole(0, 10**8),
    metavar="N",
    help="Take the values of small endings from your tables, and add N random ones.",
)
@click.option("--epochs", type=Whole(1, 10_000), default=2, show_default=True, help="Passes over the positions.")
@click.option("--rate", type=float, default=0.001, show_default=True, help="The peak learning rate.")
@click.option(
    "--pattern-pace", type=float, default=3.0, show_default=True, help="The patterns' rate, as a multiple of --rate."
)
@click.option(
    "--lookahead",
    type=float,
    default=0.8,
    show_default=True,
    help="What to fit: 0 is search scores alone, and 1 game results alone.",
)
@click.option("--seed", type=Whole(0), default=1, show_default=True, help="Decides the order of the positions.")
@overwrite_option
@json_option
def command(
    folders: tuple[Path, ...],
    output: Path,
    variant: Variant | None,
    start: str,
    architecture: str | None,
    endgames: int | None,
    epochs: int,
    rate: float,
    pattern_pace: float,
    lookahead: float,
    seed: int,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Fit the evaluation to the self-play in FOLDERS. Load the result with the Weights option."""
    from engine.batch.records import load_records
    from engine.learn.train import Settings, Training

    check_outputs([path for folder in folders for path in folder.glob("*.npy")], [output], may_exist=overwrite)
    variant, records = load_records(folders, variant)
    initial = None if start == "random" else load_weights(variant) if start == "shipped" else Weights.read(Path(start))
    settings = Settings(epochs, rate, lookahead, seed, architecture, endgames, pattern_pace)
    training = Training(variant, records, settings, initial)
    started = time.perf_counter()
    reports = [training.report(0)]
    with progress_bar() as progress:
        task = progress.add_task(str(reports[0]), total=training.steps)
        for report in training.epochs(lambda: progress.advance(task)):
            reports.append(report)
            progress.update(task, description=str(report))
    training.weights().write(output)
    seconds = time.perf_counter() - started
    if reports[-1].held_out_loss > reports[0].held_out_loss:
        click.echo(
            f"warning: the held-out loss rose from {reports[0].held_out_loss:.5f} to {reports[-1].held_out_loss:.5f},"
            " so these weights are probably worse than their start: use more games, fewer epochs or a lower --rate",
            err=True,
        )
    if as_json:
        summary = {"variant": variant.name, "positions": len(records), "held_out_loss": reports[-1].held_out_loss}
        print_json(summary | {"epochs": [report._asdict() for report in reports], "seconds": seconds})
    else:
        click.echo("\n".join(map(str, reports)))
        click.echo(f"Fitted {len(records):,} positions in {seconds:.0f} s and wrote {printable(str(output))}")
