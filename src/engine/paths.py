"""Where shipped and generated data live, and how a file is replaced safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

SHIPPED_DATA = Path(__file__).parent / "data"


def data_home() -> Path:
    """The folder for what the user generates. CROWNHEAD_HOME overrides it."""
    override = os.environ.get("CROWNHEAD_HOME")
    if override:
        return Path(override)
    import platformdirs

    return platformdirs.user_data_path("crownhead", appauthor=False)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is whole and on disk."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
