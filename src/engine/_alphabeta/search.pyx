"""Principal variation alpha-beta, written once for all variants."""
from libc.math cimport log
from libc.stdint cimport int16_t, uint16_t, uint64_t
from libc.stdlib cimport abs

from engine._alphabeta.oracle cimport Oracle
from engine._alphabeta.ordering cimport (
    KEY_BLOCK, Picker, next_move, note_tried, start_picking, step_index, update_histories
)
from engine._alphabeta.parameters cimport Parameters
from engine._alphabeta.score cimport (
    DECISIVE,
    INFINITE,
    MAX_PLY,
    NO_SCORE,
    PROVEN,
    PROVEN_WIN,
    WIN,
    WIN_WITH_DISTANCE,
    final_score,
    is_likely,
    seen_from_root,
)
from engine._alphabeta.selectivity cimport (
    Pruning,
    has_room,
    is_futile_sacrifice,
    is_futile_step,
    is_hopeless,
    is_reverse_futile,
    is_sacrifice,
    late_move_reduction,
    pruning_of,
)
from engine._alphabeta.table cimport EXACT, LOWER, NO_BOUND, UPPER, Entry, bucket_of, move_code, probe, save
from engine._alphabeta.thread cimport (
    CACHED_EVALUATIONS,
    MAX_HISTORY,
    Ply,
    checked_count,
    no_move_score,
    says_stop,
    schedule_poll,
    update_pv,
)
from engine._bitboard cimport Generator, is_threatened
from engine._moves.position cimport NO_MOVES
from engine._platform cimport inlining  # no-cython-lint
from engine._platform.intrinsics cimport count, load, prefetch, require
from engine._rules cimport PLAYING, State, advance, count_verdict, key_with_counts, plies_left, verdict_without_history

cdef enum:
    DEPTH_FOR_DISK = 3
    COUNT_SLACK = 2  # plies, for extensions
    SLOW_CHAIN = 8  # a dama position with a capture this long can take milliseconds to generate

cdef int logarithms[64]  # in 32nds; constant after import
for number in range(1, 64):
    logarithms[number] = <int>(32 * log(number))


cdef void poll(Thread* thread) noexcept nogil:
    schedule_poll(thread)
    if thread.node_limit and thread.nodes >= thread.node_limit:
        thread.aborted = True
    if says_stop(thread.signals):
        thread.aborted = True
    if not thread.aborted and thread.interrupted and thread.interrupted(thread):
        thread.aborted = True


cdef inline int list_captures(Thread* thread, const State* state, Move* moves) noexcept nogil:
    cdef int total = checked_count(thread, thread.rules.generator.captures_or_none(&state.position, moves))
    if total > 0 and count(moves[0].captured) >= SLOW_CHAIN:
        thread.next_poll = 0
    return total


cdef inline int evaluate(Thread* thread, const State* state, int ply) noexcept nogil:
    """It shrinks as the count of idle moves runs out, so that the side that is ahead gets on with it."""
    cdef uint64_t* cached = &thread.evaluations[state.key % CACHED_EVALUATIONS]
    cdef int level, score = <int16_t>cached[0]
    if (cached[0] ^ state.key) >> 16:
        level = thread.stack[ply].accumulator_level
        score = thread.network.evaluate(thread.network, &thread.accumulator, &state.position, level)
        cached[0] = state.key >> 16 << 16 | <uint16_t>score
    return score - score * state.counters.idle * thread.damping // 65536


cdef inline bint is_repetition(const Thread* thread, const State* state, int ply) noexcept nogil:
    """Once is enough inside the tree, since the side that chose it can choose it again."""
    cdef int back, times = 1
    for back in range(4, state.counters.reversible + 1, 2):
        if (state - back).key == state.key:
            times += 1
            if back < ply or times == thread.rules.repetitions:
                return True
    return False


cdef int ask_oracle(Thread* thread, const State* state, Move* moves, int depth) noexcept nogil:
    """A page from the disk costs as much as some hundred nodes, so against a deadline the leaves go without."""
    cdef const Oracle* oracle = &thread.oracle
    cdef bint is_hurried = depth < DEPTH_FOR_DISK and load(&thread.signals.deadline)
    cdef uint64_t loads = load(oracle.loads)
    cdef int score = oracle.probe(oracle.hurried_context if is_hurried else oracle.context, &thread.rules, state, moves)
    if load(oracle.loads) != loads:
        thread.next_poll = 0
    return score


