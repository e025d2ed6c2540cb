"""Numbers in arguments and in other people's text, and the bounds that they must keep."""

import math
import operator
import os
import sys

from engine.errors import quoted

MAX_COUNT = 2**63 - 1
MAX_THREADS = 256
MAX_ENDGAME_CACHE_MB = 65_000
ENDGAME_CACHE_MB = 256  # by default
MAX_HASH_MB = 1 << 20
MAX_NO_PROGRESS_MOVES = 10_000


def check_range(name: str, value: int, low: int, high: int) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}") from None
    if not low <= whole <= high:
        bounds = f"at least {low}" if whole < low and high >= MAX_COUNT else f"between {low} and {high}"
        raise ValueError(f"{name} must be {bounds}, not {whole if abs(whole) < 10**30 else 'that'}")
    return whole


def check_seconds(name: str, value: float) -> float:
    """Any finite number will do: clients send zero and negative times when a flag is about to fall."""
    if not -1e12 < value < 1e12 or math.isnan(value):
        raise ValueError(f"{name} must be a finite number, below 10^12")
    return float(value)


def parse_whole(name: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ValueError(f"{name} must be a whole number, not {quoted(text)}") from None


def parse_real(name: str, text: str) -> float:
    """A finite number. Clients that format by their locale write a decimal comma."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{name} must be a number, not {quoted(text)}") from None
    return check_seconds(name, number)


def parse_limit(name: str, text: str, most: int = MAX_COUNT) -> int:
    """A depth or a count to search to. Clients send 0 for "very little" and huge numbers for "no limit"."""
    return max(1, check_range(name, min(parse_whole(name, text), most), 0, most))


def _reported_memory() -> int:
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which begins with its size
        return int(status[1]) if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else 0
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (ValueError, OSError):
        return 0


def physical_memory() -> int | None:
    """Bytes, where the system says. Wine says 0 to one of two threads that ask at once."""
    return max(_reported_memory(), 0) or None


def check_hash_size(megabytes: int) -> int:
    """The system may promise more memory than it has and kill the process later, so refuse it now."""
    megabytes = check_range("hash size in MB", megabytes, 1, MAX_HASH_MB)
    memory = physical_memory()
    if memory is not None and megabytes << 20 > memory:
        raise ValueError(f"a hash of {megabytes} MB does not fit in this machine's {memory >> 20} MB of memory")
    return megabytes
