"""When a search ends. This one value carries that from every front end to the search."""

import math
from typing import Any, NamedTuple

from engine.timing import Clock, TimeControl

STANDING_LIMITS = ("movetime", "depth", "nodes", "tc")  # those that can hold for a whole game


class Limits(NamedTuple):
    """A search ends at the first limit that it reaches. Times are seconds."""

    movetime: float | None = None
    depth: int | None = None
    nodes: int | None = None
    tc: TimeControl | None = None  # Whoever runs the game keeps the clock that this describes.
    clock: Clock | None = None  # the mover's, now

    @classmethod
    def of(cls, limits: "Limits | None", **given: Any) -> "Limits":
        """For functions that also take limits as keywords. Those that are not None replace the value's."""
        if not isinstance(limits, cls | None):
            raise TypeError(f"limits must be an engine.Limits or keywords such as depth=10, not {limits!r}")
        return (limits or cls())._replace(**{name: value for name, value in given.items() if value is not None})

    def scaled(self, times: float) -> "Limits":
        """So many times the seconds and the nodes. A depth is a promise to the caller, and stays."""
        movetime, nodes = self.movetime, self.nodes
        return self._replace(movetime=movetime and movetime * times, nodes=nodes and math.ceil(nodes * times))

    @property
    def running_clock(self) -> Clock | None:
        """With a time control and no reading, the game has just begun."""
        if not isinstance(self.tc, TimeControl | None):
            raise TypeError(f'tc must be a TimeControl, such as TimeControl.parse("10+0.1"), not {self.tc!r}')
        return Clock(*self.tc) if self.clock is None and self.tc else self.clock

    def __bool__(self) -> bool:
        return self != (None, None, None, None, None)


DEFAULT_LIMITS = Limits(movetime=1.0)
