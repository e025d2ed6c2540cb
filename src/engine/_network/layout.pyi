from typing import NamedTuple

from engine._rules import RuleSet

class Layer(NamedTuple):
    name: str
    shape: tuple[int, ...]
    size: int
    one: int
    limit: float

STAGE_LAYERS: tuple[Layer, ...]
PATTERN_LAYER: Layer

def pattern_bits(rule_set: RuleSet) -> list[list[int]]: ...
