from engine._alphabeta.oracle import OracleSource
from engine._board import BoardCore
from engine.endgame._probe import Prober

PROVEN_WIN: int

class SearchOracle(OracleSource):
    def __init__(self, prober: Prober, pieces: int) -> None: ...

class Lookahead:
    probes_left: int
    def __init__(self, prober: Prober) -> None: ...
    def is_in_time(self, board: BoardCore) -> bool | None: ...
    def length_of_loss(self, board: BoardCore, plies: int) -> int | None: ...
