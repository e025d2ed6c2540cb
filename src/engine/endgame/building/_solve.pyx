"""Retrograde analysis of one small material, with distances to the end of the game.

Men never move back, so a material falls into slices within which play can cycle: one for each placing of the men or,
in dama, for each choice of their rows. A slice is small enough for the cache. One forward pass scores the moves that
leave it and counts those that stay; then results spread backwards along un-moves, shortest distance first. Slices
whose men have equally far to go cannot reach each other, so threads share such a wave.
"""
cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memset

from engine._bitboard cimport Generator, Geometry
from engine._moves.position cimport MAX_MOVES, WHITE, Move, Position, ends_as_king
from engine._platform.intrinsics cimport Bits, bit, count, highest, lowest, prefer_huge_pages, release, reserve
from engine._platform.scratch cimport Scratch
from engine._rules cimport can_move
from engine.endgame._code cimport (
    DRAW,
    LOSS,
    WIN,
    better,
    is_drawn_outright,
    is_reversible,
    no_move_code,
    one_ply_earlier,
)
from engine.endgame._index cimport SETS, KINGS, MAX_PIECES, Layout, position_of, rank
from engine.endgame._probe cimport PLAIN_DRAW
from engine.endgame._stream cimport PAGE
from engine.endgame.building._runs cimport ANY_SYMBOL, Encoder
from engine.endgame.building._workspace cimport (
    DRAW_BYTE,
    MAX_PLIES,
    NO_POSITION_BYTE,
    Codes,
    Space,
    Unpacked,
    Workspace,
    code_at,
    code_from_moves,
    code_of,
)

from array import array

cdef enum:
    BATCH = 4096  # indices that a thread takes in a row at least, so that threads seldom write to one cache line

cdef struct Advance:  # a man's step forward
    Bits origin
    Bits target
    const uint8_t* codes  # after it, by the kings' index; NULL if it crowns

cdef struct Slice:
    const Space* space
    const Codes* table
    const Bits* sets[SETS]  # by rank
    const uint32_t* ranks[2]  # of the slice's sets of men, by side
    const uint32_t* places[2]  # the inverse: where a rank stands among them
    uint64_t sizes[SETS]  # of the slice's own index, which is ordered like the table's
    uint64_t strides[SETS]
    uint64_t size
    uint8_t* codes[2]  # by side to move; while a position is open, the best that leaving the slice gives
    uint8_t* open_moves[2]  # moves not yet known to lose, plus one if it cannot be lost; 0 once it is settled
    uint8_t* quiet[2]  # by the table's index: whether the position will be stored
    Bits neighbours[64]
    bint pending[256]  # distances that some position has
    bint drawn_outright


cdef inline uint64_t table_index(const Slice* part, uint64_t white, uint64_t black) noexcept nogil:
    return part.ranks[0][white] * part.table.shape.strides[0] + part.ranks[1][black] * part.table.shape.strides[1]


cdef int list_advances(const Slice* part, const Bits* men, int side, uint64_t start, Advance* found) noexcept nogil:
    """Only the men are on the board yet. `start` is their first index in the table."""
    cdef const Generator* generator = &part.space.rules.generator
    cdef Move steps[4 * MAX_PIECES]
    cdef Position position = position_of(men[0], men[1], 0, side)
    cdef uint64_t stride = part.table.shape.strides[side]
    cdef Bits origin, target
    cdef int index, total = 0
    start -= rank(part.space.layout, side, men[side]) * stride
    for index in range(generator.steps(&position, steps)):
        origin, target = bit(steps[index].origin), bit(steps[index].target)
        if not is_reversible(&position, &steps[index]):
            found[total] = Advance(origin, target, NULL)
            if not ends_as_king(&steps[index]):
                found[total].codes = part.table.by_side[side ^ 1] + start
                found[total].codes += rank(part.space.layout, side, men[side] ^ origin ^ target) * stride
            total += 1
    return total


