"""Options and output that the commands share."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from engine._alphabeta.worker import MAX_DEPTH
from engine._support.checks import MAX_HASH_MB, MAX_THREADS
from engine._support.text import printable
from engine.cli.shared.numbers import Real, Whole
from engine.search import Limits
from engine.variants import VARIANTS, Variant, get_variant

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_LOGGED_PROGRESS_SECONDS = 5.0
Command = TypeVar("Command", bound=Callable[..., Any])


class Interrupted(click.ClickException):
    """Ctrl-C, with word of what was kept or how to go on."""

    exit_code = 130

    def format_message(self) -> str:
        return f"interrupted: {self.message}"


class _VariantType(click.ParamType[Variant]):
    name = "variant"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Variant:
        try:
            return get_variant(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def variant_option(default: str | None = "american", otherwise: str = "inferred") -> Callable[[Command], Command]:
    """`--variant`, passed to the command as a Variant. With no `default`, the help says what holds `otherwise`."""
    text = f"The game: {', '.join(VARIANTS)}.  [default: {default or otherwise}]"
    return click.option("--variant", type=_VariantType(), default=default, show_default=False, help=text)


def threads_option(default: int = 1) -> Callable[[Command], Command]:
    text = "How many of the processor's threads to use."
    return click.option("--threads", type=Whole(1, MAX_THREADS), default=default, show_default=True, help=text)


def hash_option(default: int) -> Callable[[Command], Command]:
    text = "Memory for the positions that a search has seen."
    kind = Whole(1, MAX_HASH_MB)
    return click.option("--hash", "hash_mb", type=kind, default=default, show_default=True, metavar="MB", help=text)


def limit_options(default: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`--movetime`, `--depth` and `--nodes`, passed to the command as `limits`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @click.option("--movetime", type=Real("S"), help=f"Seconds for each search.  [default: {default}]")
        @click.option(
            "--depth", type=Whole(1, MAX_DEPTH), help="How many plies deep to search. A ply is one side's move."
        )
        @click.option("--nodes", type=Whole(1), help="How many positions each search may look at.")
        @wraps(command)
        def with_limits(movetime: float | None, depth: int | None, nodes: int | None, **options: Any) -> Any:
            return command(limits=Limits(movetime, depth, nodes), **options)

        return with_limits

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace an output file that exists.")


@contextmanager
def resumable(proviso: str = "") -> Iterator[None]:
    """Around work that saves itself as it goes."""
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(f"what was finished is kept; to go on, run the command again{proviso}") from None


def print_json(report: object) -> None:
    import json

    click.echo(json.dumps(report, allow_nan=False))


def console(*, stderr: bool = False) -> "Console":
    """A console that reads no markup into what it prints."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def progress_bar(*, time_left: bool = True) -> "Progress":
    """Progress on standard error, shown only on a terminal. A task's description is plain text."""
    from rich import progress

    return progress.Progress(
        progress.BarColumn(bar_width=24),
        progress.MofNCompleteColumn(),
        *[progress.TimeRemainingColumn()] * time_left,
        progress.TextColumn("{task.description}", markup=False),
        console=console(stderr=True),
        disable=not sys.stderr.isatty(),
        transient=True,
        redirect_stdout=False,
    )


def progress_task(progress: "Progress", unit: str, total: int | None) -> Callable[[int, str], None]:
    """A function to tell how much is done. With no terminal it writes a line now and then, for whoever reads a log."""
    task, due = progress.add_task("", total=total), time.monotonic() + _LOGGED_PROGRESS_SECONDS

    def show(done: int, description: str) -> None:
        nonlocal due
        progress.update(task, completed=done, description=printable(description))
        if progress.disable and time.monotonic() >= due:
            due = time.monotonic() + _LOGGED_PROGRESS_SECONDS
            click.echo(printable(f"{done}{f' of {total}' if total else ''} {unit}  {description}".rstrip()), err=True)

    return show


@contextmanager
def ending_gently() -> Iterator[None]:
    """A request to terminate, or a closed terminal, is then taken as Ctrl-C."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    ours = [number for number in numbers if is_main and signal.getsignal(number) == signal.SIG_DFL]  # not nohup's
    for number in ours:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
