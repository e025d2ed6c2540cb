from pathlib import Path

import click

from engine._support.outputs import check_outputs
from engine.cli.shared.common import json_option, overwrite_option, print_json, progress_bar, variant_option
from engine.cli.shared.numbers import Whole
from engine.cli.shared.records import writing
from engine.match.generation import generate_openings
from engine.match.openings import HEADER
from engine.variants import Variant


@click.command(context_settings={"show_default": True})
@variant_option()
@click.option("--count", type=Whole(1, 500_000), default=2500, help="How many openings to make.")
@click.option("--plies", type=Whole(1, 100), help="Random plies in each opening.  [default: half a side's men]")
@click.option("--nodes", type=Whole(1, 10**9), default=30_000, help="Nodes to search in judging each.")
@click.option("--max-score", type=Whole(0), default=60, help="The largest advantage allowed; a man is 100.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same set.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@overwrite_option
@json_option
def command(
    variant: Variant,
    count: int,
    plies: int | None,
    nodes: int,
    max_score: int,
    seed: int,
    output: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Generate varied, playable openings for `match --openings`."""
    check_outputs([], [output], may_exist=overwrite)
    plies = plies or variant.men // 2
    with progress_bar() as progress:
        task = progress.add_task("openings", total=count)
        openings = generate_openings(
            variant,
            count,
            plies=plies,
            nodes=nodes,
            max_score=max_score,
            seed=seed,
            on_progress=lambda share: progress.update(task, completed=int(share * count)),
        )
    recipe = (
        f"--variant {variant} --count {count} --plies {plies} --nodes {nodes} --max-score {max_score} --seed {seed}"
    )
    lines = [" ".join(opening.moves) for opening in openings]
    text = "\n".join([HEADER, f"# crownhead openings {recipe}", *lines, ""])
    if output:
        with writing(output) as write:
            write(text)
    if as_json:
        print_json({"variant": variant.name, "count": len(lines), "openings": lines})
    elif not output:
        click.echo(text, nl=False)