cdef inline int enter(Thread* thread, const State* state, Move* moves, int ply, int depth) noexcept nogil:
    """Counts a node. Returns its score if the rules or a database settle it, and otherwise NO_SCORE."""
    cdef int score
    require(0 < ply <= MAX_PLY)
    thread.nodes += 1
    thread.stack[ply].pv.length = 0
    if thread.nodes >= thread.next_poll:
        poll(thread)
        if thread.aborted:
            return 0
    if is_repetition(thread, state, ply):
        return 0
    if count_verdict(&thread.rules, state) != PLAYING:
        return final_score(verdict_without_history(&thread.rules, state), ply)
    if count(state.position.own | state.position.foe) <= thread.oracle.max_pieces and ply != thread.unprobed_ply:
        score = ask_oracle(thread, state, moves, depth)
        if score != NO_SCORE:
            thread.oracle_hits += 1
            return seen_from_root(score, ply)
    if ply == MAX_PLY:
        return evaluate(thread, state, ply)
    return NO_SCORE


cdef inline void descend(Thread* thread, State* state, const Move* move, int ply) noexcept nogil:
    cdef Ply* here = &thread.stack[ply]
    advance(&thread.rules, state, move, state + 1)
    here[1].last_step = step_index(move)
    here[1].captures = (here.captures + 1) * (move.captured != 0)
    here[1].accumulator_level = here.accumulator_level + (move.captured == 0)
    prefetch(&thread.evaluations[(state + 1).key % CACHED_EVALUATIONS])


cdef int quiesce(Thread* thread, State* state, Move* moves, int ply, int alpha, int beta) noexcept nogil:
    """Plays out captures. They are compulsory, so only a position without one may stand on its evaluation."""
    cdef int index, total, best = -INFINITE, score = enter(thread, state, moves, ply, 0)
    if score != NO_SCORE:
        return score
    thread.seldepth = max(thread.seldepth, ply)
    total = list_captures(thread, state, moves)
    if total == NO_MOVES:
        return no_move_score(thread, state, ply)
    if not total:
        return evaluate(thread, state, ply)
    for index in range(total):
        descend(thread, state, &moves[index], ply)
        score = -quiesce(thread, state + 1, moves + total, ply + 1, -beta, -max(alpha, best))
        if thread.aborted:
            return 0
        if score > best:
            best = score
            if score >= beta:
                break
            if score > alpha:
                update_pv(&thread.stack[ply].pv, &moves[index], &thread.stack[ply + 1].pv)
    return best


cdef inline bint feels_counts(const Thread* thread, const Node* node, int left) noexcept nogil:
    """Whether a draw count may run out below a node. Reductions are ignored, so that a re-search has the same key."""
    return left <= max(node.depth, thread.root_depth - node.ply) + COUNT_SLACK


cdef inline bint is_table_cutoff(const Thread* thread, const Node* node, Entry entry) noexcept nogil:
    if entry.depth < node.depth or (entry.depth > node.depth and not thread.selective):
        return False
    return entry.bound & (LOWER if entry.score >= node.beta else UPPER)


cdef inline int reach_of(Entry entry, int ply) noexcept nogil:
    """The plies that must be free of draws by a count for an entry's score to hold."""
    if abs(entry.score) < PROVEN:
        return entry.depth
    return (WIN if abs(entry.score) >= WIN_WITH_DISTANCE else PROVEN_WIN) - abs(entry.score) - ply - 1


cdef inline int search_child(
    Thread* thread, State* child, Move* moves, const Node* node, int depth, int reduction, bint first
) noexcept nogil:
    """The score of the move that led from `node` to `child`. Later moves must first beat alpha cheaply."""
    cdef int score, ply = node.ply + 1, alpha = node.alpha, beta = node.beta
    cdef bint deeper, cut_node = reduction or not node.cut_node
    if not first:
        score = -search(thread, child, moves, ply, depth - reduction, -alpha - 1, -alpha, cut_node)
        if score > alpha and reduction and not thread.aborted:
            deeper = score > alpha + thread.tuned.deeper_margin and ply < thread.root_depth
            score = -search(thread, child, moves, ply, depth + deeper, -alpha - 1, -alpha, not node.cut_node)
        if score <= alpha or score >= beta or thread.aborted:
            return score
    return -search(thread, child, moves, ply, depth, -beta, -alpha, beta - alpha == 1 and not node.cut_node)


