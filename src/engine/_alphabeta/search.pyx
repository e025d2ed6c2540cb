"""Principal variation alpha-beta, written once for all variants."""
from libc.math cimport log
from libc.stdint cimport int16_t, uint16_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from engine._alphabeta.ordering cimport (
    TRIED,
    UNTRIED,
    Context,
    bring_forward,
    pick_next,
    rank_moves,
    reward,
    step_index,
)
from engine._alphabeta.score cimport INFINITE, KNOWN_WIN, NO_SCORE, WIN, WIN_WITH_DISTANCE, final_score, seen_from_root
from engine._alphabeta.selectivity cimport (
    Node,
    is_far_above,
    is_futile_sacrifice,
    is_futile_step,
    reduction_for,
    root_reduction,
)
from engine._alphabeta.table cimport EXACT, LOWER, NO_BOUND, UPPER, Entry, bucket_of, move_code, probe, save
from engine._bitboard cimport is_threatened, legal_moves
from engine._platform cimport inlining  # no-cython-lint
from engine._platform.intrinsics cimport count, load, now, prefetch, require
from engine._position cimport NO_MOVES, SACRIFICE, TOO_MANY_MOVES, UNSURE, Position, play, same_move
from engine._rules cimport (
    PLAYING,
    advance,
    count_verdict,
    key_with_counts,
    no_move_verdict,
    plies_left,
    verdict_without_history,
)

cdef enum:
    FIRST_POLL_NODES = 64
    POLL_NODES = 1024
    COUNT_SLACK = 2  # plies, for extensions
    SLOW_CHAIN = 8  # a dama position with a capture this long can take milliseconds to generate

cdef int logarithms[64]  # in 32nds; constant after import
for number in range(1, 64):
    logarithms[number] = <int>(32 * log(number))


cdef void forget(Thread* thread) noexcept nogil:
    memset(&thread.history, 0, sizeof(thread.history))


cdef void prepare(Thread* thread, const State* root) noexcept nogil:
    cdef State* state = &thread.states[MAX_HISTORY]
    cdef int index, earlier = min(root.counters.reversible, <int>MAX_HISTORY)
    memcpy(state - earlier, root - earlier, (earlier + 1) * sizeof(State))
    state.counters.reversible = earlier
    if count_verdict(&thread.rules, state) != PLAYING:
        # The game is being played on past a draw, so every move would otherwise score alike.
        state.counters.idle = state.counters.settled = state.counters.held = 0
    thread.nodes = thread.oracle_hits = thread.seldepth = 0
    schedule_poll(thread)
    thread.aborted = thread.overflowed = False
    thread.root_count = checked_count(thread, legal_moves(&thread.rules.generator, &state.position, thread.root_moves))
    for index in range(min(max(thread.root_count, 1), <int>MAX_LINES)):
        thread.lines[index].score = thread.lines[index].depth = thread.lines[index].length = 0
    if not thread.root_count:
        thread.lines[0].score = no_move_score(thread, state, 0)


cdef inline int no_move_score(const Thread* thread, const State* state, int ply) noexcept nogil:
    return final_score(no_move_verdict(&thread.rules, &state.position), ply)


