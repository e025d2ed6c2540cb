"""Looks positions up in the compressed tables."""
cimport cython
from libc.stdint cimport uint64_t

from engine._board cimport BoardCore
from engine._moves.position cimport MAX_MOVES, Move, play
from engine._platform.intrinsics cimport Bits, count, prefetch
from engine._platform.scratch cimport Scratch
from engine._rules cimport Rules, can_move
from engine.endgame cimport _code, _index
from engine.endgame._code cimport (
    LOSS,
    UNKNOWN,
    WIN,
    better,
    is_drawn_outright,
    is_reversible,
    no_move_code,
    one_ply_earlier,
    value_of,
)
from engine.endgame._index cimport Numbering, Placement, index_of, place, position_of
from engine.endgame._stream cimport DAMAGED, PAGE, Reader, prefetch_symbol, read_symbol

cdef enum:
    GROUP = 32  # rows

DRAW = _code.DRAW
EXACT_PIECES = _code.EXACT_PIECES
MAX_PIECES = _index.MAX_PIECES


cdef inline int read_value(Stream* stream, uint64_t index) noexcept nogil:
    cdef int symbol = read_symbol(stream, index)
    return symbol if symbol == LOSS or symbol == WIN else _code.DRAW if symbol == DRAW_SYMBOL else UNKNOWN


cdef int play_out(const Tables* tables, const Position* position, Move* moves, bint with_distance) noexcept nogil:
    """The code of a position with a capture. With so few pieces, one list has room for a whole line of play."""
    cdef int index, code, best = LOSS, total = tables.rules.generator.captures(position, moves)
    cdef bint measured = with_distance and count(position.own | position.foe) <= _code.EXACT_PIECES, unsure = False
    cdef Position after
    for index in range(total):
        play(position, &moves[index], &after)
        code = one_ply_earlier(look_up(tables, &after, moves + total, measured))
        if code == WIN:
            return WIN
        if code == UNKNOWN:
            unsure = True
        else:
            best = better(best, code)
    return UNKNOWN if unsure else best if with_distance else value_of(best)


cdef int look_up(const Tables* tables, const Position* position, Move* moves, bint with_distance) noexcept nogil:
    cdef Placement placement
    cdef const Table* table
    cdef uint64_t index
    cdef int value, distance
    if not position.own:
        return no_move_code(tables.rules, position)
    if not position.foe or is_drawn_outright(tables.rules, position):
        if not can_move(tables.rules, position):
            return no_move_code(tables.rules, position)
        return _code.DRAW if position.foe else one_ply_earlier(no_move_code(tables.rules, position))
    if not tables.rules.generator.can_capture(position):
        place(tables.layout, position, &placement)
        table = tables.by_material[placement.material]
        if not table:
            return UNKNOWN
        index = index_of(tables.layout, &table.shape, &placement)
        value = read_value(table.values[placement.side], index)
        if not with_distance or (value != LOSS and value != WIN):
            return value
        if value == WIN or table.shape.pieces <= _code.EXACT_PIECES:
            distance = read_symbol(table.distances[placement.side], index)
            return UNKNOWN if distance == DAMAGED or 2 * distance > _code.MAX_PLIES else 2 * distance + value
        return loss_distance(tables, position, moves)
    return play_out(tables, position, moves, with_distance)


cdef int loss_distance(const Tables* tables, const Position* position, Move* moves) noexcept nogil:
    """From the wins that the steps of a lost position lead to."""
    cdef Position after
    cdef int index, code, longest = 0, total = tables.rules.generator.steps(position, moves)
    for index in range(total):
        code = WIN
        if is_reversible(position, &moves[index]):
            play(position, &moves[index], &after)
            # Tables that contradict each other must not start an endless chain of losses.
            if look_up(tables, &after, moves + total, False) != WIN:
                return UNKNOWN
            code = look_up(tables, &after, moves + total, True)
            if code == UNKNOWN:
                return UNKNOWN
        longest = max(longest, code + 1)
    return longest


cdef inline bint is_small(const Position* position) noexcept nogil:
    return count(position.own | position.foe) <= _index.MAX_PIECES


cdef int probe_value(const Tables* tables, const Position* position, Move* moves) noexcept nogil:
    return look_up(tables, position, moves, False) if is_small(position) else UNKNOWN


cdef int probe_distance(const Tables* tables, const Position* position, Move* moves) noexcept nogil:
    return look_up(tables, position, moves, True) if is_small(position) else UNKNOWN


