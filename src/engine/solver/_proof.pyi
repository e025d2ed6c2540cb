from engine._alphabeta.oracle import OracleSource
from engine._alphabeta.worker import Control
from engine._board import BoardCore, Move
from engine._network.evaluator import Evaluator

class ProofSearch:
    def __init__(
        self, board: BoardCore, attacker: int, evaluator: Evaluator, oracle: OracleSource | None, hash_mb: int
    ) -> None: ...
    def run(self, moves: list[Move], control: Control, node_limit: int) -> tuple[int, dict[Move, bool | None]]: ...
    def finding(self, board: BoardCore) -> tuple[bool, int, int] | None: ...
