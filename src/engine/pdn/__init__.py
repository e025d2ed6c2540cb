"""Game records: a streaming reader for the PDN that people have, and a strict PDN 3.0 writer."""

from engine.pdn.decoding import decode, read_text_file
from engine.pdn.export import fens, game_json
from engine.pdn.game import Game, Node, Problem, Variation
from engine.pdn.reader import read, read_text
from engine.pdn.tags import result_text
from engine.pdn.writer import write_file, write_game

__all__ = [
    "Game",
    "Node",
    "Problem",
    "Variation",
    "decode",
    "fens",
    "game_json",
    "read",
    "read_text",
    "read_text_file",
    "result_text",
    "write_file",
    "write_game",
]