cdef inline Position position_in(const uint64_t* row) noexcept nogil:
    return position_of(row[1], row[2], row[3], row[0])


cdef inline signed char result_of(int code) noexcept nogil:
    return -128 if code == UNKNOWN else 0 if code == _code.DRAW else 2 * code - 1


cdef void probe_rows(
    const Tables* tables, const uint64_t* rows, int total, Move* moves, signed char* results
) noexcept nogil:
    """Asks for the memory of several checked rows together, so that the waits overlap."""
    cdef Stream* streams[GROUP]
    cdef uint64_t indices[GROUP]
    cdef int stored[GROUP]
    cdef int others[GROUP]
    cdef Position position
    cdef Placement placement
    cdef const Table* table
    cdef int row, at, found = 0
    for row in range(total):
        position, table = position_in(rows + 4 * row), NULL
        if position.own and position.foe and is_small(&position) and not is_drawn_outright(tables.rules, &position):
            if not tables.rules.generator.can_capture(&position):
                place(tables.layout, &position, &placement)
                table = tables.by_material[placement.material]
        if table:
            streams[found], stored[found] = table.values[placement.side], row
            indices[found] = index_of(tables.layout, &table.shape, &placement)
            prefetch(&streams[found].extents[indices[found] // PAGE])
            found += 1
        else:
            others[row - found] = row
    for at in range(found):
        prefetch_symbol(streams[at], indices[at])
    for at in range(total - found):
        position = position_in(rows + 4 * others[at])
        results[others[at]] = result_of(probe_value(tables, &position, moves))
    for at in range(found):
        results[stored[at]] = result_of(read_value(streams[at], indices[at]))


@cython.final
cdef class StoredTable:
    """Keeps a Table and the buffers behind it alive."""
    cdef Table table
    cdef list readers


@cython.final
cdef class Prober:
    def __cinit__(self, Indexer indexer not None):
        self.indexer, self.stored = indexer, []
        self.tables.layout, self.tables.rules = &indexer.layout, &indexer.rules

    def add(self, Numbering numbering not None, list readers not None, int longest):
        """`readers` are the values and the distances with White to move and, unless the sides are equal, with Black."""
        cdef StoredTable stored = StoredTable()
        cdef int side, sides = 1 if numbering.code // 64 == numbering.code % 64 else 2
        if numbering.indexer is not self.indexer or [each.length for each in readers] != [numbering.size] * 2 * sides:
            raise ValueError("the streams do not fit the material")
        stored.readers, stored.table.shape, stored.table.longest = list(readers), numbering.shape, longest
        for side in range(sides):
            stored.table.values[side] = &(<Reader?>readers[2 * side]).stream
            stored.table.distances[side] = &(<Reader?>readers[2 * side + 1]).stream
        self.stored.append(stored)
        self.tables.by_material[numbering.code] = &stored.table

    def distance(self, BoardCore board not None):
        """The board's code, or None."""
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef const Rules* rules = &board.rule_set.rules if board.state() else NULL
        if rules.generator.captures != self.tables.rules.generator.captures or (
            rules.no_move_wins != self.tables.rules.no_move_wins
        ):
            raise ValueError("the board is of another variant")
        code = probe_distance(&self.tables, &board.state().position, moves)
        return None if code == UNKNOWN else code

    def values(self, const uint64_t[:, ::1] positions not None, signed char[::1] found not None):
        """Fills `found` with 1, 0, -1 or, where unknown, -128, for rows of side to move, White, Black and kings."""
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef Move* moves = <Move*>room.memory
        cdef Py_ssize_t row
        cdef Bits white, black, kings
        cdef const Bits* squares = &self.tables.layout.squares[0]
        if positions.shape[1] != 4 or positions.shape[0] != found.shape[0]:
            raise ValueError("positions must be rows of four numbers")
        with nogil:
            for row in range(positions.shape[0]):
                white, black, kings = positions[row, 1], positions[row, 2], positions[row, 3]
                if (
                    positions[row, 0] > 1 or white & black or kings & ~((white | black) & squares[2])
                    or (white & ~squares[0] | black & ~squares[1]) & ~kings
                ):
                    raise ValueError(f"row {row} is not a position of this variant")
            row = 0
            while row < found.shape[0]:
                probe_rows(&self.tables, &positions[row, 0], min(found.shape[0] - row, <int>GROUP), moves, &found[row])
                row += GROUP
