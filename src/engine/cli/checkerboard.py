import sys
from pathlib import Path

import click

from engine._support.text import printable
from engine.cli.shared.common import json_option, print_json
from engine.protocols.checkerboard.install import copy_plugins, engines_folder, point_at_engine


@click.group()
def command() -> None:
    """Use Crownhead in the CheckerBoard GUI."""


@command.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--engine",
    "program",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The crownhead.exe for the plug-in to start, if not this Crownhead.",
)
@click.option("--bits", type=click.Choice([64, 32]), help="Only the plug-in for a CheckerBoard of this kind.")
@json_option
def install(folder: Path, program: Path | None, bits: int | None, as_json: bool) -> None:
    """Put the plug-in into CheckerBoard's FOLDER, or into the engines folder within it."""
    folder = engines_folder(folder)
    try:
        files = copy_plugins(folder, (bits,) if bits else (64, 32))
        if program or sys.platform == "win32":
            files.append(point_at_engine(folder, program))
        else:
            advice = "put the Windows download's files beside it, or name its crownhead.exe with --engine"
            click.echo(f"warning: under wine the plug-in can only start Crownhead for Windows: {advice}", err=True)
    except PermissionError:
        raise ValueError(f"cannot write to {folder}: close CheckerBoard, or run this as an administrator") from None
    if as_json:
        print_json({"folder": str(folder), "files": [path.name for path in files]})
    else:
        click.echo(printable(f"Wrote {', '.join(path.name for path in files)} to {folder}"))
        click.echo(f"In CheckerBoard, choose {files[0].name} under Engine > Select.")
