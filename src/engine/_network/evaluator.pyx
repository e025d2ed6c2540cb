"""Turns stored weights into a network that the search can run."""
cimport cython
from libc.math cimport lround, sinh
from libc.stdint cimport INT16_MAX, int8_t, int16_t
from libc.string cimport memcpy

from engine._alphabeta.score cimport MAX_EVALUATION
from engine._board cimport BoardCore
from engine._network.layout cimport (
    ACTIVATION_ONE,
    ACTIVATION_SHIFT,
    HIDDEN,
    KINDS,
    LOGIT_SHIFT,
    LOGIT_STEPS,
    MAX_STAGES,
    PATTERN_SQUARES,
    PATTERN_STRIDE,
    PATTERNS,
    PRODUCT_ONE,
    PRODUCTS,
    STAGE_KEYS,
    TAIL,
    TAIL_SHIFT,
    TAIL_WEIGHT_ONE,
    WIDTH,
    Evaluate,
    Stage,
    clear_accumulator,
)
from engine._platform.buffer cimport contents
from engine._platform.intrinsics cimport highest, prefer_huge_pages, release, reserve
from engine._rules cimport RuleSet

from engine._network.architecture import architecture_of
from engine._network.layout import pattern_bits
from engine._platform.processor import widest

cdef size_t HUGE_PAGE = 2 << 20
cdef size_t NETWORK_PAGES = (sizeof(Network) + HUGE_PAGE - 1) // HUGE_PAGE * HUGE_PAGE
cdef size_t MEMORY = sizeof(Accumulator) + HUGE_PAGE + NETWORK_PAGES  # enough wherever a huge page happens to start
cdef int MAX_WEIGHT = 4096  # keeps every sum within 32 bits, whatever the file holds


cdef const int16_t* shorts(dict layers, str name, size_t total) except NULL:
    return <const int16_t*>contents(layers[name], total * sizeof(int16_t), False)


cdef int arrange_pieces(Stage* stage, dict layers, int last_bit) except -1:
    cdef const int16_t* pieces = shorts(layers, "pieces", KINDS * 64 * WIDTH)
    cdef const int16_t* bias = shorts(layers, "piece_bias", WIDTH)
    cdef int kind, at
    for kind in range(KINDS):
        for at in range(last_bit + 1):
            memcpy(&stage.rows[at][kind][0], pieces + (64 * kind + at) * WIDTH, 2 * WIDTH)
            memcpy(&stage.rows[at][kind][<int>WIDTH], pieces + (64 * (kind ^ 1) + last_bit - at) * WIDTH, 2 * WIDTH)
    memcpy(&stage.empty_board[0], bias, 2 * WIDTH)
    memcpy(&stage.empty_board[<int>WIDTH], bias, 2 * WIDTH)
    return 0


cdef int arrange_patterns(Stage* stage, list patterns, int last_bit) except -1:
    """A pattern's index is a sum over its men, so the accumulator keeps it along with the other sums."""
    cdef int pattern, place, at, kind, digit
    for pattern in range(PATTERNS):
        digit = PATTERN_STRIDE
        for place in range(PATTERN_SQUARES):
            at = patterns[pattern][place]
            for kind in range(2):
                stage.rows[at][kind][2 * WIDTH + pattern] = (1 + kind) * digit
                stage.rows[last_bit - at][kind ^ 1][2 * WIDTH + PATTERNS + pattern] = (1 + kind) * digit
            digit *= 3
    return 0


cdef inline int bounded(int weight) noexcept:
    return max(-MAX_WEIGHT, min(weight, MAX_WEIGHT)) & 0xFFFF


