"""One iteration at the root: aspiration windows, several lines, and what to keep when it is cut short."""
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from engine._alphabeta.score cimport DECISIVE, INFINITE, NO_SCORE
from engine._alphabeta.search cimport search_root_move
from engine._alphabeta.selectivity cimport Node, root_reduction
from engine._alphabeta.thread cimport (
    MAX_DEPTH,
    MAX_HISTORY,
    MAX_LINES,
    Line,
    checked_count,
    no_move_score,
    schedule_poll,
    update_pv,
)
from engine._bitboard cimport legal_moves
from engine._moves.position cimport Move, same_move
from engine._platform.intrinsics cimport require
from engine._rules cimport PLAYING, count_verdict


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
    thread.damping = thread.selective * (thread.tuned.idle_damping << 16) // 100 // thread.rules.no_progress_plies
    schedule_poll(thread)
    thread.aborted = thread.overflowed = False
    thread.root_count = checked_count(thread, legal_moves(&thread.rules.generator, &state.position, thread.root_moves))
    for index in range(min(max(thread.root_count, 1), <int>MAX_LINES)):
        thread.lines[index].score = thread.lines[index].depth = thread.lines[index].length = 0
    if not thread.root_count:
        thread.lines[0].score = no_move_score(thread, state, 0)


cdef void promote(Move* moves, int index, int place) noexcept nogil:
    """Lifts a move to an earlier place and keeps the order of the rest."""
    while index > place:
        moves[index], moves[index - 1] = moves[index - 1], moves[index]
        index -= 1


cdef int search_root(Thread* thread, int depth, int first, int alpha, int beta) noexcept nogil:
    """Finds the best of root_moves[first:], and keeps lines[first] up to date on the way."""
    cdef Line* line = &thread.lines[first]
    cdef Node node = Node(0, depth, alpha, beta, NO_SCORE, 0, True, False)
    cdef int index, score, reduction, best = -INFINITE
    for index in range(first, thread.root_count):
        reduction = root_reduction(&thread.tuned, index - first, depth) if thread.selective else 0
        score = search_root_move(thread, &node, &thread.root_moves[index], reduction, index == first)
        if thread.aborted:
            if index > first and best <= -DECISIVE < thread.finished.score:  # Unlike the others, it may hold.
                line.moves[0], line.length = thread.root_moves[index], 1
                promote(thread.root_moves, index, first)
            return 0
        best = max(best, score)
        if score > node.alpha:
            node.alpha = line.score = score
            line.depth = depth
            # A cutoff comes with no line, so the move keeps the one that it had.
            if score < beta or not line.length or not same_move(line.moves, &thread.root_moves[index]):
                update_pv(line, &thread.root_moves[index], &thread.stack[1].pv)
            promote(thread.root_moves, index, first)
            if score >= beta:
                break
    return best


cdef void aspiration_search(Thread* thread, int depth, int first) noexcept nogil:
    """Searches in a window around the last score, and widens it until the score falls inside."""
    cdef int alpha = -INFINITE, beta = INFINITE, score = thread.lines[first].score
    cdef int window = thread.tuned.aspiration_window
    if depth >= thread.tuned.aspiration_depth and thread.lines[first].depth and abs(score) < DECISIVE:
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
    if finished.score >= DECISIVE and line.score < finished.score:  # The proof belongs to the old move.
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
        aspiration_search(thread, depth, first)
        if thread.aborted:
            keep_only_the_move(thread)
            return
        # Selective search may score a later line above an earlier one.
        place = first
        while place and thread.lines[place].score > thread.lines[place - 1].score:
            thread.lines[place], thread.lines[place - 1] = thread.lines[place - 1], thread.lines[place]
            place -= 1
        promote(thread.root_moves, first, place)
