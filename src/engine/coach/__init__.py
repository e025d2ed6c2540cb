"""The coach: hints, judged moves and analysed games."""

from engine.coach.analysis import Analysis, JudgedMove, PlayerSummary, analyse_game, analyse_games
from engine.coach.file_analysis import FileAnalysis
from engine.coach.judge import Hint, Judgement, hint, judge_move
from engine.coach.report import html_report
from engine.solver import Solution, solve

__all__ = [
    "Analysis",
    "FileAnalysis",
    "Hint",
    "JudgedMove",
    "Judgement",
    "PlayerSummary",
    "Solution",
    "analyse_game",
    "analyse_games",
    "hint",
    "html_report",
    "judge_move",
    "solve",
]
