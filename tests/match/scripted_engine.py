"""An engine of the UCI-like protocol that plays the first legal move, and on its second move of a game misbehaves.

Arguments: the fault, and a folder in which it and its children leave files named after their process ids.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import engine

fault, folder = sys.argv[1], Path(sys.argv[2])


def misbehave():
    print("a last word \x1b[31m", file=sys.stderr, flush=True)
    if fault == "crash":
        os._exit(3)
    if fault == "stall":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        (folder / str(child.pid)).touch()
        time.sleep(600)
    if fault == "late":
        time.sleep(0.6)
    if fault == "illegal":
        print("bestmove 1-32}*", flush=True)
    if fault == "noisy":
        print("info string " + "x" * 3_000_000, "info string noise\n" * 20_000, sep="\n")
        print("y" * 3_000_000, file=sys.stderr)
    while fault == "flood":
        print("info string " + "x" * 10_000)
        print("y" * 10_000, file=sys.stderr)


(folder / str(os.getpid())).touch()
for line in sys.stdin:
    command, *words = line.split()
    if command == "uci":
        print("id name Scripted\nuciok", flush=True)
    elif command == "isready":
        print("readyok", flush=True)
    elif command == "ucinewgame":
        moves_made = 0
        if fault == "unready":
            os._exit(4)
    elif command == "position":
        board = engine.Board(fen=words[1] if words[0] == "fen" else None)
        for move in words[words.index("moves") + 1 :] if "moves" in words else ():
            board.push(move)
    elif command == "go":
        moves_made += 1
        if moves_made == 2:
            misbehave()
        if len(board.legal_moves) > 1:
            print(f"info depth 7 score cp {os.environ.get('SCRIPTED_SCORE', 0)} nodes 1000")
        print(f"bestmove {board.legal_moves[0]}", flush=True)
    elif command == "quit":
        break
