"""Turns stored weights into a network that the search can run."""
cimport cython
from libc.math cimport lround, sinh
from libc.string cimport memcpy

from engine._board cimport BoardCore
from engine._platform.intrinsics cimport highest, prefer_huge_pages, release, reserve
from engine._network.layout cimport (
    ACTIVATION_ONE,
    ACTIVATION_SHIFT,
    HIDDEN,
    KINDS,
    LOGIT_SHIFT,
    LOGIT_STEPS,
    PATTERN_SQUARES,
    PATTERNS,
    PRODUCTS,
    TAIL,
    TAIL_SHIFT,
    TAIL_WEIGHT_ONE,
    WIDTH,
    Evaluate,
    Weights,
    clear_accumulator,
)
from engine._rules cimport RuleSet
from engine._alphabeta.score cimport MAX_EVALUATION

from engine._platform.processor import widest

WEIGHTS_SIZE = sizeof(Weights)
cdef size_t NETWORK_MEMORY = 4 << 20  # holds a Network wherever a huge page happens to start
cdef size_t HUGE_PAGE = 2 << 20
cdef int MAX_WEIGHT = 4096  # keeps every sum within 32 bits, whatever the file holds


def pattern_bits(RuleSet rule_set not None):
    """The bits of each pattern's squares in White's view. Stored weights depend on this layout."""
    variant = rule_set.variant
    if variant.orthogonal:  # Two files by four ranks, then four by two.
        windows = [(file, rank, 2, 4) for file in (0, 2, 4, 6) for rank in (1, 3)]
        windows += [(file, rank, 4, 2) for file in (1, 3) for rank in (1, 2, 4, 5)]
    else:
        corners = [round(index * (variant.size - 4) / 3) for index in range(4)]
        windows = [(file, rank, 4, 4) for file in corners for rank in corners]
    patterns = []
    for left, bottom, width, height in windows:
        squares = [variant.square_at(left + file, bottom + rank) for rank in range(height) for file in range(width)]
        patterns.append([rule_set.bit_of[<int>square] for square in squares if square])
    return patterns


cdef void arrange_pieces(Network* network, const Weights* weights, int last_bit) noexcept:
    cdef int kind, at
    for kind in range(KINDS):
        for at in range(last_bit + 1):
            memcpy(&network.rows[kind][at][0], weights.pieces[kind][at], 2 * WIDTH)
            memcpy(&network.rows[kind][at][<int>WIDTH], weights.pieces[kind ^ 1][last_bit - at], 2 * WIDTH)
    memcpy(&network.empty_board[0], weights.piece_bias, 2 * WIDTH)
    memcpy(&network.empty_board[<int>WIDTH], weights.piece_bias, 2 * WIDTH)


cdef int arrange_patterns(Network* network, const Weights* weights, list patterns, int last_bit) except -1:
    """A pattern's index is a sum over its men, so the accumulator keeps it along with the other sums."""
    cdef int pattern, place, at, kind, digit
    for pattern in range(PATTERNS):
        digit = 1
        for place in range(PATTERN_SQUARES):
            at = patterns[pattern][place]
            for kind in range(2):
                network.rows[kind][at][2 * WIDTH + pattern] = (1 + kind) * digit
                network.rows[kind ^ 1][last_bit - at][2 * WIDTH + PATTERNS + pattern] = (1 + kind) * digit
            digit *= 3
    memcpy(network.patterns, weights.patterns, sizeof(network.patterns))
    return 0


cdef inline int bounded(int weight) noexcept:
    return max(-MAX_WEIGHT, min(weight, MAX_WEIGHT)) & 0xFFFF


cdef void arrange_layers(Network* network, const Weights* weights) noexcept:
    """Each bias also holds the half that rounds the shift after it."""
    cdef int product, byte, unit, index, half = WIDTH // 2, quarter = WIDTH // 4
    for product in range(PRODUCTS):
        byte = product // half * half + product % quarter * 2 + product % half // quarter  # see multiply_pairs
        for unit in range(HIDDEN):
            network.hidden[byte // 4][unit][byte % 4] = weights.hidden[product][unit]
    for unit in range(HIDDEN):
        network.hidden_bias[unit] = (2 * weights.hidden_bias[unit] + 1) * (1 << (ACTIVATION_SHIFT - 1))
        network.bypass[unit] = bounded(weights.bypass[unit])
        for index in range(TAIL):
            network.tail[unit][index] = bounded(weights.tail[unit][index])
    for index in range(TAIL):
        network.tail_bias[index] = (2 * weights.tail_bias[index] + 1) * (1 << (TAIL_SHIFT - 1))
        network.output[index] = bounded(weights.output[index])
    network.output_bias = weights.output_bias * <int>TAIL_WEIGHT_ONE + (1 << (LOGIT_SHIFT - 1))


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
        cdef const Weights* weights
        if <size_t>len(payload) != sizeof(Weights) or not 0.1 <= man_logit <= 10:
            raise ValueError("these are not the weights of this network")
        weights = <const Weights*><const char*>payload
        self.accumulator = <Accumulator*>reserve(NETWORK_MEMORY + HUGE_PAGE)
        if not self.accumulator:
            raise MemoryError("no memory for the evaluation")
        self.network = <Network*>((<size_t>self.accumulator + sizeof(Accumulator) + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1))
        prefer_huge_pages(self.network, HUGE_PAGE)
        arrange_pieces(self.network, weights, last_bit)
        arrange_patterns(self.network, weights, pattern_bits(rule_set), last_bit)
        arrange_layers(self.network, weights)
        arrange_scores(self.network, man_logit)
        self.network.evaluate = <Evaluate><size_t>widest("engine._network.forward").evaluate_address()
        clear_accumulator(self.network, self.accumulator)

    def __dealloc__(self):
        release(self.accumulator, NETWORK_MEMORY + HUGE_PAGE)

    def evaluate(self, BoardCore board not None):
        return self.network.evaluate(self.network, self.accumulator, &board.state().position)
