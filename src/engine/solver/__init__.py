"""Proves what a position is worth, and checks composed problems."""

from engine.solver.problems import VERDICTS, Check, check_problem
from engine.solver.study import Solution, solve

__all__ = ["VERDICTS", "Check", "Solution", "check_problem", "solve"]
