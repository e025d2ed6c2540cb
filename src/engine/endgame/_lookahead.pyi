from engine._board import BoardCore
from engine._rules import RuleSet
from engine.endgame._gauge import Gauge
from engine.endgame._index import Numbering
from engine.endgame._probe import Prober
from engine.endgame._stream import Reader

TOO_LATE: int
UNSURE: int
SLOWER: int
AS_FAST: int

class Horizons:
    def __init__(self, prober: Prober, rule_set: RuleSet) -> None: ...
    def add(self, numbering: Numbering, successors: list[Numbering], readers: list[Reader]) -> None: ...

class Lookahead:
    probes_left: int
    def __init__(self, horizons: Horizons) -> None: ...
    @property
    def horizons(self) -> Horizons: ...
    @property
    def gauge(self) -> Gauge: ...
    def timing(self, board: BoardCore) -> int: ...
    def length_of_loss(self, board: BoardCore, plies: int) -> int | None: ...