cdef inline int score_steps(
    const Slice* part, const Position* position, const Advance* advances, int total, uint64_t kings, uint8_t* open_moves
) noexcept nogil:
    """The best code among the advances of a position without a capture. Sets its count of open moves."""
    cdef const Advance* advance
    cdef Position after
    cdef int index, code, best = LOSS, staying = part.space.rules.generator.count_steps(position)
    if not staying:
        return no_move_code(part.space.rules, position)
    for index in range(total):
        advance = &advances[index]
        if advance.target & position.kings:
            continue
        if advance.codes:
            code = code_of(advance.codes[kings])
        else:
            after = Position(
                position.foe, position.own ^ advance.origin ^ advance.target, position.kings | advance.target,
                position.side ^ 1, 0,
            )
            code = code_at(part.space, &after)
        best = better(best, one_ply_earlier(code))
        if best == WIN:
            return WIN
        staying -= 1
    if not staying:
        return best
    open_moves[0] = staying + (best & 1)
    return DRAW if best <= 2 and not best & 1 else best  # Any loss within the slice lasts as long.


cdef void score_men(Slice* part, uint64_t white, uint64_t black, int side, Move* moves) noexcept nogil:
    """The forward pass over every placing of the kings among one placing of the men."""
    cdef const Generator* generator = &part.space.rules.generator
    cdef Advance advances[2 * MAX_PIECES]
    cdef Bits men[2]
    cdef Bits white_kings, black_kings
    cdef Position position
    cdef uint64_t outer, inner, kings, start = table_index(part, white, black)
    cdef uint8_t* codes = part.codes[side] + white * part.strides[0] + black * part.strides[1]
    cdef uint8_t* open_moves = part.open_moves[side] + (codes - part.codes[side])
    cdef uint8_t* quiet = part.quiet[side] + start
    cdef int code, captures, total
    men[0], men[1] = part.sets[0][part.ranks[0][white]], part.sets[1][part.ranks[1][black]]
    if men[0] & men[1]:
        return
    total = list_advances(part, men, side, start, advances)
    for outer in range(part.sizes[2]):
        white_kings = part.sets[2][outer]
        if white_kings & (men[0] | men[1]):
            continue
        for inner in range(part.sizes[3]):
            black_kings, kings = part.sets[3][inner], outer * part.sizes[3] + inner
            if black_kings & (men[0] | men[1] | white_kings):
                continue
            position = position_of(men[0] | white_kings, men[1] | black_kings, white_kings | black_kings, side)
            captures = generator.captures(&position, moves)
            if part.drawn_outright and is_drawn_outright(part.space.rules, &position):
                code = DRAW if can_move(part.space.rules, &position) else no_move_code(part.space.rules, &position)
            elif captures:
                code = code_from_moves(part.space, &position, moves, captures, True)
            else:
                code = score_steps(part, &position, advances, total, kings, open_moves + kings)
                quiet[kings] = True
            codes[kings] = code
            part.pending[<uint8_t>code] = True


cdef inline Bits king_steps(const Slice* part, int square, Bits empty) noexcept nogil:
    cdef const Geometry* geometry = part.space.rules.generator.geometry
    cdef Bits ray, blockers, reach = 0
    cdef int direction
    if not part.space.rules.generator.traits.flying_kings:
        return part.neighbours[square] & empty
    for direction in range(4):
        ray = geometry.rays[direction][square]
        blockers = ray & ~empty
        reach |= ray & (blockers ^ (blockers - 1) if direction < 2 else ~<Bits>0 << highest(blockers | 1))
    return reach & empty


