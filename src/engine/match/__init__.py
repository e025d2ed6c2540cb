"""Matches and tournaments between engines, and their statistics."""

from engine.match.adjudication import DrawRule, ResignRule
from engine.match.record import GameRecord
from engine.match.runner import Match
from engine.match.settings import MatchSettings
from engine.match.sprt import Sprt
from engine.match.statistics import Estimate, estimate

__all__ = ["DrawRule", "Estimate", "GameRecord", "Match", "MatchSettings", "ResignRule", "Sprt", "estimate"]
