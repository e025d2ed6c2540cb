from collections.abc import Container

from engine._board import BoardCore, Move

def push_plain(board: BoardCore, routes: list[tuple[int, ...]], start: int, noted: Container[int]) -> list[Move]: ...
