"""Where shipped and generated data live, and how a file is replaced safely."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

SHIPPED_DATA = Path(__file__).parents[1] / "data"
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def data_home() -> Path:
    """The folder for what the user generates. CROWNHEAD_HOME overrides it."""
    override = os.environ.get("CROWNHEAD_HOME")
    if override:
        return Path(os.path.expanduser(override))
    import platformdirs

    return platformdirs.user_data_path("crownhead", appauthor=False)


def endgame_folder(variant_name: str) -> Path:
    return data_home() / "endgames" / variant_name


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """A write that finds the disk full does not say to which file."""
    try:
        yield
    except OSError as error:
        if error.filename is None and error.errno in _NO_ROOM:
            error.filename = os.fspath(path)
        raise


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is whole and on disk.

    A link stays a link, a file keeps its permissions, and a device or a pipe is written directly.
    """
    if path.exists() and not path.is_file():
        with naming(path), path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    partial = target.with_name(f"{target.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        with naming(path), partial.open("wb") as file:
            with suppress(OSError):  # There may be no old file, and some file systems have no permissions.
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename == str(partial):  # The user has never heard of that name.
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()