cdef bint has_small_weights(const Stage* stage) noexcept:
    """Tests the sums that ch_dot16 makes: of two neighbouring bytes in each of four groups."""
    cdef int first, unit, pair, index, weight, most, least
    for first in range(0, PRODUCTS // 4, 4):
        for unit in range(HIDDEN):
            for pair in range(0, 4, 2):
                most = least = 0
                for index in range(8):
                    weight = stage.hidden[first + index // 2][unit][pair + index % 2]
                    most, least = most + max(weight, 0), least + min(weight, 0)
                if max(most, -least) * PRODUCT_ONE > INT16_MAX:
                    return False
    return True


cdef int arrange_layers(Stage* stage, dict layers) except -1:
    """Each bias also holds the half that rounds the shift after it."""
    cdef const int8_t* hidden = <const int8_t*>contents(layers["hidden"], PRODUCTS * HIDDEN, False)
    cdef const int16_t* hidden_bias = shorts(layers, "hidden_bias", HIDDEN)
    cdef const int16_t* tail = shorts(layers, "tail", HIDDEN * TAIL)
    cdef const int16_t* tail_bias = shorts(layers, "tail_bias", TAIL)
    cdef const int16_t* output = shorts(layers, "output", TAIL)
    cdef const int16_t* bypass = shorts(layers, "bypass", HIDDEN)
    cdef int product, byte, unit, index, half = WIDTH // 2, quarter = WIDTH // 4
    for product in range(PRODUCTS):
        byte = product // half * half + product % quarter * 2 + product % half // quarter  # see multiply_pairs
        for unit in range(HIDDEN):
            stage.hidden[byte // 4][unit][byte % 4] = hidden[product * HIDDEN + unit]
    stage.has_small_weights = has_small_weights(stage)
    for unit in range(HIDDEN):
        stage.hidden_bias[unit] = (2 * hidden_bias[unit] + 1) * (1 << (ACTIVATION_SHIFT - 1))
        stage.bypass[unit] = bounded(bypass[unit])
        for index in range(TAIL):
            stage.tail[unit // 2][index][unit % 2] = <int16_t>bounded(tail[unit * TAIL + index])
    for index in range(TAIL):
        stage.tail_bias[index] = (2 * tail_bias[index] + 1) * (1 << (TAIL_SHIFT - 1))
        stage.output[index] = bounded(output[index])
    stage.output_bias = shorts(layers, "output_bias", 1)[0] * <int>TAIL_WEIGHT_ONE + (1 << (LOGIT_SHIFT - 1))
    return 0


cdef void arrange_scores(Network* network, double man_logit) noexcept:
    cdef int step
    cdef double logit
    network.amplitude = 100 / sinh(man_logit / 2)
    for step in range(-LOGIT_STEPS, LOGIT_STEPS + 1):
        logit = step * <double>(1 << LOGIT_SHIFT) / (ACTIVATION_ONE * TAIL_WEIGHT_ONE)
        network.scores[step + LOGIT_STEPS] = lround(
            max(<double>-MAX_EVALUATION, min(network.amplitude * sinh(logit / 2), <double>MAX_EVALUATION))
        )


@cython.final
cdef class Evaluator:
    """One variant's evaluation. `man_logit` is the log-odds that score 100."""

    def __cinit__(self, RuleSet rule_set not None, bytes payload not None, double man_logit):
        cdef int last_bit = highest(rule_set.rules.generator.geometry.squares)
        cdef Network* network
        architecture = architecture_of(payload)
        if not 0.1 <= man_logit <= 10 or architecture.stages > MAX_STAGES:
            raise ValueError("these are not the weights of this network")
        self.accumulator = <Accumulator*>reserve(MEMORY)
        if not self.accumulator:
            raise MemoryError("no memory for the evaluation")
        network = self.network = <Network*>((<size_t>(self.accumulator + 1) + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1))
        prefer_huge_pages(network, NETWORK_PAGES)
        stages, patterns = architecture.split(payload)
        stage_table, regions = architecture.stage_table(rule_set.variant.men), pattern_bits(rule_set)
        for layers in stages:
            arrange_pieces(&network.stages[network.stage_count], layers, last_bit)
            arrange_patterns(&network.stages[network.stage_count], regions, last_bit)
            arrange_layers(&network.stages[network.stage_count], layers)
            network.stage_count += 1
        memcpy(network.patterns, contents(patterns, sizeof(network.patterns), False), sizeof(network.patterns))
        memcpy(network.stage_table, contents(stage_table, STAGE_KEYS, False), STAGE_KEYS)
        arrange_scores(self.network, man_logit)
        self.network.evaluate = <Evaluate><size_t>widest("engine._network.forward").evaluate_address()
        clear_accumulator(self.network, self.accumulator)

    def __dealloc__(self):
        release(self.accumulator, MEMORY)

    def evaluate(self, BoardCore board not None):
        return self.network.evaluate(self.network, self.accumulator, &board.state().position, 0)
