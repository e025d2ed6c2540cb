"""A whole draughts engine that speaks the UCI-like protocol. docs/guides/engine.md puts it to the test."""

import sys
import threading
import time
from itertools import pairwise

from engine import VARIANTS, Board, Move

WIN = 30_000
options = {"Variant": "american", "KingValue": "130"}
board, stopped, released = Board(), threading.Event(), threading.Event()


def say(text: str) -> None:
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


class Search:
    def __init__(self, limits: dict[str, str]) -> None:
        clock = limits.get(f"{str(board.turn)[0].lower()}time", "inf")
        self.deadline = time.monotonic() + float(limits.get("movetime", float(clock) / 30)) / 1000
        self.board, self.limits, self.nodes = board.copy(), limits, 0

    def alphabeta(self, depth: int, alpha: int, beta: int) -> tuple[int, list[Move]]:
        self.nodes += 1
        if stopped.is_set() or (released.is_set() and time.monotonic() > self.deadline):
            raise TimeoutError
        moves, line, king = self.board.legal_moves, [], int(options["KingValue"])
        if not moves:
            return -WIN, []
        if depth <= 0 and not moves[0].is_capture:
            pieces = self.board.pieces().values()
            return sum((king if p.king else 100) * (1 if p.color is self.board.turn else -1) for p in pieces), []
        for move in moves:
            self.board.push(move)
            score, rest = self.alphabeta(depth - 1, -beta, -alpha)
            self.board.pop()
            if -score > alpha:
                alpha, line = -score, [move, *rest]
            if alpha >= beta:
                break
        return alpha, line

    def run(self) -> None:
        line = self.board.legal_moves[:1]
        try:
            for depth in range(1, int(self.limits.get("depth", 50)) + 1):
                score, line = self.alphabeta(depth, -WIN - 1, WIN + 1)
                say(f"info depth {depth} score cp {score} nodes {self.nodes} pv {' '.join(map(str, line))}")
        except TimeoutError:
            pass
        released.wait()  # The answer to `go ponder` or `go infinite` waits for `ponderhit` or `stop`.
        say(f"bestmove {line[0] if line else '(none)'}")


for command, *words in filter(None, map(str.split, sys.stdin)):
    if command == "uci":
        say(f"id name Small\noption name Variant type combo default american var {' var '.join(VARIANTS)}")
        say("option name KingValue type spin default 130 min 0 max 1000\nuciok")
    elif command == "isready":
        say("readyok")
    elif command == "setoption":
        options[words[1]] = words[3]
    elif command == "position":
        board = Board(options["Variant"], words[1] if words[0] == "fen" else None)
        for text in words[words.index("moves") + 1 :] if "moves" in words else []:
            board.push(text)
    elif command == "go" and "perft" in words:
        for move in board.legal_moves:
            board.push(move)
            say(f"{move}: {board.perft(int(words[1]) - 1)}")
            board.pop()
        say(f"Nodes searched: {board.perft(int(words[1]))}")
    elif command == "go":
        stopped.clear()
        released.clear() if {"ponder", "infinite"} & set(words) else released.set()
        threading.Thread(target=Search(dict(pairwise(words))).run, daemon=True).start()
    elif command in ("stop", "ponderhit"):
        released.set()
        stopped.set()
    elif command == "quit":
        break
