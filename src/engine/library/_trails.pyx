"""A game's positions as the bits that change from each to the next, which take three or four bytes a move."""
from libc.stdint cimport int32_t, uint8_t

from engine._board cimport BoardCore, Move
from engine._moves.position cimport Position
from engine._platform.buffer cimport contents
from engine._platform.intrinsics cimport Bits, bit, count, lowest

cdef enum:  # Any lower byte is 64 times a bitboard's place, plus the bit that flips in it.
    POSITION_END = 192
    GAME_END = 193

NO_POSITIONS = bytes([GAME_END])


def trail(BoardCore board not None, nodes):
    """Of a line that the reader made, up to any set-up, with the key of each position. It is played on the board."""
    cdef bytearray code = bytearray()
    cdef Position position
    cdef Bits boards[3]
    cdef Bits changed
    cdef int ply, place
    cdef Move move
    board.state()
    for node in nodes:
        move = <Move?>node.move
        board.append(&move.move)
        if node.setup:
            break
    boards[:] = [0, 0, 0]
    for ply in range(board.ply + 1):
        position = board.states[ply].position
        for place in range(3):
            changed = position.kings if place == 2 else position.own if place == position.side else position.foe
            changed ^= boards[place]
            boards[place] ^= changed
            while changed:
                code.append(64 * place + lowest(changed))
                changed &= changed - 1
        code.append(POSITION_END)
    code.append(GAME_END)
    return code, [board.states[ply].key for ply in range(board.ply + 1)]


def first_matches(bytes trails not None, out, pattern, material):
    """For each game, the first ply at which the pieces of `pattern` stand with that `material`, or -1.

    They are as `Board.bitboards` and `Board.material`, and the material may be None. Returns the number of games.
    """
    cdef size_t games = 0, places = len(out), index, size = len(trails)
    cdef int32_t* plies = <int32_t*>contents(out, places * 4, True)
    cdef const uint8_t* code = trails
    cdef Bits white = pattern[0], black = pattern[1], kings = pattern[2]
    cdef bint counts = material is not None
    cdef int wanted[4]
    cdef Bits boards[3]
    cdef int ply = 0, found = -1
    wanted[0], wanted[1], wanted[2], wanted[3] = material or (0, 0, 0, 0)
    boards[:] = [0, 0, 0]
    with nogil:
        for index in range(size):
            if code[index] < POSITION_END:
                boards[code[index] >> 6] ^= bit(code[index] & 63)
            elif code[index] == POSITION_END:
                if (
                    found < 0
                    and not (white & ~boards[0] | black & ~boards[1] | (boards[2] & (white | black)) ^ kings)
                    and (not counts or has_material(boards, wanted))
                ):
                    found = ply
                ply += 1
            elif games < places:
                plies[games] = found
                games, ply, found = games + 1, 0, -1
                boards[0] = boards[1] = boards[2] = 0
    return games


cdef inline bint has_material(const Bits* boards, const int* wanted) noexcept nogil:
    return (
        count(boards[0] & ~boards[2]) == wanted[0] and count(boards[0] & boards[2]) == wanted[1]
        and count(boards[1] & ~boards[2]) == wanted[2] and count(boards[1] & boards[2]) == wanted[3]
    )
