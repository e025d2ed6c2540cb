from engine._alphabeta.oracle cimport OracleSource
from engine._alphabeta.table cimport TranspositionTable
from engine._alphabeta.thread cimport Signals, Thread
from engine._network.evaluator cimport Evaluator
from engine._rules cimport RuleSet

cdef class Control:
    cdef Signals signals

cdef class Worker:
    cdef Thread* thread
    # The thread points into these.
    cdef RuleSet rule_set
    cdef TranspositionTable table
    cdef Evaluator evaluator
    cdef OracleSource oracle
    cdef Control control
