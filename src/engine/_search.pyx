"""Principal variation alpha-beta, written once for all variants."""
from libc.math cimport log
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from engine._bitboard cimport legal_moves
from engine._evaluate cimport evaluate
from engine._intrinsics cimport count, load, now, prefetch, require
from engine._position cimport TOO_MANY_MOVES
from engine._rules cimport PLAYING, advance, can_move, count_verdict
from engine._score cimport INFINITE, KNOWN_WIN, NO_SCORE, WIN, seen_from_root
from engine._table cimport EXACT, LOWER, UPPER, Entry, bucket_of, move_code, probe, save

cdef enum:
    POLL_NODES = 1024
    SLOW_CHAIN = 8  # a dama position with a capture this long can take milliseconds to generate
    HISTORY_LIMIT = 16384
    ASPIRATION_DEPTH = 5
    ASPIRATION_WINDOW = 12


cdef void forget(Thread* thread) noexcept nogil:
    cdef int depth, index
    memset(thread.history, 0, sizeof(thread.history))
    for depth in range(1, 64):
        for index in range(1, 64):
            thread.reductions[depth][index] = <int>(0.4 + log(depth) * log(index) / 2.2)


cdef void prepare(Thread* thread, const State* root) noexcept nogil:
    cdef State* state = &thread.states[MAX_HISTORY]
    cdef int index, earlier = min(root.counters.reversible, <int>MAX_HISTORY)
    memcpy(state - earlier, root - earlier, (earlier + 1) * sizeof(State))
    state.counters.reversible = earlier
    if count_verdict(&thread.rules, state) != PLAYING:
        # The game is being played on past a draw, so every move would otherwise score alike.
        state.counters.idle = state.counters.settled = state.counters.held = 0
    thread.nodes = thread.oracle_hits = thread.seldepth = 0
    thread.next_poll = min(thread.node_limit, <uint64_t>POLL_NODES) if thread.node_limit else POLL_NODES
    thread.aborted = thread.overflowed = False
    thread.root_count = checked_count(thread, legal_moves(&thread.rules.generator, &state.position, thread.root_moves))
    for index in range(min(max(thread.root_count, 1), <int>MAX_LINES)):
        thread.lines[index].depth = thread.lines[index].length = 0
    for index in range(MAX_PLY + 1):
        thread.plies[index].killers[0] = thread.plies[index].killers[1] = 0


cdef void poll(Thread* thread) noexcept nogil:
    cdef uint64_t deadline = load(&thread.signals.deadline)
    thread.next_poll = thread.nodes + POLL_NODES
    if thread.node_limit:
        thread.next_poll = min(thread.next_poll, thread.node_limit)
        thread.aborted |= thread.nodes >= thread.node_limit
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
    cdef int total = checked_count(thread, thread.rules.generator.captures(&state.position, moves))
    if total and count(moves[0].captured) >= SLOW_CHAIN:
        thread.next_poll = 0
    return total


cdef inline bint is_repetition(const State* state, int ply) noexcept nogil:
    """Once is enough inside the tree, since the side that chose it can choose it again."""
    cdef int back
    cdef bint seen = False
    for back in range(4, state.counters.reversible + 1, 2):
        if (state - back).key == state.key:
            if seen or back < ply:
                return True
            seen = True
    return False


cdef inline int enter(Thread* thread, const State* state, int ply) noexcept nogil:
    """Counts a node. Returns its score if the rules or a database settle it, and otherwise NO_SCORE."""
    cdef int score
    require(0 < ply <= MAX_PLY)
    thread.nodes += 1
    thread.plies[ply].line.length = 0
    if thread.nodes >= thread.next_poll:
        poll(thread)
    if is_repetition(state, ply):
        return 0
    if count_verdict(&thread.rules, state) != PLAYING:
        return 0 if can_move(&thread.rules, &state.position) else ply - WIN
    if count(state.position.own | state.position.foe) <= thread.oracle.max_pieces:
        score = thread.oracle.probe(thread.oracle.context, &thread.rules, state)
        if score != NO_SCORE:
            thread.oracle_hits += 1
            return seen_from_root(score, ply)
    if ply == MAX_PLY:
        return evaluate(thread.evaluation, &state.position)
    return NO_SCORE


