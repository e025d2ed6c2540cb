from engine._alphabeta.thread cimport Thread
from engine._rules cimport State

cdef void forget(Thread* thread) noexcept nogil  # everything learned from earlier searches but the table
# `root` must follow its predecessors in memory. Lists every legal move as a root move.
cdef void prepare(Thread* thread, const State* root) noexcept nogil
# One iteration for the best `line_count` moves. If it is aborted, only lines[0] stays meaningful: it keeps the score
# and depth of the last whole iteration, and its moves may be newer.
cdef void iterate(Thread* thread, int depth, int line_count) noexcept nogil
