"""The stated limits on settings, and the checks that refuse what lies beyond them."""

import math
import operator
import os
import sys

MAX_THREADS = 256
MAX_HASH_MB = 1 << 20
MAX_NO_PROGRESS_MOVES = 10_000


def check_range(name: str, value: int, low: int, high: int) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}") from None
    if not low <= whole <= high:
        raise ValueError(f"{name} must be between {low} and {high}, not {whole if abs(whole) < 10**30 else 'that'}")
    return whole


def check_seconds(name: str, value: float) -> float:
    """Any finite number will do: clients send zero and negative times when a flag is about to fall."""
    if not -1e12 < value < 1e12 or math.isnan(value):
        raise ValueError(f"{name} must be a finite number of seconds, below 10^12")
    return float(value)


def physical_memory() -> int | None:
    """Bytes, where the system says."""
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which begins with its size
        return int(status[1]) if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else None
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (ValueError, OSError):
        return None


def check_hash_size(megabytes: int) -> int:
    """The system may promise more memory than it has and kill the process later, so refuse it now."""
    megabytes = check_range("hash size in MB", megabytes, 1, MAX_HASH_MB)
    memory = physical_memory()
    if memory is not None and megabytes << 20 > memory:
        raise ValueError(f"a hash of {megabytes} MB does not fit in this machine's {memory >> 20} MB of memory")
    return megabytes
