"""The one way to write a user's file: no input is ever written to, and no file replaced unless that was asked for."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from engine._support.paths import replacing

STANDARD_STREAM = "-"
Name = str | os.PathLike[str]


def _identity(file: Name, standard_stream: int) -> object:
    """Equal for two names of one regular file, whether it exists yet or not."""
    try:
        status = os.fstat(standard_stream) if os.fspath(file) == STANDARD_STREAM else os.stat(file)
    except OSError:
        return os.path.normcase(os.path.realpath(file))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else object()


def refuse_to_replace(file: Name, advice: str = "name another file, or add --overwrite to replace it") -> None:
    """An empty file, a pipe or a device holds nothing that could be lost."""
    if os.fspath(file) != STANDARD_STREAM and os.path.isfile(file) and os.path.getsize(file):
        raise ValueError(f"{os.fspath(file)} exists: {advice}")


def check_outputs(inputs: Iterable[Name | None], outputs: Sequence[Name | None], *, may_exist: bool) -> None:
    """Refuses an output before the work that would fill it. None stands for a file that was not asked for."""
    read, names = {_identity(file, 0) for file in inputs if file}, [os.fspath(file) for file in outputs if file]
    written = [_identity(name, 1) for name in names]
    for name, identity in zip(names, written, strict=True):
        shown = "standard output" if name == STANDARD_STREAM else name
        if identity in read:
            raise ValueError(f"{shown} is also the input: write to another file")
        if written.count(identity) > 1 or names.count(name) > 1:
            raise ValueError(f"{shown} is named for two outputs")
        if name != STANDARD_STREAM:
            _check_folder(Path(name))
        if not may_exist:
            refuse_to_replace(name)


def _check_folder(output: Path) -> None:
    if not output.parent.is_dir():
        raise ValueError(f"cannot write {output}: its folder does not exist")
    if not output.exists() and not os.access(output.parent, os.W_OK):
        raise ValueError(f"cannot write {output}: its folder is read-only")


@contextmanager
def writing(file: Name) -> Iterator[Callable[[str | bytes], None]]:
    """Text is written as UTF-8. The file changes only once it is whole, and not at all if nothing is written."""
    with ExitStack() as stack:
        stream = None

        def write(data: str | bytes) -> None:
            nonlocal stream
            if data:
                stream = stream or stack.enter_context(replacing(Path(file)))
                stream.write(data.encode("utf-8") if isinstance(data, str) else data)

        yield write
