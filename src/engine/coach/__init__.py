"""The coach: hints, judged moves and analysed games."""

from engine.coach.analysis import Analysis, PlayerSummary, analyse_game, analyse_games
from engine.coach.exercises import Answer, Exercise
from engine.coach.file_analysis import FileAnalysis
from engine.coach.hints import Hint, hint
from engine.coach.judge import Judgement, judge_move
from engine.coach.report import html_report
from engine.coach.review import JudgedMove
from engine.solver import Solution, solve

__all__ = [
    "Analysis",
    "Answer",
    "Exercise",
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
