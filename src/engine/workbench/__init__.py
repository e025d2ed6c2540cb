"""An engine author's tools besides matches. Each works with any engine that a SPEC can name."""

from engine.workbench.bench import Bench, bare_engine, bench_positions
from engine.workbench.searches import Attempt, attempts
from engine.workbench.suite import Suite, Task

__all__ = ["Attempt", "Bench", "Suite", "Task", "attempts", "bare_engine", "bench_positions"]