cdef inline int singular_extension(
    Thread* thread, State* state, Move* moves, const Node* node, Entry entry
) noexcept nogil:
    """The table's move gains if a shallow search finds all others clearly worse, and loses if two would cut off."""
    cdef int bound = entry.score - thread.tuned.singular_margin, score
    if node.depth < thread.tuned.singular_depth or entry.depth < node.depth - thread.tuned.singular_table_depth:
        return 0
    if node.ply >= 2 * thread.root_depth or not entry.bound & LOWER or abs(entry.score) >= DECISIVE:
        return 0
    score = search_node(
        thread, state, moves, node.ply, (node.depth - 1) // 2, bound - 1, bound, node.cut_node, entry.move
    )
    thread.stack[node.ply].pv.length = 0
    if score >= bound:
        return -(entry.score >= node.beta)
    return 1 + (score < bound - thread.tuned.double_margin and not node.pv_node and node.ply < thread.root_depth)


cdef inline Entry try_moves(
    Thread* thread, State* state, Move* moves, int total, Node* node, Entry entry
) noexcept nogil:
    """Searches the table's move, and then the rest by their history."""
    cdef int index, score, reduction = 0, sacrifice_reduction = 0, extension = 0, ply = node.ply
    cdef bint stepping = moves[0].captured == 0, is_selective = stepping & thread.selective
    cdef bint sacrifices, may_prune = False, skips_steps = False, skips_sacrifices = False
    cdef const Parameters* tuned = &thread.tuned
    cdef Pruning pruning = pruning_of(tuned, node, thread.stack[ply].captures, logarithms)
    cdef Entry result = Entry(-INFINITE, 0, node.depth, UPPER)
    cdef Move* move
    cdef Picker picker
    picker.history, picker.position, picker.geometry = &thread.history, &state.position, thread.rules.generator.geometry
    picker.last_step, picker.tried = thread.stack[ply].last_step, &thread.stack[ply].tried
    picker.keys = &thread.keys[moves - thread.arena + KEY_BLOCK * ply]
    if start_picking(&picker, moves, total, entry.move) and total > 1 and thread.selective and not node.excluded:
        extension = singular_extension(thread, state, moves + total, node, entry)
    picker.tried.count = 0
    for index in range(total):
        if thread.aborted:
            break
        if index and is_selective:  # What is futile now stays so for all later steps.
            reduction = late_move_reduction(&pruning, node.depth, index, logarithms)
            sacrifice_reduction = 0 if pruning.is_in_shot else reduction
            skips_steps = may_prune & is_futile_step(tuned, &pruning, index, node.depth - reduction)
            skips_sacrifices = may_prune & is_futile_sacrifice(tuned, &pruning, node.depth - sacrifice_reduction)
            if skips_steps & skips_sacrifices:
                break
        move = next_move(&picker, index)
        if node.excluded and move_code(move) == node.excluded:
            continue
        if skips_steps | skips_sacrifices | (reduction != sacrifice_reduction):
            sacrifices = is_sacrifice(&thread.rules.generator, &state.position, move)
            if skips_sacrifices if sacrifices else skips_steps:
                continue
            reduction = sacrifice_reduction if sacrifices else reduction
        descend(thread, state, move, ply)
        score = search_child(thread, state + 1, moves + total, node, node.depth - 1 + extension, reduction, index == 0)
        extension = 0
        result.score = max(result.score, score)
        may_prune = node.static_eval != NO_SCORE and result.score > -DECISIVE
        if score > node.alpha and not thread.aborted:
            node.alpha = score
            result.move = move_code(move)
            result.bound = LOWER if score >= node.beta else EXACT
            if node.pv_node:
                update_pv(&thread.stack[ply].pv, move, &thread.stack[ply + 1].pv)
            if score >= node.beta:
                if stepping:
                    update_histories(&picker, move, tuned, node.depth)
                break
        note_tried(&picker, move)
    return result