cdef inline void schedule_poll(Thread* thread) noexcept nogil:
    """The first nodes are the slowest, since they touch memory for the first time."""
    thread.next_poll = thread.nodes + min(FIRST_POLL_NODES + thread.nodes // 4, <uint64_t>POLL_NODES)
    if thread.node_limit:
        thread.next_poll = min(thread.next_poll, thread.node_limit)


cdef void poll(Thread* thread) noexcept nogil:
    cdef uint64_t deadline = load(&thread.signals.deadline)
    schedule_poll(thread)
    if thread.node_limit and thread.nodes >= thread.node_limit:
        thread.aborted = True
    if load(&thread.signals.stop) or (deadline and now() * 1e6 >= deadline):
        thread.aborted = True
    if not thread.aborted and thread.interrupted and thread.interrupted(thread):
        thread.aborted = True


cdef inline int checked_count(Thread* thread, int total) noexcept nogil:
    if total == TOO_MANY_MOVES:
        thread.aborted = thread.overflowed = True
        return 0
    return total


cdef inline int list_captures(Thread* thread, const State* state, Move* moves) noexcept nogil:
    cdef int total = checked_count(thread, thread.rules.generator.captures_or_none(&state.position, moves))
    if total > 0 and count(moves[0].captured) >= SLOW_CHAIN:
        thread.next_poll = 0
    return total


cdef inline int evaluate(Thread* thread, const State* state, int ply) noexcept nogil:
    cdef uint64_t* cached = &thread.evaluations[state.key % CACHED_EVALUATIONS]
    cdef int score
    if (cached[0] ^ state.key) >> 16 == 0:
        return <int16_t>cached[0]
    score = thread.network.evaluate(thread.network, &thread.accumulator, &state.position, thread.levels[ply])
    cached[0] = state.key >> 16 << 16 | <uint16_t>score
    return score


cdef inline bint is_repetition(const Thread* thread, const State* state, int ply) noexcept nogil:
    """Once is enough inside the tree, since the side that chose it can choose it again."""
    cdef int back, times = 1
    for back in range(4, state.counters.reversible + 1, 2):
        if (state - back).key == state.key:
            times += 1
            if back < ply or times == thread.rules.repetitions:
                return True
    return False


cdef inline int enter(Thread* thread, const State* state, Move* moves, int ply) noexcept nogil:
    """Counts a node. Returns its score if the rules or a database settle it, and otherwise NO_SCORE."""
    cdef int score
    require(0 < ply <= MAX_PLY)
    thread.nodes += 1
    thread.variations[ply].length = 0
    if thread.nodes >= thread.next_poll:
        poll(thread)
        if thread.aborted:
            return 0
    if is_repetition(thread, state, ply):
        return 0
    if count_verdict(&thread.rules, state) != PLAYING:
        return final_score(verdict_without_history(&thread.rules, state), ply)
    if count(state.position.own | state.position.foe) <= thread.oracle.max_pieces:
        score = thread.oracle.probe(thread.oracle.context, &thread.rules, state, moves)
        if score != NO_SCORE:
            thread.oracle_hits += 1
            return seen_from_root(score, ply)
    if ply == MAX_PLY:
        return evaluate(thread, state, ply)
    return NO_SCORE


cdef inline void extend_line(Line* line, const Move* move, const Line* rest) noexcept nogil:
    require(rest.length < MAX_PLY)
    line.moves[0] = move[0]
    memcpy(&line.moves[1], rest.moves, rest.length * sizeof(Move))
    line.length = rest.length + 1


cdef inline void descend(Thread* thread, State* state, const Move* move, int ply) noexcept nogil:
    advance(&thread.rules, state, move, state + 1)
    thread.steps[ply + 2] = step_index(move)
    thread.levels[ply + 1] = thread.levels[ply] + (move.captured == 0)
    prefetch(&thread.evaluations[(state + 1).key % CACHED_EVALUATIONS])


cdef int quiesce(Thread* thread, State* state, Move* moves, int ply, int alpha, int beta) noexcept nogil:
    """Plays out captures. They are compulsory, so only a position without one may stand on its evaluation."""
    cdef int index, total, best = -INFINITE, score = enter(thread, state, moves, ply)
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
                extend_line(&thread.variations[ply], &moves[index], &thread.variations[ply + 1])
    return best


cdef inline bint feels_counts(const Thread* thread, const Node* node, int left) noexcept nogil:
    """Whether a draw count may run out below a node. Reductions are ignored, so that a re-search has the same key."""
    return left <= max(node.depth, thread.root_depth - node.ply) + COUNT_SLACK


cdef inline bint settles(const Thread* thread, const Node* node, Entry entry) noexcept nogil:
    if entry.depth < node.depth or (entry.depth > node.depth and not thread.selective):
        return False
    return entry.bound & (LOWER if entry.score >= node.beta else UPPER)


cdef inline int reach_of(Entry entry, int ply) noexcept nogil:
    """The plies that must be free of draws by a count for an entry's score to hold."""
    return WIN - abs(entry.score) - ply - 1 if abs(entry.score) >= WIN_WITH_DISTANCE else entry.depth


cdef inline int search_child(
    Thread* thread, State* child, Move* moves, const Node* node, int depth, int reduction, bint first
) noexcept nogil:
    """The score of the move that led from `node` to `child`. Later moves must first beat alpha cheaply."""
    cdef int score, ply = node.ply + 1, alpha = node.alpha, beta = node.beta
    cdef bint deeper
    if not first:
        score = -search(thread, child, moves, ply, depth - reduction, -alpha - 1, -alpha, reduction or not node.cutting)
        if score > alpha and reduction and not thread.aborted:
            deeper = score > alpha + thread.tuned.deeper_margin and ply < thread.root_depth
            score = -search(thread, child, moves, ply, depth + deeper, -alpha - 1, -alpha, not node.cutting)
        if score <= alpha or score >= beta or thread.aborted:
            return score
    return -search(thread, child, moves, ply, depth, -beta, -alpha, beta - alpha == 1 and not node.cutting)


cdef inline bint is_sacrifice(const Thread* thread, const State* state, const Move* move) noexcept nogil:
    cdef Position after
    if not move.number & UNSURE:
        return move.number & SACRIFICE
    play(&state.position, move, &after)
    return thread.rules.generator.can_capture(&after)


cdef inline bint is_futile(
    const Thread* thread, const Node* node, const State* state, const Move* move, int index, int depth
) noexcept nogil:
    cdef bint as_step = is_futile_step(&thread.tuned, node, index, depth)
    cdef bint as_sacrifice = is_futile_sacrifice(&thread.tuned, node, depth)
    if as_step == as_sacrifice:
        return as_step
    return as_sacrifice if is_sacrifice(thread, state, move) else as_step


cdef inline bint is_singular(Thread* thread, State* state, Move* moves, const Node* node, Entry entry) noexcept nogil:
    """Whether a shallow search finds every other move clearly worse than the table's."""
    cdef int bound = entry.score - thread.tuned.singular_margin, score
    if node.depth < thread.tuned.singular_depth or entry.depth < node.depth - thread.tuned.singular_table_depth:
        return False
    if node.ply >= 2 * thread.root_depth or not entry.bound & LOWER or abs(entry.score) >= KNOWN_WIN:
        return False
    score = search_node(
        thread, state, moves, node.ply, (node.depth - 1) // 2, bound - 1, bound, node.cutting, entry.move
    )
    thread.variations[node.ply].length = 0
    return score < bound


cdef inline Entry try_moves(
    Thread* thread, State* state, Move* moves, int total, Node* node, Entry entry
) noexcept nogil:
    """Searches the table's move, and then the rest by their history."""
    cdef int index, score, reduction = 0, extension = 0, ply = node.ply, side = state.position.side
    cdef bint stepping = moves[0].captured == 0, may_prune = False
    cdef const Parameters* tuned = &thread.tuned
    cdef int placed = bring_forward(moves, total, entry.move)
    cdef Entry result = Entry(-INFINITE, 0, node.depth, UPPER)
    cdef Context context = Context(
        &thread.history.alone[side][0],
        &thread.history.after[side][0][thread.steps[ply + 1]][0],
        &thread.history.after[side][1][thread.steps[ply]][0],
    )
    if placed and total > 1 and thread.selective and not node.excluded:
        extension = is_singular(thread, state, moves + total, node, entry)
    for index in range(total):
        if thread.aborted:
            break
        if may_prune and is_futile_sacrifice(tuned, node, node.depth):
            if is_futile_step(tuned, node, index, node.depth):
                break
        if index == placed:
            rank_moves(&context, moves, index, total)
        if index >= placed:
            pick_next(moves, index, total)
        moves[index].weight = UNTRIED
        if node.excluded and move_code(&moves[index]) == node.excluded:
            continue
        if thread.selective and stepping:
            reduction = reduction_for(tuned, node, index, logarithms)
            if may_prune and is_futile(thread, node, state, &moves[index], index, node.depth - reduction):
                continue
        descend(thread, state, &moves[index], ply)
        moves[index].weight = TRIED
        score = search_child(
            thread, state + 1, moves + total, node, node.depth - 1 + (extension if index == 0 else 0), reduction,
            index == 0,
        )
        result.score = max(result.score, score)
        may_prune = node.static_eval != NO_SCORE and result.score > -KNOWN_WIN
        if score > node.alpha and not thread.aborted:
            node.alpha = score
            result.move = move_code(&moves[index])
            result.bound = LOWER if score >= node.beta else EXACT
            if node.principal:
                extend_line(&thread.variations[ply], &moves[index], &thread.variations[ply + 1])
            if score >= node.beta:
                if stepping:
                    reward(&context, moves, index, min(tuned.history_per_ply * node.depth, tuned.history_most))
                break
    return result


cdef inline int search(
    Thread* thread, State* state, Move* moves, int ply, int depth, int alpha, int beta, bint cutting
) noexcept nogil:
    if depth <= 0:
        return quiesce(thread, state, moves, ply, alpha, beta)
    prefetch(bucket_of(&thread.table, state.key))  # Evaluating and generating hide the wait for it.
    return search_node(thread, state, moves, ply, depth, alpha, beta, cutting, 0)


cdef int search_node(
    Thread* thread, State* state, Move* moves, int ply, int depth, int alpha, int beta, bint cutting, int excluded
) noexcept nogil:
    """There is no null move, because zugzwang is everywhere in draughts."""
    cdef Node node = Node(ply, depth, alpha, beta, NO_SCORE, excluded, beta - alpha > 1, cutting)
    cdef int total, score, left
    cdef uint64_t key
    cdef Entry entry
    score = enter(thread, state, moves, ply)
    if score != NO_SCORE:
        return score
    if alpha >= WIN - ply - 1:  # A faster win is already known.
        return WIN - ply - 1

    total = list_captures(thread, state, moves)
    if total == 1:  # A forced capture costs no depth, and is not worth a place in the table.
        descend(thread, state, moves, ply)
        score = -search(
            thread, state + 1, moves + 1, ply + 1, depth - (not thread.selective), -beta, -alpha,
            not node.principal and not cutting,
        )
        if node.principal:
            extend_line(&thread.variations[ply], moves, &thread.variations[ply + 1])
        return score
    if total == NO_MOVES:
        return no_move_score(thread, state, ply)
    if not total:
        if thread.selective and not node.principal and abs(beta) < KNOWN_WIN:
            node.static_eval = evaluate(thread, state, ply)
            if not excluded and is_far_above(&thread.tuned, &node):
                if not is_threatened(&thread.rules.generator, &state.position):
                    return (node.static_eval + beta) // 2
        total = thread.rules.generator.marked_steps(&state.position, moves)

    # Near a draw by a count the score depends on the counts, so they join the key. Elsewhere they would only split it.
    left = plies_left(&thread.rules, state)
    key = key_with_counts(&thread.rules, state) if feels_counts(thread, &node, left) else state.key
    entry = probe(&thread.table, key)
    entry.score = seen_from_root(entry.score, ply)
    if not node.principal and not excluded and settles(thread, &node, entry):
        if key != state.key or reach_of(entry, ply) < left:
            return entry.score
    if key != state.key and not entry.move:
        entry = Entry(0, probe(&thread.table, state.key).move, 0, NO_BOUND)
    if thread.selective and depth >= thread.tuned.unguided_depth and not entry.move and (cutting or node.principal):
        node.depth -= 1

    entry = try_moves(thread, state, moves, total, &node, entry)
    if thread.aborted:
        return 0
    score = entry.score
    if not excluded:
        entry.score = seen_from_root(score, -ply)
        save(&thread.table, key, entry)
    return score


cdef void promote(Move* moves, int index, int place) noexcept nogil:
    """Lifts a move to an earlier place and keeps the order of the rest."""
    while index > place:
        moves[index], moves[index - 1] = moves[index - 1], moves[index]
        index -= 1


cdef int search_root(Thread* thread, int depth, int first, int alpha, int beta) noexcept nogil:
    """Finds the best of root_moves[first:], and keeps lines[first] up to date on the way."""
    cdef State* root = &thread.states[MAX_HISTORY]
    cdef Line* line = &thread.lines[first]
    cdef Node node = Node(0, depth, alpha, beta, NO_SCORE, 0, True, False)
    cdef int index, score, reduction, best = -INFINITE
    for index in range(first, thread.root_count):
        descend(thread, root, &thread.root_moves[index], 0)
        reduction = root_reduction(&thread.tuned, index - first, depth) if thread.selective else 0
        score = search_child(thread, root + 1, thread.arena, &node, depth - 1, reduction, index == first)
        if thread.aborted:
            if index > first and best <= -KNOWN_WIN < thread.finished.score:  # Unlike the others, it may hold.
                line.moves[0], line.length = thread.root_moves[index], 1
                promote(thread.root_moves, index, first)
            return 0
        best = max(best, score)
        if score > node.alpha:
            node.alpha = line.score = score
            line.depth = depth
            # A cutoff comes with no line, so the move keeps the one that it had.
            if score < beta or not line.length or not same_move(line.moves, &thread.root_moves[index]):
                extend_line(line, &thread.root_moves[index], &thread.variations[1])
            promote(thread.root_moves, index, first)
            if score >= beta:
                break
    return best


cdef void aspire(Thread* thread, int depth, int first) noexcept nogil:
    """Searches in a window around the last score, and widens it until the score falls inside."""
    cdef int alpha = -INFINITE, beta = INFINITE, score = thread.lines[first].score
    cdef int window = thread.tuned.aspiration_window
    if depth >= thread.tuned.aspiration_depth and thread.lines[first].depth and abs(score) < KNOWN_WIN:
        alpha, beta = score - window, score + window
    while True:
        score = search_root(thread, depth, first, alpha, beta)
        if thread.aborted or alpha < score < beta:
            return
        window *= 2
        if score <= alpha:
            alpha = max(score - window, <int>-INFINITE)
        else:
            beta = min(score + window, <int>INFINITE)


cdef void keep_only_the_move(Thread* thread) noexcept nogil:
    """Of an unfinished iteration. Its score is a bound at best, which the moves not yet searched could overturn."""
    cdef Line* line = &thread.lines[0]
    cdef const Line* finished = &thread.finished
    cdef int index
    if finished.score >= KNOWN_WIN and line.score < finished.score:  # The proof belongs to the old move.
        line[0] = finished[0]
        for index in range(thread.root_count):
            if same_move(&thread.root_moves[index], line.moves):
                promote(thread.root_moves, index, 0)
                break
    line.score, line.depth = finished.score, finished.depth


cdef void iterate(Thread* thread, int depth, int line_count) noexcept nogil:
    cdef int first, place
    thread.root_depth = depth
    require(0 < depth <= MAX_DEPTH and line_count <= MAX_LINES)
    thread.finished = thread.lines[0]
    for first in range(min(line_count, thread.root_count)):
        aspire(thread, depth, first)
        if thread.aborted:
            keep_only_the_move(thread)
            return
        # Selective search may score a later line above an earlier one.
        place = first
        while place and thread.lines[place].score > thread.lines[place - 1].score:
            thread.lines[place], thread.lines[place - 1] = thread.lines[place - 1], thread.lines[place]
            place -= 1
        promote(thread.root_moves, first, place)