cdef inline void inform(uint8_t* code, uint8_t* open_moves, int distance, bint* pending) noexcept nogil:
    """One move of this position leads to a result at `distance`."""
    cdef int left = open_moves[0]
    if not distance & 1:
        code[0] = distance + 1 if left else code[0]
        open_moves[0] = 0
        pending[distance + 1] |= left
        return
    open_moves[0] = left - (left != 0)
    if left == 1:
        if code[0] == DRAW_BYTE or code[0] <= distance:
            code[0] = distance + 1
        pending[code[0]] = True


cdef inline void unmove(Slice* part, int mover, uint64_t index, int distance) noexcept nogil:
    """Informs every position of the slice from which `mover` could have stepped to this one."""
    cdef const Layout* layout = part.space.layout
    cdef uint8_t* codes = part.codes[mover]
    cdef uint8_t* open_moves = part.open_moves[mover]
    cdef uint64_t digits[SETS]
    cdef uint64_t base, stride, before, rest = index
    cdef Bits sets[SETS]
    cdef Bits pieces, others, origins, empty = layout.squares[KINGS]
    cdef int kind
    for kind in range(SETS - 1, -1, -1):
        digits[kind] = 0
        if part.sizes[kind] > 1:
            digits[kind], rest = rest % part.sizes[kind], rest // part.sizes[kind]
        sets[kind] = part.sets[kind][part.ranks[kind][digits[kind]] if kind < KINGS else digits[kind]]
        empty ^= sets[kind]
    kind = KINGS + mover
    pieces, stride = sets[kind], part.strides[kind]
    base = index - digits[kind] * stride
    while pieces:
        others, origins = sets[kind] ^ bit(lowest(pieces)), king_steps(part, lowest(pieces), empty)
        pieces &= pieces - 1
        while origins:
            before = base + rank(layout, kind, others | (origins & (0 - origins))) * stride
            origins &= origins - 1
            inform(codes + before, open_moves + before, distance, part.pending)
    pieces = sets[mover] if part.space.rules.generator.traits.orthogonal else 0
    base = index - digits[mover] * part.strides[mover]
    while pieces:
        others = sets[mover] ^ bit(lowest(pieces))
        origins = part.neighbours[lowest(pieces)] & empty & (<Bits>0xFF << (lowest(pieces) & 56))
        pieces &= pieces - 1
        while origins:
            before = part.places[mover][rank(layout, mover, others | (origins & (0 - origins)))]
            before = base + before * part.strides[mover]
            origins &= origins - 1
            inform(codes + before, open_moves + before, distance, part.pending)


cdef void spread(Slice* part, int side, int distance) noexcept nogil:
    """Settles the positions at one distance and informs those before them."""
    cdef uint8_t* codes = part.codes[side]
    cdef uint8_t* found
    cdef uint64_t index = 0
    while index < part.size:
        if codes[index] != distance:
            found = <uint8_t*>memchr(codes + index, distance, part.size - index)
            if not found:
                return
            index = found - codes
        if distance & 1:
            part.open_moves[side][index] = 0
            unmove(part, side ^ 1, index, distance | 1)  # The constant bit lets the compiler drop half of `inform`.
        elif not part.open_moves[side][index]:
            unmove(part, side ^ 1, index, distance & ~1)
        index += 1


cdef void copy_out(const Slice* part, uint64_t white, uint64_t black, int side) noexcept nogil:
    """What is still open is drawn."""
    cdef uint64_t kings, total = part.strides[1], start = white * part.strides[0] + black * part.strides[1]
    cdef uint8_t* result = part.table.by_side[side] + table_index(part, white, black)
    cdef const uint8_t* codes = part.codes[side] + start
    cdef const uint8_t* open_moves = part.open_moves[side] + start
    for kings in range(total):
        result[kings] = codes[kings] | (<uint8_t>DRAW_BYTE if open_moves[kings] else 0)


