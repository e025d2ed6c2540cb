"""Turns a Variant into C rules, and judges when a game is over."""
cimport cython

from engine._bitboard cimport generator_for
from engine._moves.position cimport same_position
from engine._platform.intrinsics cimport bit, count, lowest


@cython.final
cdef class RuleSet:
    def __cinit__(self, variant, int no_progress_moves):
        cdef Rules* rules = &self.rules
        cdef Bits squares
        self.variant = variant
        self.no_progress_moves = no_progress_moves
        rules.generator = generator_for(variant)[0]
        rules.no_move_wins, rules.repetitions = variant.no_move_wins, variant.repetitions
        rules.repetition_draws = variant.repetition_draws
        rules.no_progress_plies = 2 * no_progress_moves
        squares = rules.generator.geometry.squares
        for square in variant.squares_by_bit:
            self.bit_of[square] = lowest(squares)
            self.square_of[lowest(squares)] = square
            squares &= squares - 1
        if len(variant.material_rules) > MAX_MATERIAL_RULES:
            raise ValueError(f"a variant has at most {MAX_MATERIAL_RULES} material rules")
        rules.min_material_plies = MAX_COUNT
        for rule in variant.material_rules:
            rules.material_rules[rules.material_rule_count] = MaterialRule(
                2 * rule.moves, rule.min_pieces, rule.max_pieces, rule.min_kings,
                rule.lone_king, rule.both_have_kings, rule.on_long_diagonal, rule.attacker_holds_it,
            )
            rules.material_rule_count += 1
            rules.min_material_plies = min(rules.min_material_plies, 2 * rule.moves)
            rules.max_material_pieces = max(rules.max_material_pieces, rule.max_pieces)
            rules.counts_without_kings |= rule.moves > 0 and not (rule.lone_king or rule.both_have_kings)
            if rule.on_long_diagonal:
                for index in range(variant.size):
                    rules.long_diagonal |= bit(self.bit_of[<int>variant.core_square_at(index, index)])

    def __reduce__(self):
        return RuleSet, (self.variant, self.no_progress_moves)

    @property
    def bits(self):
        """The bit of each square, square 1 first."""
        return tuple([self.bit_of[square] for square in range(1, self.rules.generator.traits.squares + 1)])


cdef inline bint faces_lone_king(Bits strong, Bits weak, Bits kings, int min_kings) noexcept nogil:
    return count(weak) == 1 and weak & kings != 0 and count(strong & kings) >= min_kings


cdef inline bint covers(const MaterialRule* rule, const Position* position) noexcept nogil:
    cdef Bits own = position.own, foe = position.foe, kings = position.kings
    if not own or not foe or not rule.min_pieces <= count(own | foe) <= rule.max_pieces:
        return False
    if rule.both_have_kings and not (own & kings and foe & kings):
        return False
    return not rule.lone_king or (
        faces_lone_king(own, foe, kings, rule.min_kings) or faces_lone_king(foe, own, kings, rule.min_kings)
    )


cdef inline int plies_left_by(const MaterialRule* rule, const State* state) noexcept nogil:
    return rule.plies - (state.counters.held if rule.on_long_diagonal else state.counters.settled)


cdef int material_verdict(const Rules* rules, const State* state) noexcept nogil:
    cdef int index
    cdef const MaterialRule* rule
    for index in range(rules.material_rule_count):
        rule = &rules.material_rules[index]
        if plies_left_by(rule, state) <= 0 and covers(rule, &state.position):
            return DRAWN_BY_MATERIAL + index
    return PLAYING


cdef int material_plies_left(const Rules* rules, const State* state) noexcept nogil:
    """MAX_COUNT if no rule covers the material."""
    cdef int index, left = MAX_COUNT
    for index in range(rules.material_rule_count):
        if covers(&rules.material_rules[index], &state.position):
            left = min(left, plies_left_by(&rules.material_rules[index], state))
    return left


cdef inline bint is_held(const Rules* rules, const MaterialRule* rule, const Position* position) noexcept nogil:
    cdef Bits lone = position.own if count(position.own) == 1 else position.foe
    cdef Bits holders = (position.own | position.foe) & rules.long_diagonal
    return holders & ~lone != 0 if rule.attacker_holds_it else holders == lone


cdef void run_lone_king_counts(const Rules* rules, const State* state, State* after) noexcept nogil:
    """They run on through any move, a crowning or a capture too, after which the same rule covers the material."""
    cdef int index
    cdef const MaterialRule* rule
    for index in range(rules.material_rule_count):
        rule = &rules.material_rules[index]
        if not (rule.lone_king and covers(rule, &state.position) and covers(rule, &after.position)):
            continue
        if not rule.on_long_diagonal:
            after.counters.settled = count_on(state.counters.settled, True)
        elif is_held(rules, rule, &state.position) and is_held(rules, rule, &after.position):
            after.counters.held = count_on(state.counters.held, True)


cdef int occurrences(const State* state) noexcept nogil:
    cdef int back, times = 1
    for back in range(4, state.counters.reversible + 1, 2):
        times += same_position(&(state - back).position, &state.position)
    return times


cdef int verdict(const Rules* rules, const State* state) noexcept nogil:
    if not can_move(rules, &state.position):
        return no_move_verdict(rules, &state.position)
    if rules.repetition_draws and occurrences(state) >= rules.repetitions:
        return DRAWN_BY_REPETITION
    return count_verdict(rules, state)
