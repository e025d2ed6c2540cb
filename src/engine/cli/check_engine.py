import click

from engine._support.text import printable
from engine.cli.shared.common import json_option, print_json, variant_option
from engine.cli.shared.numbers import Real
from engine.protocols.spec import EngineSpec
from engine.variants import Variant
from engine.workbench.check_engine import check_engine

_START_PATIENCE = 4  # times that for an answer: loading databases is slow


@click.command()
@click.argument("spec")
@variant_option(None, "international for Hub and DXP, or else american")
@click.option(
    "--timeout",
    type=Real("S", 0.1, 3600),
    default=5.0,
    show_default=True,
    help="Seconds to wait for each answer; four times that for the start.",
)
@json_option
def command(spec: str, variant: Variant | None, timeout: float, as_json: bool) -> int:
    """Take the engine that SPEC describes through its protocol, step by step.

    For example: crownhead check-engine "cmd='./scan hub' proto=hub dir=scan". `crownhead match --help` describes a
    SPEC. The exit status is 1 if a step fails.
    """
    engine = EngineSpec.parse(spec)
    variant = variant or engine.usual_variant
    steps, names = [], [engine.name]
    for step in check_engine(engine, variant, timeout, _START_PATIENCE * timeout, lambda ran: names.append(ran.name)):
        steps.append(step)
        if not as_json:
            click.echo(f"FAIL  {step.name}: {step.fault}" if step.fault else f"ok    {step.name}")
            click.echo("".join(f"        {line}\n" for line in step.dialogue), nl=False)
    failures = sum(step.fault is not None for step in steps)
    if as_json:
        report = {"engine": names[-1], "protocol": engine.protocol, "variant": variant.name, "failures": failures}
        print_json(report | {"steps": [step._asdict() for step in steps]})
    else:
        click.echo(f"{printable(names[-1])} passed {len(steps) - failures} of {len(steps)} steps in {variant}.")
    return int(failures > 0)
