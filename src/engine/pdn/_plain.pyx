"""The reader's inner loop, for moves that need nothing settled or annotated."""
from engine._board cimport BoardCore, Move


def push_plain(BoardCore board not None, list routes not None, size_t start, noted):
    """Pushes and returns the moves of `routes[start:]`, up to one whose index is in `noted`, that does not fit exactly
    one legal move, or that the next route may continue. The last route only marks the end."""
    cdef list pushed = [], found
    cdef tuple route, following
    cdef size_t index
    cdef Move move
    moves_along = board.moves_along
    for index in range(start, max(len(routes), 1) - 1):
        route, following = routes[index], routes[index + 1]
        if not route or index in noted or (following and following[0] == route[len(route) - 1]):
            break
        found = moves_along(route)
        if len(found) != 1:
            break
        move = found[0]
        board.append(&move.move)
        pushed.append(move)
    return pushed
