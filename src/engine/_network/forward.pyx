"""Runs the network. Compiled once for each instruction set, with identical results."""
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

from engine._moves.position cimport WHITE, Position
from engine._network.layout cimport (
    ACTIVATION_SHIFT,
    HIDDEN,
    HIDDEN_WEIGHT_SHIFT,
    LANES,
    LEVELS,
    LOGIT_SHIFT,
    LOGIT_STEPS,
    MAX_ACTIVATION,
    PATTERN_ENTRIES,
    PATTERN_STRIDE,
    PATTERNS,
    PRODUCTS,
    TAIL,
    TAIL_SHIFT,
    WIDTH,
    Accumulator,
    Network,
    Stage,
    Sums,
    stage_key,
)
from engine._platform cimport inlining  # no-cython-lint
from engine._platform.intrinsics cimport Bits, count, lowest, require

cdef extern from "_network/vectors.h" nogil:
    ctypedef struct Vector "ch_vector":  # read and written in place, so its data must be 64-byte aligned
        pass
    enum:
        SHORTS "(int)(sizeof(ch_vector) / 2)"  # in a vector
        INTS "(int)(sizeof(ch_vector) / 4)"
        TILE "(sizeof(ch_vector) == 32 ? 18 : 9)"  # vectors that are summed together; LANES is a multiple of it
        STRIP "9"  # of a tile. GCC unrolls no loop of more than 16 turns, and would leave the tile in memory.
    int32_t four_bytes "ch_four_bytes"(const void*) noexcept
    Vector repeat32 "ch_repeat32"(int32_t) noexcept
    Vector add16 "ch_add16"(Vector, Vector) noexcept
    Vector subtract16 "ch_subtract16"(Vector, Vector) noexcept
    Vector add32 "ch_add32"(Vector, Vector) noexcept
    Vector shift_left32 "ch_shift_left32"(Vector, int) noexcept
    Vector shift_right32 "ch_shift_right32"(Vector, int) noexcept
    Vector clip32 "ch_clip32"(Vector, int low, int high) noexcept
    Vector multiply "ch_multiply"(Vector values, Vector weights) noexcept  # the two 16-bit products of each lane, added
    Vector widen "ch_widen"(const int16_t* shorts) noexcept  # to 32 bits
    void narrow "ch_narrow"(int16_t* shorts, Vector) noexcept  # from 32 bits; the values must fit
    Vector product "ch_product"(Vector, Vector) noexcept  # of 16-bit lanes clipped to 0..255, scaled to 0..127
    Vector interleave "ch_interleave"(Vector even, Vector odd) noexcept  # as bytes
    # Into each lane, 16 bytes times its four weights in each of four vectors. For `small`, see Stage.
    Vector dot16 "ch_dot16"(const uint8_t* inputs, const Vector* weights, int stride, bint small) noexcept
    void pin "ch_pin"(Vector) noexcept
    void pin_address "ch_pin_address"(const void*) noexcept
    int32_t sum32 "ch_sum32"(Vector) noexcept
    void spill "ch_spill"(void* array) noexcept
    ctypedef struct Sixteen "ch_sixteen":  # HIDDEN 16-bit numbers
        pass
    Sixteen add_bytes "ch_add_bytes"(Sixteen sums, const int8_t* bytes) noexcept


cdef inline const Vector* row(const Stage* stage, size_t at, Bits black, Bits kings) noexcept nogil:
    cdef const Vector* weights = <const Vector*>stage.rows[at][(black >> at & 1) + 2 * (kings >> at & 1)]
    pin_address(weights)
    return weights


cdef inline Bits changes(const Sums* sums, Bits occupied, Bits black, Bits kings) noexcept nogil:
    return (occupied ^ sums.occupied) | (black ^ sums.black) | (kings ^ sums.kings)


