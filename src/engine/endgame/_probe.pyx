"""Looks positions up in the compressed tables."""
cimport cython

from engine._board cimport BoardCore
from engine._moves.position cimport MAX_MOVES, WHITE, Move, play
from engine._platform.intrinsics cimport Bits, count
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
from engine.endgame._index cimport (
    Numbering,
    Placement,
    Placing,
    index_of,
    king_rank,
    material_of,
    place,
    placing_of,
    position_of,
    strength,
    turned,
)
from engine.endgame._pages cimport DRAW_SYMBOL, LOSS_SYMBOL, WIN_SYMBOL
from engine.endgame._stream cimport UNREAD, Address, Reader, prefetch_symbol, read_symbol

cdef enum:
    GROUP = 32  # rows

DRAW = _code.DRAW
EXACT_PIECES = _code.EXACT_PIECES
MAX_PIECES = _index.MAX_PIECES


cdef inline const Table* locate(const Tables* tables, const Position* position, Address* address) noexcept nogil:
    """Where a quiet position's value stands. NULL if it has no table."""
    cdef const Table* table = tables.by_material[material_of(position)]
    cdef Placement placement
    if table and table.distances[0]:
        place(tables.layout, position, &placement)
        address[0] = Address(table.values[placement.side], 0, index_of(tables.layout, &table.shape, &placement), 0)
    elif table:
        address.stream, address.place = table.values[0], 0
        locate_in_parts(tables.layout, position, address)
    return table


