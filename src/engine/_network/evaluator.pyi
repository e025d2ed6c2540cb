from engine._board import BoardCore
from engine._rules import RuleSet

WEIGHTS_SIZE: int

def pattern_bits(rule_set: RuleSet) -> list[list[int]]: ...

class Evaluator:
    def __init__(self, rule_set: RuleSet, payload: bytes, man_logit: float) -> None: ...
    def evaluate(self, board: BoardCore) -> int: ...
