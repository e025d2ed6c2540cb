"""Keeps two runs from writing the same thing. The system frees a lock however its process ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import ctypes
    import msvcrt

    _LOCK_VIOLATION = 33

    def try_lock(file: BinaryIO) -> bool:
        """A lock here also bars readers, so it covers a byte far beyond the file's end."""
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
        is_locked = ctypes.WinDLL("kernel32", use_last_error=True).LockFile(handle, 0, 1 << 30, 1, 0)
        return bool(is_locked) or ctypes.get_last_error() != _LOCK_VIOLATION

else:
    import fcntl

    def try_lock(file: BinaryIO) -> bool:
        """False if another process holds the lock."""
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError | PermissionError)  # Some file systems have no locks.
        return True


@contextmanager
def exclusively(path: Path, refusal: str) -> Iterator[None]:
    """Holds a lock file for the while, or else raises a ValueError."""
    with path.open("ab") as file:
        # If its last holder removed it after we opened it, a third run may hold a new one.
        if not (try_lock(file) and path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat())):
            raise ValueError(refusal)
        try:
            yield
        finally:
            if sys.platform == "win32":  # It removes no file that is open.
                file.close()
            with suppress(OSError):
                path.unlink()