cdef inline void locate_in_parts(const Layout* layout, const Position* position, Address* address) noexcept nogil:
    cdef Bits own = position.own, foe = position.foe, own_kings = own & position.kings, foe_kings = foe & position.kings
    if position.side == WHITE:
        foe, foe_kings = turned(layout, foe), turned(layout, foe_kings)
    else:
        own, own_kings = turned(layout, own), turned(layout, own_kings)
    cdef Placing movers = placing_of(layout, own ^ own_kings), waiters = placing_of(layout, foe ^ foe_kings)
    cdef uint64_t sets = layout.king_sets[count(own_kings)], groups = layout.groups[count(own ^ own_kings)]
    cdef uint64_t row = <uint64_t>waiters.number * layout.king_sets[count(foe_kings)] + king_rank(layout, foe_kings)
    address.part = waiters.group * groups + movers.group
    if strength(count(own), count(own_kings)) < strength(count(foe), count(foe_kings)):
        address.part += groups * layout.groups[count(foe ^ foe_kings)]
    address.index = row * ((movers.total * sets + 63) // 64 * 64) + movers.number * sets + king_rank(layout, own_kings)


cdef inline int read_code(const Tables* tables, const Table* table, const Address* address) noexcept nogil:
    """A win has its stage's last distance in format 2. Otherwise this is only a value."""
    cdef int symbol = read_symbol(tables.cache, address, tables.may_wait)
    if not address.stream.has_parts:
        return symbol if symbol == LOSS or symbol == WIN else _code.DRAW if symbol == PLAIN_DRAW else UNKNOWN
    if symbol >= WIN_SYMBOL:
        return (symbol - WIN_SYMBOL + 1) * table.stage_plies - 1
    return LOSS if symbol == LOSS_SYMBOL else _code.DRAW if symbol == DRAW_SYMBOL else UNKNOWN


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
    cdef const Table* table
    cdef Address address
    cdef int code, moves_left
    if not position.own:
        return no_move_code(tables.rules, position)
    if not position.foe or is_drawn_outright(tables.rules, position):
        if not can_move(tables.rules, position):
            return no_move_code(tables.rules, position)
        return _code.DRAW if position.foe else one_ply_earlier(no_move_code(tables.rules, position))
    if tables.rules.generator.can_capture(position):
        return play_out(tables, position, moves, with_distance)
    table = locate(tables, position, &address)
    code = read_code(tables, table, &address) if table else UNKNOWN
    if not with_distance or code == UNKNOWN or code == _code.DRAW:
        return value_of(code)
    if code == LOSS and table.shape.pieces > _code.EXACT_PIECES:
        return loss_distance(tables, position, moves)
    if address.stream.has_parts:
        return code
    address.stream = table.distances[address.stream != table.values[0]]
    moves_left = read_symbol(tables.cache, &address, tables.may_wait)
    return UNKNOWN if moves_left == UNREAD else 2 * moves_left + code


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


cdef int probe_in_time(const Tables* tables, const Position* position, int distance) noexcept nogil:
    cdef const Table* table = tables.by_material[material_of(position)]
    cdef Address address
    cdef int code
    if not table.doubted:
        return distance
    locate(tables, position, &address)
    if not table.doubted[address.part]:
        return distance
    address.part += table.parts
    code = read_code(tables, table, &address)
    if code != _code.DRAW:
        return UNKNOWN if code == LOSS else code
    if value_of(distance) == LOSS:  # It has no stage of its own.
        return table.idle_plies
    return (distance // table.stage_plies + 1) * table.stage_plies - 1


cdef inline Position position_in(const uint64_t* row) noexcept nogil:
    return position_of(row[1], row[2], row[3], row[0])


cdef inline signed char result_of(int code) noexcept nogil:
    return -128 if code == UNKNOWN else 0 if code == _code.DRAW else 2 * code - 1


cdef void probe_rows(
    const Tables* tables, const uint64_t* rows, int total, Move* moves, signed char* results
) noexcept nogil:
    """Asks for the memory of several checked rows together, so that the waits overlap."""
    cdef Address addresses[GROUP]
    cdef const Table* held[GROUP]
    cdef int stored[GROUP]
    cdef int others[GROUP]
    cdef Position position
    cdef int row, at, step, found = 0
    for row in range(total):
        position, held[found] = position_in(rows + 4 * row), NULL
        if position.own and position.foe and is_small(&position) and not is_drawn_outright(tables.rules, &position):
            if not tables.rules.generator.can_capture(&position):
                held[found] = locate(tables, &position, &addresses[found])
        stored[found] = others[row - found] = row
        found += held[found] != NULL
    for step in range(3):
        for at in range(found):
            prefetch_symbol(tables.cache, &addresses[at], step)
        for at in range((total - found) * step // 3, (total - found) * (step + 1) // 3):
            position = position_in(rows + 4 * others[at])
            results[others[at]] = result_of(probe_value(tables, &position, moves))
    for at in range(found):
        results[stored[at]] = result_of(value_of(read_code(tables, held[at], &addresses[at])))


@cython.final
cdef class StoredTable:
    """Keeps a Table and the buffers behind it alive."""
    cdef Table table
    cdef list readers
    cdef bytes doubted


@cython.final
cdef class Prober:
    def __cinit__(self, Indexer indexer not None, cache_mb):
        self.indexer, self.cache, self.stored = indexer, PageCache(cache_mb), []
        self.tables.layout, self.tables.rules, self.tables.cache = &indexer.layout, &indexer.rules, &self.cache.cache
        self.tables.may_wait = True

    def add(
        self, Numbering numbering not None, list readers not None, int longest, int stage_plies, int idle_plies, doubted
    ):
        """In format 1, `readers` are the values and the distances for White to move and, if it differs, for Black."""
        cdef StoredTable stored = StoredTable()
        cdef Reader reader
        cdef int side, sides = 1 if numbering.code // 64 == numbering.code % 64 else 2
        lengths = [None if reader.stream.has_parts else reader.length for reader in readers]
        if numbering.indexer is not self.indexer or lengths not in ([None], [numbering.size] * 2 * sides):
            raise ValueError("the streams do not fit the material")
        stored.readers, stored.table.shape = list(readers), numbering.shape
        stored.table.longest, stored.table.stage_plies = longest, stage_plies
        stored.table.idle_plies = idle_plies
        if doubted:
            stored.table.parts = readers[0].length
            stored.doubted = bytes([part in doubted for part in range(readers[0].length)])
            stored.table.doubted = stored.doubted
        for side, reader in enumerate(readers):
            reader.stream.key = <uint64_t>(4 * len(self.stored) + side + 1) << 48
            if side % 2:
                stored.table.distances[side // 2] = &reader.stream
            else:
                stored.table.values[side // 2] = &reader.stream
        self.stored.append(stored)
        self.tables.by_material[numbering.code] = &stored.table

    cdef int check_variant(self, board) except -1:
        cdef const Rules* rules = &(<BoardCore?>board).rule_set.rules if (<BoardCore?>board).state() else NULL
        if rules.generator.captures != self.tables.rules.generator.captures or (
            rules.no_move_wins != self.tables.rules.no_move_wins
        ):
            raise ValueError("the board is of another variant")
        return 0

    def value(self, BoardCore board not None):
        """The code of the board's value, or None."""
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        self.check_variant(board)
        code = probe_value(&self.tables, &board.state().position, <Move*>room.memory)
        return None if code == UNKNOWN else code

    def bounds(self, BoardCore board not None):
        """The least and the greatest code that the board can have, without a search, or None."""
        cdef Scratch room = Scratch(MAX_MOVES * sizeof(Move))
        cdef const Position* position = &board.state().position
        self.check_variant(board)
        cdef int code = probe_distance(&self.tables, position, <Move*>room.memory)
        cdef const Table* table = self.tables.by_material[material_of(position)] if 2 < code < _code.DRAW else NULL
        return None if code == UNKNOWN else (least_distance(table, code) if table else code, code)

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