cdef bint solve_slice(Slice* part, Move* moves) noexcept nogil:
    """False if a distance is too long for a code."""
    cdef uint64_t white, black
    cdef int side, distance
    part.strides[0] = part.sizes[1] * part.strides[1]
    part.size = part.sizes[0] * part.strides[0]
    memset(part.pending, 0, sizeof(part.pending))
    for side in range(2):
        memset(part.codes[side], NO_POSITION_BYTE, part.size)
        memset(part.open_moves[side], 0, part.size)
        for white in range(part.sizes[0]):
            for black in range(part.sizes[1]):
                score_men(part, white, black, side, moves)
    for distance in range(MAX_PLIES + 1 if part.size > 1 else 0):
        if part.pending[distance]:
            spread(part, 0, distance)
            spread(part, 1, distance)
    for side in range(2):
        for white in range(part.sizes[0]):
            for black in range(part.sizes[1]):
                copy_out(part, white, black, side)
    return not part.pending[MAX_PLIES + 1]


@cython.final
cdef class Formations:
    """One side's sets of men, in classes whose members can step into each other, ordered by the rows left to go."""
    cdef uint32_t[::1] ranks  # class after class
    cdef uint32_t[::1] places  # by rank: where it stands in its class
    cdef uint32_t[::1] starts  # by class, into `ranks`
    cdef uint32_t[::1] levels  # by rows to go: the first such class
    cdef int last_level
    cdef int largest  # class

    def __cinit__(self, Unpacked table not None, int side, int row_count):
        cdef const Generator* generator = &table.numbering.indexer.rules.generator
        cdef uint32_t number
        cdef Bits men
        cdef int row
        by_level = [{} for _ in range(MAX_PIECES * row_count)]
        self.places = array("I", [0]) * table.codes.shape.sizes[side]
        for number in range(table.codes.shape.sizes[side]):
            men, rows = table.numbering.sets[side][number], []
            while men:
                row = count(generator.geometry.squares & (bit(lowest(men)) - 1)) * row_count // generator.traits.squares
                rows.append(row - 1 if side == WHITE else row_count - 2 - row)
                men &= men - 1
            members = by_level[sum(rows)].setdefault(tuple(rows) if generator.traits.orthogonal else number, [])
            self.places[number] = len(members)
            members.append(number)
        ranks, starts, levels = array("I"), array("I", [0]), array("I", [0])
        for classes in filter(None, by_level):
            for members in classes.values():
                ranks.extend(members)
                starts.append(len(ranks))
                self.largest = max(self.largest, len(members))
            levels.append(len(starts) - 1)
        self.ranks, self.starts, self.levels, self.last_level = ranks, starts, levels, len(levels) - 2

    cdef inline void select(self, uint32_t number, Slice* part, int side) noexcept nogil:
        part.ranks[side], part.places[side] = &self.ranks[self.starts[number]], &self.places[0]
        part.sizes[side] = self.starts[number + 1] - self.starts[number]


