"""The network of _network/layout.pxd in floating point, with its gradient. Compiled once for each instruction set."""
cimport cython
from libc.math cimport expf
from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from engine._network.layout cimport (
    HIDDEN,
    KINDS,
    MAX_STAGES,
    PATTERN_ENTRIES,
    PATTERNS,
    PRODUCTS,
    STAGE_KEYS,
    TAIL,
    WIDTH,
    stage_key,
)
from engine._platform.buffer cimport contents
from engine._platform.intrinsics cimport Bits, lowest, next_random, prefetch, release, reserve
from engine._platform.scratch cimport Scratch
from engine.learn._record cimport Record

cdef enum:
    HALF = WIDTH // 2
    TILE = 64  # floats that stay in registers
    LOOKAHEAD = 16  # records fetched ahead of their turn
    BLOCK = 32  # positions whose gradients are summed together; their views fill a 64-bit set
    ROWS = KINDS * 64

cdef struct Dense:  # one stage's layers, or their gradients
    float (*pieces)[WIDTH]
    float* piece_bias
    float (*hidden)[HIDDEN]
    float* hidden_bias
    float (*tail)[TAIL]
    float* tail_bias
    float* output
    float* bypass
    float* output_bias

cdef struct Stage:
    Dense dense
    Dense gradient

cdef struct Example:
    Record record
    float target
    int stage

cdef struct Pass:  # one position's way through the network; a multiple of 64 bytes
    float sums[2][WIDTH]  # by view, and clipped; on the way back, their gradients
    float products[PRODUCTS]
    float hidden[HIDDEN]
    float active[HIDDEN]
    float tail[TAIL]  # clipped
    float* entries[PATTERNS]
    uint8_t rows[2][64]
    int piece_count
    float target
    int padding[14]

cdef struct Workspace:  # for one stage at a time
    Pass passes[BLOCK]
    float hidden_errors[HIDDEN][BLOCK]
    float hidden_transposed[HIDDEN][PRODUCTS]
    float hidden_gradient[HIDDEN][PRODUCTS]  # also transposed
    float tail_transposed[TAIL][HIDDEN]
    uint64_t users[ROWS]  # the views of the block that have each piece


cdef float* floats(array, size_t total) except NULL:
    return <float*>contents(array, total * sizeof(float), True)


cdef Dense find_layers(dict layers):
    return Dense(
        <float (*)[WIDTH]>floats(layers["pieces"], ROWS * WIDTH),
        floats(layers["piece_bias"], WIDTH),
        <float (*)[HIDDEN]>floats(layers["hidden"], PRODUCTS * HIDDEN),
        floats(layers["hidden_bias"], HIDDEN),
        <float (*)[TAIL]>floats(layers["tail"], HIDDEN * TAIL),
        floats(layers["tail_bias"], TAIL),
        floats(layers["output"], TAIL),
        floats(layers["bypass"], HIDDEN),
        floats(layers["output_bias"], 1),
    )


cdef inline float clip(float value, float high) noexcept nogil:
    value = value if value > 0 else 0
    return value if value < high else high


cdef inline void add_scaled(float* target, const float* source, float factor, int size) noexcept nogil:
    cdef int index
    for index in range(size):
        target[index] += factor * source[index]


cdef inline void combine(
    float* result, const float* rows, const float* factors, int count, int size, int stride
) noexcept nogil:
    """result[:size] += the sum of `count` rows, each times its factor. `size` is at most TILE and `count` even."""
    cdef float even[TILE]
    cdef float odd[TILE]
    cdef int row, index
    for index in range(size):
        even[index] = odd[index] = 0
    for row in range(0, count, 2):
        for index in range(size):
            even[index] += factors[row] * rows[row * stride + index]
            odd[index] += factors[row + 1] * rows[(row + 1) * stride + index]
    for index in range(size):
        result[index] += even[index] + odd[index]