cdef inline void copy_tile(Vector* target, const Vector* source) noexcept nogil:
    cdef Py_ssize_t strip, index
    for strip in range(TILE // STRIP):
        for index in range(STRIP):
            target[STRIP * strip + index] = source[STRIP * strip + index]


cdef inline void apply_row(Vector* totals, const Vector* weights, bint adding) noexcept nogil:
    cdef Py_ssize_t strip, index, at
    for strip in range(TILE // STRIP):
        for index in range(STRIP):
            at = STRIP * strip + index
            totals[at] = add16(totals[at], weights[at]) if adding else subtract16(totals[at], weights[at])


cdef inline void update(const Stage* stage, const Sums* before, Sums* sums, const Position* position) noexcept nogil:
    cdef Bits occupied = position.own | position.foe, kings = position.kings
    cdef Bits black = position.foe if position.side == WHITE else position.own
    cdef Bits pieces, changed = changes(before, occupied, black, kings), since = changes(sums, occupied, black, kings)
    cdef Bits nearer = -<Bits>(count(since) < count(changed))  # a mask, since a branch would often be guessed wrong
    cdef Vector totals[TILE]
    cdef Py_ssize_t tile
    before = <const Sums*>(<size_t>before ^ (<size_t>before ^ <size_t>sums) & nearer)
    changed ^= (changed ^ since) & nearer
    for tile in range(LANES // SHORTS // TILE):
        copy_tile(totals, <const Vector*>before.lanes + TILE * tile)
        pieces = changed & occupied
        while pieces:
            apply_row(totals, row(stage, lowest(pieces), black, kings) + TILE * tile, True)
            pieces &= pieces - 1
        pieces = changed & before.occupied
        while pieces:
            apply_row(totals, row(stage, lowest(pieces), before.black, before.kings) + TILE * tile, False)
            pieces &= pieces - 1
        copy_tile(<Vector*>sums.lanes + TILE * tile, totals)
    sums.occupied, sums.black, sums.kings = occupied, black, kings


cdef inline void multiply_pairs(const int16_t* view, Vector* products) noexcept nogil:
    """Product i is lane i times lane i + WIDTH / 2. The first half come out as the even bytes, the rest as the odd."""
    cdef const Vector* sums = <const Vector*>view
    cdef int index, quarter = WIDTH // SHORTS // 4
    for index in range(quarter):
        products[index] = interleave(
            product(sums[index], sums[index + 2 * quarter]), product(sums[index + quarter], sums[index + 3 * quarter])
        )


cdef inline const int8_t* pattern_entry(const Network* network, const uint16_t* indices, size_t pattern) noexcept nogil:
    require(indices[pattern] < PATTERN_STRIDE * PATTERN_ENTRIES)
    return &network.patterns[pattern][0][0] + <size_t>indices[pattern] * (HIDDEN // PATTERN_STRIDE)


cdef inline void look_up_patterns(const Network* network, const uint16_t* indices, int16_t* sums) noexcept nogil:
    cdef Sixteen total
    cdef int pattern
    memset(&total, 0, sizeof(total))
    pin_address(indices)
    for pattern in range(PATTERNS):
        total = add_bytes(total, pattern_entry(network, indices, pattern))
    memcpy(sums, &total, sizeof(total))


cdef inline void weigh_products(const Stage* stage, const uint8_t* products, Vector* totals, bint small) noexcept nogil:
    cdef const Vector* weights = <const Vector*>stage.hidden
    cdef int _turn, column, columns = HIDDEN // INTS
    for column in range(columns):
        totals[column] = (<const Vector*>stage.hidden_bias)[column]
    for _turn in range(PRODUCTS // 16):
        for column in range(columns):
            totals[column] = add32(totals[column], dot16(products, weights + column, columns, small))
            pin(totals[column])
        products += 16
        weights += 4 * columns


cdef inline Vector tail_pair(const Stage* stage, const int16_t* active, int pair, int column) noexcept nogil:
    return multiply(repeat32(four_bytes(active + 2 * pair)), (<const Vector*>stage.tail[pair])[column])


cdef inline Vector tail_column(const Stage* stage, const int16_t* active, int column) noexcept nogil:
    cdef Vector total = (<const Vector*>stage.tail_bias)[column], values
    cdef int pair
    for pair in range(0, HIDDEN // 2, 2):
        values = add32(tail_pair(stage, active, pair, column), tail_pair(stage, active, pair + 1, column))
        pin(values)
        total = add32(total, values)
    return clip32(shift_right32(total, TAIL_SHIFT), 0, MAX_ACTIVATION)


cdef int evaluate(
    const Network* network, Accumulator* accumulator, const Position* position, unsigned level
) noexcept nogil:
    cdef int number = network.stage_table[stage_key(position.own | position.foe, position.kings)]
    cdef const Stage* stage = &network.stages[number]
    cdef Sums* sums = &accumulator.by_stage[number][level % LEVELS]
    cdef Vector products[PRODUCTS >> 4]  # both sized for the narrowest vectors
    cdef Vector totals[HIDDEN >> 2]
    cdef int16_t pattern_sums[HIDDEN]
    cdef int16_t active[HIDDEN]
    cdef Vector values, logit = repeat32(0)
    cdef const uint16_t* indices = <const uint16_t*>&sums.lanes[2 * WIDTH + PATTERNS * position.side]
    cdef int column, step
    pin_address(stage)
    pin_address(sums)
    update(stage, &accumulator.by_stage[number][(level - 1) % LEVELS], sums, position)
    multiply_pairs(&sums.lanes[WIDTH * position.side], products)
    multiply_pairs(&sums.lanes[WIDTH * (position.side ^ 1)], products + WIDTH // SHORTS // 4)
    spill(products)
    look_up_patterns(network, indices, pattern_sums)  # Most are far out in the cache, and arrive during the weighing.
    if stage.has_small_weights:
        weigh_products(stage, <const uint8_t*>products, totals, True)
    else:
        weigh_products(stage, <const uint8_t*>products, totals, False)
    for column in range(HIDDEN // INTS):
        values = add32(totals[column], shift_left32(widen(pattern_sums + INTS * column), HIDDEN_WEIGHT_SHIFT))
        values = clip32(shift_right32(values, ACTIVATION_SHIFT), -4 * MAX_ACTIVATION, 4 * MAX_ACTIVATION)
        logit = add32(logit, multiply(values, (<const Vector*>stage.bypass)[column]))
        narrow(active + INTS * column, clip32(values, 0, MAX_ACTIVATION))
    spill(active)
    for column in range(TAIL // INTS):
        values = tail_column(stage, active, column)
        logit = add32(logit, multiply(values, (<const Vector*>stage.output)[column]))
    step = (sum32(logit) + stage.output_bias) >> LOGIT_SHIFT
    return network.scores[max(0, min(step + <int>LOGIT_STEPS, <int>2 * LOGIT_STEPS))]


def evaluate_address():
    return <size_t>&evaluate