@cython.final
cdef class Solver:
    """Fills a table in the workspace: solve every wave in turn, then encode."""
    cdef Workspace workspace
    cdef Unpacked table
    cdef Formations white, black
    cdef Slice blank
    cdef readonly int waves

    def __cinit__(self, Workspace workspace not None, Unpacked table not None, int row_count):
        cdef Slice* part = &self.blank
        cdef const Geometry* geometry = workspace.space.rules.generator.geometry
        cdef Bits ray
        cdef int kind, square, direction
        self.workspace, self.table = workspace, table
        self.white, self.black = Formations(table, 0, row_count), Formations(table, 1, row_count)
        self.waves = self.white.last_level + self.black.last_level + 1
        part.space, part.table = &workspace.space, &table.codes
        part.drawn_outright = workspace.space.rules.min_material_plies == 0
        for kind in range(SETS):
            part.sets[kind] = table.numbering.sets[kind]
            part.sizes[kind], part.strides[kind] = table.codes.shape.sizes[kind], table.codes.shape.strides[kind]
        for square in range(64):
            for direction in range(4):
                ray = geometry.rays[direction][square]
                if ray:
                    part.neighbours[square] |= bit(lowest(ray) if direction < 2 else highest(ray))
        part.quiet[0] = allocate(2 * table.codes.shape.size)
        part.quiet[1] = part.quiet[0] + table.codes.shape.size

    def __dealloc__(self):
        if self.blank.quiet[0]:
            release(self.blank.quiet[0], 2 * (self.blank.quiet[1] - self.blank.quiet[0]))

    def solve(self, int wave, int share, int shares):
        """Solves one thread's share of a wave."""
        cdef Slice part = self.blank
        cdef uint64_t room = <uint64_t>self.white.largest * self.black.largest * part.strides[1]
        cdef Scratch moves = Scratch(MAX_MOVES * sizeof(Move))
        cdef uint64_t batch = max(<uint64_t>BATCH // room, <uint64_t>1)
        cdef uint8_t* scratch
        cdef bint fitted
        self.workspace.require_successors(self.table)
        scratch = allocate(4 * room)
        part.codes[0], part.codes[1] = scratch, scratch + room
        part.open_moves[0], part.open_moves[1] = scratch + 2 * room, scratch + 3 * room
        with nogil:
            fitted = self.solve_share(&part, wave, share, max(shares, 1), batch, <Move*>moves.memory)
            release(scratch, 4 * room)
        if not fitted:
            raise ValueError(f"{self.table.numbering.material} has a win longer than the limit of {MAX_PLIES} plies")

    cdef bint solve_share(
        self, Slice* part, int wave, int share, int shares, uint64_t batch, Move* moves
    ) noexcept nogil:
        cdef uint64_t turn = 0
        cdef uint32_t white, black
        cdef int level
        for level in range(max(0, wave - self.black.last_level), min(wave, self.white.last_level) + 1):
            for white in range(self.white.levels[level], self.white.levels[level + 1]):
                self.white.select(white, part, 0)
                for black in range(self.black.levels[wave - level], self.black.levels[wave - level + 1]):
                    if turn // batch % shares == <uint64_t>share:
                        self.black.select(black, part, 1)
                        if not solve_slice(part, moves):
                            return False
                    turn += 1
        return True

    def encode(self, Encoder encoder not None, bint side, bint distances, uint64_t first, uint64_t last):
        """A range of the pages of one of the solved table's streams."""
        cdef Scratch room = Scratch(PAGE + 8)
        cdef uint8_t* symbols = <uint8_t*>room.memory
        cdef uint64_t number, start, size = self.table.codes.shape.size
        pages = []
        for number in range(first, min(last, (size + PAGE - 1) // PAGE)):
            start = number * PAGE
            with nogil:
                memset(symbols, ANY_SYMBOL, PAGE + 8)
                write_symbols(
                    self.table.codes.by_side[side] + start, self.blank.quiet[side] + start,
                    min(size - start, <uint64_t>PAGE), distances, symbols,
                )
            pages.append(encoder.encode_page(symbols, number))
        return pages


cdef void write_symbols(
    const uint8_t* codes, const uint8_t* quiet, int total, bint distances, uint8_t* symbols
) noexcept nogil:
    cdef uint8_t code, stored
    cdef int index
    if distances:
        for index in range(total):
            code = codes[index]
            stored = quiet[index] & (code != DRAW_BYTE)
            symbols[index] = code >> 1 if stored else <uint8_t>ANY_SYMBOL
    else:
        for index in range(total):
            code = <uint8_t>PLAIN_DRAW if codes[index] == DRAW_BYTE else codes[index] & 1
            symbols[index] = code if quiet[index] else <uint8_t>ANY_SYMBOL


cdef uint8_t* allocate(size_t size) except NULL:
    cdef void* memory = reserve(size)
    if not memory:
        raise MemoryError(f"no memory for {size >> 20} MB more to solve an endgame table")
    prefer_huge_pages(memory, size)
    return <uint8_t*>memory