@cython.final
cdef class Model:
    """Works in place on the arrays given: each stage's layers by name, their gradients, and the patterns."""

    cdef object arrays
    cdef Stage stages[MAX_STAGES]
    cdef Workspace* space
    cdef int stage_count
    cdef uint8_t stage_table[STAGE_KEYS]
    cdef float* patterns
    cdef uint16_t digits[ROWS][PATTERNS]  # what a piece adds to each pattern's index
    cdef int last_bit
    cdef bint mirrors
    cdef uint64_t random
    cdef float pattern_rate
    cdef float pattern_keep

    def __cinit__(self, layers, gradients, bytes stage_table, patterns, pattern_bits, int last_bit, bint mirrors):
        if not max(stage_table) < len(layers) <= MAX_STAGES:
            raise ValueError("the layers do not fit the stages")
        self.space = <Workspace*>reserve(sizeof(Workspace))
        if not self.space:
            raise MemoryError("no memory for training")
        self.arrays = layers, gradients, patterns
        for dense, gradient in zip(layers, gradients):
            self.stages[self.stage_count].dense = find_layers(dense)
            self.stages[self.stage_count].gradient = find_layers(gradient)
            self.stage_count += 1
        memcpy(self.stage_table, contents(stage_table, STAGE_KEYS, False), STAGE_KEYS)
        self.patterns = floats(patterns, PATTERNS * PATTERN_ENTRIES * HIDDEN)
        self.last_bit, self.mirrors = last_bit, mirrors
        for pattern, bits in enumerate(pattern_bits):
            for place, at in enumerate(bits):
                self.digits[at][pattern] = 3**place
                self.digits[64 + at][pattern] = 2 * 3**place

    def __dealloc__(self):
        release(self.space, sizeof(Workspace))

    cdef inline int stage_of(self, const Record* record) noexcept nogil:
        cdef Bits occupied = record.own | record.foe
        return self.stage_table[stage_key(occupied, record.kings & occupied)]

    cdef inline void read(self, const Record* record, int mirror, Pass* work) noexcept nogil:
        cdef Bits pieces, on_board = ~<Bits>0 >> (63 - self.last_bit)  # A record comes from a file: trust nothing.
        cdef Bits own = record.own & on_board, foe = record.foe & on_board & ~own
        cdef uint16_t indices[PATTERNS]
        cdef int kind, at, pattern, row, total = 0
        memset(indices, 0, sizeof(indices))
        for kind in range(KINDS):
            pieces = (foe if kind & 1 else own) & (record.kings if kind & 2 else ~record.kings)
            while pieces:
                at = (self.last_bit - lowest(pieces) if record.side else lowest(pieces)) ^ mirror
                pieces &= pieces - 1
                row = work.rows[0][total] = 64 * kind + at
                work.rows[1][total] = 64 * (kind ^ 1) + self.last_bit - at
                total += 1
                for pattern in range(PATTERNS):
                    indices[pattern] += self.digits[row][pattern]
        work.piece_count = total
        for pattern in range(PATTERNS):
            work.entries[pattern] = self.patterns + (pattern * PATTERN_ENTRIES + indices[pattern]) * HIDDEN
            prefetch(work.entries[pattern])

    cdef inline float forward(self, const Dense* dense, Pass* work) noexcept nogil:
        cdef const float* rows[65]
        cdef float sums[TILE]
        cdef float logit = dense.output_bias[0]
        cdef int view, tile, start, piece, index, pattern
        for view in range(2):
            for piece in range(work.piece_count):
                rows[piece] = dense.pieces[work.rows[view][piece]]
            rows[work.piece_count] = NULL  # GCC would fuse the turns of a counted loop, and lose the vectors.
            for tile in range(WIDTH // TILE):
                start = TILE * tile
                for index in range(TILE):
                    sums[index] = dense.piece_bias[start + index]
                piece = 0
                while rows[piece]:
                    add_scaled(sums, rows[piece] + start, 1, TILE)
                    piece += 1
                for index in range(TILE):
                    work.sums[view][start + index] = clip(sums[index], 1)
            for index in range(HALF):
                work.products[view * HALF + index] = work.sums[view][index] * work.sums[view][HALF + index]
        for index in range(HIDDEN):
            sums[index] = dense.hidden_bias[index]
        for pattern in range(PATTERNS):
            add_scaled(sums, work.entries[pattern], 1, HIDDEN)
        combine(sums, dense.hidden[0], work.products, PRODUCTS, HIDDEN, HIDDEN)
        for index in range(HIDDEN):
            work.hidden[index] = sums[index]
            work.active[index] = clip(sums[index], 2)
        for index in range(TAIL):
            sums[index] = dense.tail_bias[index]
        combine(sums, dense.tail[0], work.active, HIDDEN, TAIL, TAIL)
        for index in range(TAIL):
            work.tail[index] = clip(sums[index], 2)
            logit += work.tail[index] * dense.output[index]
        for index in range(HIDDEN):
            logit += work.hidden[index] * dense.bypass[index]
        return logit

    cdef inline void backward_upper(
        self, const Stage* stage, const Pass* work, float logit, float* hidden
    ) noexcept nogil:
        """From the output down to the hidden layer, whose gradient it leaves in `hidden`."""
        cdef const Dense* dense = &stage.dense
        cdef const Dense* gradient = &stage.gradient
        cdef float tail[TAIL]
        cdef float error = 1 / (1 + expf(-logit)) - work.target
        cdef int index
        gradient.output_bias[0] += error
        add_scaled(gradient.output, work.tail, error, TAIL)
        add_scaled(gradient.bypass, work.hidden, error, HIDDEN)
        for index in range(TAIL):
            tail[index] = error * dense.output[index] * <float>((work.tail[index] > 0) & (work.tail[index] < 2))
        add_scaled(gradient.tail_bias, tail, 1, TAIL)
        for index in range(HIDDEN):
            add_scaled(gradient.tail[index], tail, work.active[index], TAIL)
            hidden[index] = 0
        combine(hidden, self.space.tail_transposed[0], tail, TAIL, HIDDEN, HIDDEN)
        for index in range(HIDDEN):
            hidden[index] *= <float>((work.active[index] > 0) & (work.active[index] < 2))
            hidden[index] += error * dense.bypass[index]

    cdef inline void backward(self, const Stage* stage, int place, float logit) noexcept nogil:
        """Down to the sums. The two large layers take their gradients from the whole block."""
        cdef Pass* work = &self.space.passes[place]
        cdef float hidden[HIDDEN]
        cdef float products[PRODUCTS]
        cdef float low, high, keep = self.pattern_keep, rate = self.pattern_rate
        cdef float* entry
        cdef float* sums
        cdef int view, tile, index, pattern
        self.backward_upper(stage, work, logit, hidden)
        add_scaled(stage.gradient.hidden_bias, hidden, 1, HIDDEN)
        # Few positions touch any one entry, so the patterns learn by plain descent, at once.
        for pattern in range(PATTERNS):
            entry = work.entries[pattern]
            for index in range(HIDDEN):
                entry[index] = keep * entry[index] - rate * hidden[index]
        for index in range(HIDDEN):
            self.space.hidden_errors[index][place] = hidden[index]
        memset(products, 0, sizeof(products))
        for tile in range(PRODUCTS // TILE):
            index = TILE * tile
            combine(&products[index], &self.space.hidden_transposed[0][index], hidden, HIDDEN, TILE, PRODUCTS)
        for view in range(2):
            sums = work.sums[view]
            for index in range(HALF):
                low, high = sums[index], sums[HALF + index]
                sums[index] = products[view * HALF + index] * high * <float>((low > 0) & (low < 1))
                sums[HALF + index] = products[view * HALF + index] * low * <float>((high > 0) & (high < 1))
        for index in range(work.piece_count):
            for view in range(2):
                self.space.users[work.rows[view][index]] |= <uint64_t>1 << (2 * place + view)

    cdef inline void add_views(self, float* gradient, uint64_t views, int start) noexcept nogil:
        """Adds a tile of the sums' gradients in those views of the block."""
        cdef const float* sums
        cdef float total[TILE]
        cdef int index, view
        for index in range(TILE):
            total[index] = gradient[start + index]
        while views:
            view = lowest(views)
            views &= views - 1
            sums = &self.space.passes[view >> 1].sums[view & 1][start]
            for index in range(TILE):
                total[index] += sums[index]
        for index in range(TILE):
            gradient[start + index] = total[index]

    cdef void learn_block(self, const Stage* stage, int size) noexcept nogil:
        """Summing a tile at a time keeps the block in the nearest cache, and writes each gradient once."""
        cdef Workspace* space = self.space
        cdef int place, tile, start, row, unit
        memset(space.users, 0, sizeof(space.users))
        memset(space.hidden_errors, 0, sizeof(space.hidden_errors))
        for place in range(size):
            self.backward(stage, place, self.forward(&stage.dense, &space.passes[place]))
        for tile in range(PRODUCTS // TILE):
            start = TILE * tile
            for unit in range(HIDDEN):
                combine(
                    &space.hidden_gradient[unit][start], &space.passes[0].products[start], space.hidden_errors[unit],
                    BLOCK, TILE, sizeof(Pass) // sizeof(float),
                )
        for tile in range(WIDTH // TILE):
            start = TILE * tile
            self.add_views(stage.gradient.piece_bias, ~<uint64_t>0 >> (64 - 2 * size), start)
            for row in range(ROWS):
                if space.users[row]:
                    self.add_views(stage.gradient.pieces[row], space.users[row], start)

    cdef void learn_stage(self, int number, const Example* examples, size_t total) noexcept nogil:
        cdef const Stage* stage = &self.stages[number]
        cdef Workspace* space = self.space
        cdef size_t index
        cdef int unit, column, mirror, size = 0
        for unit in range(HIDDEN):
            for column in range(PRODUCTS):
                space.hidden_transposed[unit][column] = stage.dense.hidden[column][unit]
            for column in range(TAIL):
                space.tail_transposed[column][unit] = stage.dense.tail[unit][column]
        memset(space.hidden_gradient, 0, sizeof(space.hidden_gradient))
        for index in range(total):
            if examples[index].stage == number:
                mirror = 7 if self.mirrors and next_random(&self.random) & 1 else 0
                self.read(&examples[index].record, mirror, &space.passes[size])
                space.passes[size].target = examples[index].target
                size += 1
            if size == BLOCK or (size and index == total - 1):
                self.learn_block(stage, size)
                size = 0
        for unit in range(HIDDEN):
            for column in range(PRODUCTS):
                stage.gradient.hidden[column][unit] += space.hidden_gradient[unit][column]

    def learn(self, records, targets, batch, float pattern_rate, float pattern_decay):
        """Adds the gradient of the cross-entropy of the records numbered in `batch`, and moves the patterns."""
        cdef size_t index, ahead, size = len(batch), total = len(records)
        cdef const Record* first = <Record*>contents(records, total * sizeof(Record), False)
        cdef const float* wanted = <float*>contents(targets, total * sizeof(float), False)
        cdef const uint64_t* chosen = <uint64_t*>contents(batch, size * sizeof(uint64_t), False)
        cdef Scratch room = Scratch(size * sizeof(Example))
        cdef Example* examples = <Example*>room.memory
        cdef int stage
        for index in range(size):
            if chosen[index] >= total:
                raise IndexError("the batch names a record that is not there")
        self.pattern_rate, self.pattern_keep = pattern_rate, 1 - pattern_rate * pattern_decay
        with nogil:
            for index in range(size):
                ahead = chosen[min(index + LOOKAHEAD, size - 1)]
                prefetch(first + ahead)
                prefetch(wanted + ahead)
                examples[index].record, examples[index].target = first[chosen[index]], wanted[chosen[index]]
                examples[index].stage = self.stage_of(&examples[index].record)
            for stage in range(self.stage_count):
                self.learn_stage(stage, examples, size)

    def predict(self, records, logits):
        cdef size_t index, total = len(records)
        cdef const Record* first = <Record*>contents(records, total * sizeof(Record), False)
        cdef float* predicted = <float*>contents(logits, total * sizeof(float), True)
        cdef Pass* work = self.space.passes
        with nogil:
            for index in range(total):
                self.read(first + index, 0, work)
                predicted[index] = self.forward(&self.stages[self.stage_of(first + index)].dense, work)
