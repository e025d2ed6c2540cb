from engine._alphabeta.oracle import OracleSource
from engine.endgame._lookahead import Horizons

class SearchOracle(OracleSource):
    def __init__(self, horizons: Horizons, pieces: int) -> None: ...
