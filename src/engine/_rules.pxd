# A variant's rules in C: its move generator and its draw rules.
from libc.stdint cimport uint16_t, uint64_t

from engine._bitboard cimport Generator
from engine._moves.position cimport Move, Position, ends_as_king, play, position_key, runs_after
from engine._platform.intrinsics cimport Bits, bit, count, fold

cdef enum:
    MAX_MATERIAL_RULES = 6
    MAX_COUNT = 65535
    # Verdicts. A draw by material rule i is DRAWN_BY_MATERIAL + i.
    PLAYING = 0
    LOST = 1
    WON = 2
    DRAWN_BY_REPETITION = 3
    DRAWN_BY_NO_PROGRESS = 4
    DRAWN_BY_MATERIAL = 5

cdef struct MaterialRule:  # see variants.MaterialRule
    int plies
    int min_pieces
    int max_pieces
    int min_kings
    bint lone_king
    bint both_have_kings
    bint on_long_diagonal
    bint attacker_holds_it

cdef struct Rules:
    Generator generator
    bint no_move_wins
    int repetitions
    bint repetition_draws
    int no_progress_plies
    int material_rule_count
    MaterialRule material_rules[MAX_MATERIAL_RULES]
    int min_material_plies  # no material rule applies sooner
    int max_material_pieces  # or to more pieces
    bint counts_without_kings  # whether a rule counts moves where there is no king
    Bits long_diagonal  # 0 unless a rule asks for it

cdef struct Counters:  # in plies, saturating
    uint16_t reversible  # since a capture or a man's advance: no earlier position can recur
    uint16_t idle  # since a capture or any move of a man
    uint16_t settled  # since a capture or a crowning, but for those that stay within one lone-king rule
    uint16_t held  # since the long diagonal has been held as its rule asks

cdef struct State:  # one position of a game
    Position position
    uint64_t key
    Counters counters

cdef class RuleSet:
    cdef Rules rules
    cdef readonly object variant
    cdef readonly int no_progress_moves
    cdef signed char bit_of[65]  # by square number
    cdef signed char square_of[64]  # by bit; 0 for padding

cdef int material_verdict(const Rules* rules, const State* state) noexcept nogil
cdef int material_plies_left(const Rules* rules, const State* state) noexcept nogil
cdef void run_lone_king_counts(const Rules* rules, const State* state, State* after) noexcept nogil
# `state` must follow its predecessors in memory, as far back as its `reversible` counter says.
cdef int occurrences(const State* state) noexcept nogil
cdef int verdict(const Rules* rules, const State* state) noexcept nogil


cdef inline void begin(State* state, const Position* position) noexcept nogil:
    state.position = position[0]
    state.key = position_key(position)
    state.counters = Counters(0, 0, 0, 0)


cdef inline uint16_t count_on(uint16_t plies, bint unbroken) noexcept nogil:
    return (plies + (plies < MAX_COUNT)) * unbroken


cdef inline void advance(const Rules* rules, const State* state, const Move* move, State* after) noexcept nogil:
    """`after` must not be `state`."""
    cdef bint quiet = move.captured == 0
    cdef bint was_king = (state.position.kings & bit(move.origin)) != 0
    cdef bint sideways = <unsigned>(move.target - move.origin + 1) <= 2
    play(&state.position, move, &after.position)
    if rules.generator.traits.limits_king_steps:
        after.position.runs = runs_after(&state.position, move)
    after.key = position_key(&after.position)
    after.counters = Counters(0, 0, 0, 0)
    if quiet:
        if state.position.kings:
            after.counters.idle = count_on(state.counters.idle, was_king)
        after.counters.reversible = count_on(state.counters.reversible, was_king | sideways)
        after.counters.settled = count_on(state.counters.settled, was_king == ends_as_king(move))
    if (count(state.position.own) == 1) | (count(state.position.foe) == 1):
        run_lone_king_counts(rules, state, after)


cdef inline int count_verdict(const Rules* rules, const State* state) noexcept nogil:
    """PLAYING, or the move-count rule that draws the game unless the side to move has no move."""
    if state.counters.idle >= rules.no_progress_plies:
        return DRAWN_BY_NO_PROGRESS
    if count(state.position.own | state.position.foe) > rules.max_material_pieces:
        return PLAYING
    if max(state.counters.settled, state.counters.held) < rules.min_material_plies:
        return PLAYING
    return material_verdict(rules, state)


cdef inline int plies_left(const Rules* rules, const State* state) noexcept nogil:
    """Until a count of the present material draws the game, if nothing restarts it."""
    cdef int left = rules.no_progress_plies - state.counters.idle
    cdef bint may_count = state.position.kings or rules.counts_without_kings
    if may_count and count(state.position.own | state.position.foe) <= rules.max_material_pieces:
        return min(left, material_plies_left(rules, state))
    return left


cdef inline uint64_t key_with_counts(const Rules* rules, const State* state) noexcept nogil:
    """Covers the position and every count that can matter."""
    cdef uint64_t counts = state.counters.idle | <uint64_t>rules.no_progress_plies << 48
    if material_plies_left(rules, state) < MAX_COUNT:
        counts |= <uint64_t>state.counters.settled << 16 | <uint64_t>state.counters.held << 32
    return fold(state.key ^ counts, 0xD6E8FEB86659FD93ULL)


cdef inline int no_move_verdict(const Rules* rules, const Position* position) noexcept nogil:
    """What it means to have no move, or no piece. Scores, results and database codes all follow from this."""
    if rules.generator.traits.crowning_wins and position.kings and not position.foe & position.kings:
        return WON  # Only a position that was set up can have the winner to move.
    return WON if rules.no_move_wins else LOST


cdef inline bint can_move(const Rules* rules, const Position* position) noexcept nogil:
    return rules.generator.count_steps(position) != 0 or rules.generator.can_capture(position)


cdef inline int verdict_without_history(const Rules* rules, const State* state) noexcept nogil:
    return count_verdict(rules, state) if can_move(rules, &state.position) else no_move_verdict(rules, &state.position)