cdef inline int search(
    Thread* thread, State* state, Move* moves, int ply, int depth, int alpha, int beta, bint cut_node
) noexcept nogil:
    if depth <= 0:
        return quiesce(thread, state, moves, ply, alpha, beta)
    prefetch(bucket_of(&thread.table, state.key, depth))  # Evaluating and generating hide the wait for it.
    return search_node(thread, state, moves, ply, depth, alpha, beta, cut_node, 0)


cdef int seek_proof(Thread* thread, State* state, Move* moves, const Node* node, int likely) noexcept nogil:
    """Searches on from a likely win or loss that does not cut off. Only a proof or a draw replaces its score."""
    cdef int score, outer = thread.unprobed_ply
    thread.unprobed_ply = node.ply
    score = search_node(thread, state, moves, node.ply, node.depth, node.alpha, node.beta, node.cut_node, 0)
    thread.unprobed_ply = outer
    return likely if is_likely(score) else score


cdef int search_node(
    Thread* thread, State* state, Move* moves, int ply, int depth, int alpha, int beta, bint cut_node, int excluded
) noexcept nogil:
    """There is no null move, because zugzwang is everywhere in draughts."""
    cdef Node node = Node(ply, depth, alpha, beta, NO_SCORE, excluded, beta - alpha > 1, cut_node)
    cdef const Generator* generator = &thread.rules.generator
    cdef int total, score, left
    cdef uint64_t key
    cdef Entry entry
    score = enter(thread, state, moves, ply, depth)
    if score != NO_SCORE:
        if is_likely(score) and (score < beta if score > 0 else score > alpha):
            return seek_proof(thread, state, moves, &node, score)
        return score
    if alpha >= WIN - ply - 1:  # A faster win is already known.
        return WIN - ply - 1

    total = list_captures(thread, state, moves)
    if total == 1:  # A forced capture costs no depth, and is not worth a place in the table.
        descend(thread, state, moves, ply)
        score = -search(
            thread, state + 1, moves + 1, ply + 1, depth - (not thread.selective), -beta, -alpha,
            not node.pv_node and not cut_node,
        )
        if node.pv_node:
            update_pv(&thread.stack[ply].pv, moves, &thread.stack[ply + 1].pv)
        return score
    if total == NO_MOVES:
        return no_move_score(thread, state, ply)
    if not total:
        if thread.selective and not node.pv_node and abs(beta) < DECISIVE:
            node.static_eval = evaluate(thread, state, ply)
            if not excluded and is_hopeless(&thread.tuned, &node):
                return node.static_eval
        total = generator.flagged_steps(&state.position, moves)
        if node.static_eval != NO_SCORE and not excluded and is_reverse_futile(&thread.tuned, &node):
            if not is_threatened(generator, &state.position):
                if has_room(&thread.tuned, generator, &state.position, moves, total, depth):
                    return (node.static_eval + beta) // 2

    # Near a draw by a count the score depends on the counts, so they join the key. Elsewhere they would only split it.
    left = plies_left(&thread.rules, state)
    key = key_with_counts(&thread.rules, state) if feels_counts(thread, &node, left) else state.key
    entry = probe(&thread.table, key, depth)
    entry.score = seen_from_root(entry.score, ply)
    if not node.pv_node and not excluded and is_table_cutoff(thread, &node, entry):
        if key != state.key or reach_of(entry, ply) < left:
            return entry.score
    if key != state.key and not entry.move:
        entry = Entry(0, probe(&thread.table, state.key, depth).move, 0, NO_BOUND)
    if thread.selective and depth >= thread.tuned.iir_depth and not entry.move and (cut_node or node.pv_node):
        node.depth -= 1  # internal iterative reduction

    entry = try_moves(thread, state, moves, total, &node, entry)
    if thread.aborted:
        return 0
    score = entry.score
    if not excluded:
        entry.score = seen_from_root(score, -ply)
        save(&thread.table, key, entry)
    return score


cdef int search_root_move(Thread* thread, const Node* root, const Move* move, int reduction, bint first) noexcept nogil:
    cdef State* state = &thread.states[MAX_HISTORY]
    descend(thread, state, move, 0)
    return search_child(thread, state + 1, thread.arena, root, root.depth - 1, reduction, first)