cdef inline void extend_line(Line* line, const Move* move, const Line* rest) noexcept nogil:
    require(rest.length < MAX_PLY)
    line.moves[0] = move[0]
    memcpy(&line.moves[1], rest.moves, rest.length * sizeof(Move))
    line.length = rest.length + 1


cdef int quiesce(Thread* thread, State* state, Move* moves, int ply, int alpha, int beta) noexcept nogil:
    """Plays out captures. They are compulsory, so only a position without one may stand on its evaluation."""
    cdef int index, total, best = -INFINITE, score = enter(thread, state, ply)
    if score != NO_SCORE:
        return score
    thread.seldepth = max(thread.seldepth, ply)
    total = list_captures(thread, state, moves)
    if not total:
        if not thread.rules.generator.count_steps(&state.position):
            return ply - WIN
        return evaluate(thread.evaluation, &state.position)
    for index in range(total):
        advance(&thread.rules, state, &moves[index], state + 1)
        score = -quiesce(thread, state + 1, moves + total, ply + 1, -beta, -max(alpha, best))
        if thread.aborted:
            return 0
        if score > best:
            best = score
            if score >= beta:
                break
            if score > alpha:
                extend_line(&thread.plies[ply].line, &moves[index], &thread.plies[ply + 1].line)
    return best


cdef inline void rank_moves(Thread* thread, int side, Move* moves, int total, int ply, int table_move) noexcept nogil:
    cdef int index, code
    for index in range(total):
        code = move_code(&moves[index])
        moves[index].weight = (
            thread.history[side][code]
            + 2 * HISTORY_LIMIT * count(moves[index].captured)
            + 2 * HISTORY_LIMIT * (2 * (code == thread.plies[ply].killers[0]) + (code == thread.plies[ply].killers[1]))
            + (1 << 24) * (code == table_move)
        )


cdef inline void pick_next(Move* moves, int first, int total) noexcept nogil:
    cdef int index, chosen = first, best = moves[first].weight
    for index in range(first + 1, total):
        chosen = index if moves[index].weight > best else chosen
        best = max(best, moves[index].weight)
    moves[first], moves[chosen] = moves[chosen], moves[first]


cdef inline void nudge(int16_t* history, int bonus) noexcept nogil:
    history[0] += bonus - history[0] * abs(bonus) // <int>HISTORY_LIMIT


cdef inline void reward(Thread* thread, int side, const Move* moves, int best, int ply, int depth) noexcept nogil:
    """Learns from a cutoff by moves[best], after the moves before it failed."""
    cdef int index, code = move_code(&moves[best]), bonus = min(32 * depth * depth, 2000)
    cdef int* killers = thread.plies[ply].killers
    if killers[0] != code:
        killers[0], killers[1] = code, killers[0]
    nudge(&thread.history[side][code], bonus)
    for index in range(best):
        nudge(&thread.history[side][move_code(&moves[index])], -bonus)


cdef inline bint settles(const Thread* thread, const Entry* entry, int depth, int beta) noexcept nogil:
    if entry.depth < depth or (entry.depth > depth and not thread.selective):
        return False
    return entry.bound & (LOWER if entry.score >= beta else UPPER) != 0


cdef inline int search_child(
    Thread* thread, State* state, Move* moves, int ply, int depth, int reduction, int alpha, int beta, bint first
) noexcept nogil:
    """The score of the move that led to `state`. Later moves must first beat alpha cheaply."""
    cdef int score
    if not first:
        score = -search(thread, state, moves, ply, depth - reduction, -alpha - 1, -alpha)
        if score > alpha and reduction:
            score = -search(thread, state, moves, ply, depth, -alpha - 1, -alpha)
        if score <= alpha or score >= beta:
            return score
    return -search(thread, state, moves, ply, depth, -beta, -alpha)


