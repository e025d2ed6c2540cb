from collections.abc import Callable

from engine.endgame.building._formations import KingSets
from engine.endgame.building._part import Part, Results

class Captures:
    def __init__(
        self, part: Part, crowned: KingSets, results_of: Callable[[list[int], int, list[int], int], Results]
    ) -> None: ...
    @property
    def met_late(self) -> bool: ...
    def settle(self, only_after_crowning: bool, unhurried: Part | None) -> None: ...
