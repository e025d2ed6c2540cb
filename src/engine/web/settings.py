"""What `crownhead serve` was told."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.library import Collection
from engine.variants import Variant


class Settings(NamedTuple):
    variant: Variant | None = None
    level: str | None = None
    movetime: float = 1.0
    threads: int = 1
    host: str = "127.0.0.1"
    collections: Sequence[Collection] = ()
    key: str | None = None  # that every request under /api must carry
