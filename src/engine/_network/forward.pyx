"""Runs the network. Compiled once for each instruction set, with identical results."""
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

from engine._network.layout cimport (
    ACTIVATION_SHIFT,
    HIDDEN,
    HIDDEN_WEIGHT_SHIFT,
    LANES,
    LOGIT_SHIFT,
    LOGIT_STEPS,
    MAX_ACTIVATION,
    PATTERN_ENTRIES,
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
from engine._platform.intrinsics cimport Bits, lowest, require
from engine._position cimport WHITE, Position

cdef extern from "_network/vectors.h" nogil:
    ctypedef struct Vector "ch_vector":  # read and written in place, so its data must be 64-byte aligned
        pass
    enum:
        SHORTS "(int)(sizeof(ch_vector) / 2)"  # in a vector
        INTS "(int)(sizeof(ch_vector) / 4)"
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
    Vector product "ch_product"(Vector, Vector) noexcept  # of 16-bit lanes clipped to 0..255, scaled to 0..127
    Vector interleave "ch_interleave"(Vector even, Vector odd) noexcept  # as bytes
    Vector dot4 "ch_dot4"(Vector sums, const uint8_t* inputs, Vector weights) noexcept  # four bytes into each lane
    int32_t sum32 "ch_sum32"(Vector) noexcept
    void spill "ch_spill"(void* array) noexcept
    ctypedef struct Sixteen "ch_sixteen":  # HIDDEN 16-bit numbers
        pass
    Sixteen add_bytes "ch_add_bytes"(Sixteen sums, const int8_t* bytes) noexcept

cdef enum:
    TILE = 9  # vectors kept in registers; LANES is a multiple of nine vectors at every width


cdef inline const Vector* row(const Stage* stage, int at, Bits black, Bits kings) noexcept nogil:
    return <const Vector*>stage.rows[(black >> at & 1) + 2 * (kings >> at & 1)][at]


cdef inline void update(const Stage* stage, Sums* accumulator, const Position* position) noexcept nogil:
    cdef Bits occupied = position.own | position.foe, kings = position.kings
    cdef Bits black = position.foe if position.side == WHITE else position.own
    cdef Bits changed = (occupied ^ accumulator.occupied) | (black ^ accumulator.black) | (kings ^ accumulator.kings)
    cdef Bits pieces
    cdef Vector* lanes = <Vector*>accumulator.lanes
    cdef const Vector* weights
    cdef Vector sums[TILE]
    cdef int tile, index
    for tile in range(LANES // SHORTS // TILE):
        for index in range(TILE):
            sums[index] = lanes[TILE * tile + index]
        pieces = changed & occupied
        while pieces:
            weights = row(stage, lowest(pieces), black, kings) + TILE * tile
            pieces &= pieces - 1
            for index in range(TILE):
                sums[index] = add16(sums[index], weights[index])
        pieces = changed & accumulator.occupied
        while pieces:
            weights = row(stage, lowest(pieces), accumulator.black, accumulator.kings) + TILE * tile
            pieces &= pieces - 1
            for index in range(TILE):
                sums[index] = subtract16(sums[index], weights[index])
        for index in range(TILE):
            lanes[TILE * tile + index] = sums[index]
    accumulator.occupied, accumulator.black, accumulator.kings = occupied, black, kings


cdef inline void multiply_pairs(const int16_t* view, Vector* products) noexcept nogil:
    """Product i is lane i times lane i + WIDTH / 2. The first half come out as the even bytes, the rest as the odd."""
    cdef const Vector* sums = <const Vector*>view
    cdef int index, quarter = WIDTH // SHORTS // 4
    for index in range(quarter):
        products[index] = interleave(
            product(sums[index], sums[index + 2 * quarter]), product(sums[index + quarter], sums[index + 3 * quarter])
        )


cdef inline void look_up_patterns(const Network* network, const uint16_t* indices, int16_t* sums) noexcept nogil:
    cdef Sixteen total
    cdef int pattern
    memset(&total, 0, sizeof(total))
    for pattern in range(PATTERNS):
        require(indices[pattern] < PATTERN_ENTRIES)
        total = add_bytes(total, network.patterns[pattern][indices[pattern]])
    memcpy(sums, &total, sizeof(total))


cdef inline Vector hidden_column(
    const Stage* stage, const uint8_t* products, const int16_t* pattern_sums, int column
) noexcept nogil:
    cdef const Vector* weights = <const Vector*>stage.hidden
    cdef Vector looked_up = widen(pattern_sums + INTS * column), total
    cdef Vector chains[4]  # independent, to hide the multiplier's latency
    cdef int turn, group, chain
    for chain in range(4):
        chains[chain] = repeat32(0) if chain else (<const Vector*>stage.hidden_bias)[column]
    for turn in range(PRODUCTS // 16):
        for chain in range(4):
            group = 4 * turn + chain
            chains[chain] = dot4(chains[chain], products + 4 * group, weights[group * (HIDDEN // INTS) + column])
    total = add32(add32(chains[0], chains[1]), add32(chains[2], chains[3]))
    total = shift_right32(add32(total, shift_left32(looked_up, HIDDEN_WEIGHT_SHIFT)), ACTIVATION_SHIFT)
    return clip32(total, -4 * MAX_ACTIVATION, 4 * MAX_ACTIVATION)


cdef inline Vector tail_column(const Stage* stage, const int16_t* active, int column) noexcept nogil:
    cdef Vector total = (<const Vector*>stage.tail_bias)[column], values
    cdef int pair
    for pair in range(HIDDEN // 2):
        values = repeat32(four_bytes(active + 2 * pair))
        total = add32(total, multiply(values, (<const Vector*>stage.tail[pair])[column]))
    return clip32(shift_right32(total, TAIL_SHIFT), 0, MAX_ACTIVATION)


cdef int evaluate(const Network* network, Accumulator* accumulator, const Position* position) noexcept nogil:
    cdef int number = network.stage_table[stage_key(position.own | position.foe, position.kings)]
    cdef const Stage* stage = &network.stages[number]
    cdef Sums* sums = &accumulator.by_stage[number]
    cdef Vector products[PRODUCTS >> 4]  # both sized for the narrowest vectors
    cdef Vector active[HIDDEN >> 2]
    cdef int16_t pattern_sums[HIDDEN]
    cdef int16_t narrowed[HIDDEN]
    cdef Vector values, logit = repeat32(0)
    cdef const uint16_t* indices = <const uint16_t*>&sums.lanes[2 * WIDTH + PATTERNS * position.side]
    cdef int column, unit, step
    update(stage, sums, position)
    look_up_patterns(network, indices, pattern_sums)
    multiply_pairs(&sums.lanes[WIDTH * position.side], products)
    multiply_pairs(&sums.lanes[WIDTH * (position.side ^ 1)], products + WIDTH // SHORTS // 4)
    spill(products)
    for column in range(HIDDEN // INTS):
        values = hidden_column(stage, <const uint8_t*>products, pattern_sums, column)
        logit = add32(logit, multiply(values, (<const Vector*>stage.bypass)[column]))
        active[column] = clip32(values, 0, MAX_ACTIVATION)
    for unit in range(HIDDEN):
        narrowed[unit] = four_bytes(<const uint8_t*>active + 4 * unit)
    spill(narrowed)
    for column in range(TAIL // INTS):
        values = tail_column(stage, narrowed, column)
        logit = add32(logit, multiply(values, (<const Vector*>stage.output)[column]))
    step = (sum32(logit) + stage.output_bias) >> LOGIT_SHIFT
    return network.scores[max(0, min(step + <int>LOGIT_STEPS, <int>2 * LOGIT_STEPS))]


def evaluate_address():
    return <size_t>&evaluate