cdef int search(Thread* thread, State* state, Move* moves, int ply, int depth, int alpha, int beta) noexcept nogil:
    cdef bint principal = beta - alpha > 1, capturing
    cdef int index, total, score, reduction, side = state.position.side
    cdef Entry entry, result = Entry(-INFINITE, 0, depth, UPPER)
    if depth <= 0:
        return quiesce(thread, state, moves, ply, alpha, beta)
    score = enter(thread, state, ply)
    if score != NO_SCORE or thread.aborted:
        return score
    if alpha >= WIN - ply - 1:  # A faster win is already known.
        return WIN - ply - 1

    entry = probe(&thread.table, state.key)
    entry.score = seen_from_root(entry.score, ply)
    if not principal and settles(thread, &entry, depth, beta):
        return entry.score

    total = list_captures(thread, state, moves)
    capturing = total != 0
    if not capturing:
        total = thread.rules.generator.steps(&state.position, moves)
        if not total:
            return ply - WIN
    rank_moves(thread, side, moves, total, ply, entry.move)

    for index in range(total):
        pick_next(moves, index, total)
        advance(&thread.rules, state, &moves[index], state + 1)
        prefetch(bucket_of(&thread.table, (state + 1).key))
        reduction = 0
        if thread.selective and depth >= 3 and index >= 2 + principal and not capturing:
            reduction = min(thread.reductions[min(depth, 63)][min(index, 63)], depth - 2)
        score = search_child(thread, state + 1, moves + total, ply + 1, depth - 1, reduction, alpha, beta, index == 0)
        if thread.aborted:
            return 0
        result.score = max(result.score, score)
        if score > alpha:
            alpha = score
            result.move = move_code(&moves[index])
            result.bound = LOWER if score >= beta else EXACT
            if principal:
                extend_line(&thread.plies[ply].line, &moves[index], &thread.plies[ply + 1].line)
            if score >= beta:
                if not capturing:
                    reward(thread, side, moves, index, ply, depth)
                break

    score = result.score
    result.score = seen_from_root(score, -ply)
    save(&thread.table, state.key, result)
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
    cdef int index, score, best = -INFINITE
    for index in range(first, thread.root_count):
        advance(&thread.rules, root, &thread.root_moves[index], root + 1)
        score = search_child(thread, root + 1, thread.arena, 1, depth - 1, 0, alpha, beta, index == first)
        if thread.aborted:
            return 0
        best = max(best, score)
        if score > alpha:
            alpha = line.score = score
            line.depth = depth
            extend_line(line, &thread.root_moves[index], &thread.plies[1].line)
            promote(thread.root_moves, index, first)
            if score >= beta:
                break
    return best


cdef void aspire(Thread* thread, int depth, int first) noexcept nogil:
    """Searches in a window around the last score, and widens it until the score falls inside."""
    cdef int alpha = -INFINITE, beta = INFINITE, window = ASPIRATION_WINDOW, score = thread.lines[first].score
    if depth >= ASPIRATION_DEPTH and thread.lines[first].depth and abs(score) < KNOWN_WIN:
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


cdef void iterate(Thread* thread, int depth, int line_count) noexcept nogil:
    cdef int first, place
    require(0 < depth <= MAX_DEPTH and line_count <= MAX_LINES)
    for first in range(min(line_count, thread.root_count)):
        aspire(thread, depth, first)
        if thread.aborted:
            return
        # Selective search may score a later line above an earlier one.
        place = first
        while place and thread.lines[place].score > thread.lines[place - 1].score:
            thread.lines[place], thread.lines[place - 1] = thread.lines[place - 1], thread.lines[place]
            place -= 1
        promote(thread.root_moves, first, place)
