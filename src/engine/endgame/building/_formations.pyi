from engine.endgame._index import Indexer
from engine.endgame.building._planes import Ledger
from engine.endgame.groups import Group

class KingSets:
    def __init__(self, indexer: Indexer, ledger: Ledger, kings: int) -> None: ...

class Formations:
    def __init__(self, indexer: Indexer, ledger: Ledger, group: Group, king_sets: KingSets) -> None: ...
