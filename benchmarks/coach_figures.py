"""How varied the hints are, and how many marks survive ten times the search, over the decisive games of a PDN file.

python benchmarks/coach_figures.py FILE [GAMES [NODES]]
"""

import re
import sys
from collections import Counter
from itertools import islice

from engine import Engine, coach, pdn

SEQUEL = 4  # plies that are analysed again, since a move is judged in the light of those after it


def sentence(reason):
    """Without its squares, numbers and later sentences, so that hints of one pattern count together."""
    return re.sub(
        r"\S*\d\S*|\b(?:one|two|three|four|five|six|White|Black|m[ae]n|kings?)\b",
        "_",
        re.split(r"\. (?!It)| after ", reason)[0],
    )


def first_mark(moves, nodes):
    board = moves[0].board.copy()
    for move in moves:
        board.push(move.judgement.move)
    return coach.analyse_game(pdn.Game.from_board(board), nodes=nodes).moves[0].judgement.mark


def main(path, count=10, nodes=100_000):
    decisive = (game for game in pdn.read(path) if game.white_lead and not game.errors and len(game.nodes) > 30)
    games, hints, marks, kept, slips = list(islice(decisive, count)), Counter(), 0, 0, 0
    with Engine(games[0].variant, hash_mb=32) as engine:
        for game in games:
            judged = coach.analyse_game(game, nodes=nodes).moves
            slips += any(move.is_slip for move in judged)
            for ply, move in enumerate(judged):
                if not move.judgement.forced:
                    hints[sentence(coach.hint(engine, move.board, nodes=nodes // 4).reason)] += 1
                if "?" in move.judgement.mark:
                    marks += 1
                    kept += "?" in first_mark(judged[ply : ply + SEQUEL], 10 * nodes)
    print(f"{len(games)} games of {games[0].variant}: {slips} slips named; {kept} of {marks} marks survive")
    for text, times in hints.most_common(4):
        print(f"{times / hints.total():6.0%}  {text}")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
