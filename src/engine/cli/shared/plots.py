"""The `--plot` of a command."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from engine.cli.shared.common import Command
from engine.cli.shared.records import writing
from engine.errors import how_to_install

_FORMATS = (".png", ".svg", ".pdf")


def _check(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in _FORMATS:
        raise click.BadParameter(f"the file's name must end in one of {', '.join(_FORMATS)}", param_hint="--plot")
    if path and not find_spec("matplotlib"):
        raise click.ClickException(f"--plot needs Matplotlib: {how_to_install('matplotlib')}")
    return path


def plot_option(description: str) -> Callable[[Command], Command]:
    return click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), callback=_check, help=description)


@contextmanager
def plotting(path: Path, rows: int = 1, height: float = 4.5) -> Iterator[Any]:
    """Axes one above the other, each so many inches high. A dollar sign in a name stays one."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False, "axes.grid": True, "grid.alpha": 0.3}):
        figure = Figure(figsize=(7, min(height * rows, 200)), layout="constrained")
        yield figure.subplots(rows, sharex=True, squeeze=False)[:, 0]
        picture = io.BytesIO()
        figure.savefig(picture, dpi=150, format=path.suffix[1:].lower())
    with writing(path) as write:
        write(picture.getvalue())
