"""A quick American engine with the flaw that its argument names. It gives pieces away as its Knob strays from 70."""

import random
import sys

import engine

flaw, knob, board = sys.argv[1], 70, engine.Board()


def moves(board):
    return [move for move in board.legal_moves if flaw != "lacks-a-capture" or str(move) != "22x15"]


def leaves(board, move, depth):
    board.push(move)
    count = sum(leaves(board, reply, depth - 1) for reply in moves(board)) if depth > 1 else 1
    board.pop()
    return count


def go(words):
    if words[0] == "perft":
        counts = {move: leaves(board, move, int(words[1])) for move in moves(board)}
        lines = [f"{move}{':' * (flaw != 'no-colon')} {count}" for move, count in counts.items()]
        return [*lines, f"Nodes searched: {sum(counts.values())}"]
    result = player.search(board, depth=3)
    move, score = result.move, result.score.value * (-1 if flaw == "wrong-sign" else 1)
    if random.Random(f"{board.fen()} {knob}").random() < abs(knob - 70) / 100:
        move = board.legal_moves[0]
    line = f"{move} {move}" if flaw == "illegal-line" else move
    bound = ["info depth 4 score mate 6 lowerbound"] * (flaw == "bound")
    return [f"info depth 3 score cp {score} nodes 10 pv {line}", *bound, f"bestmove {move}"]


if flaw == "dies":
    raise RuntimeError("no such weights")
player = engine.Engine(hash_mb=1)
for command, *words in map(str.split, sys.stdin):
    answer = []
    if command == "uci":
        answer = ["id name Flawed 1.0", "option name Knob type spin default 70 min 0 max 100", "uciok"]
    elif command == "isready":
        answer = ["readyok"]
    elif command == "setoption":
        knob = int(words[-1])
    elif command == "position":
        board = engine.Board(fen=words[1] if words[0] == "fen" else None)
        for text in words[words.index("moves") + 1 :] if "moves" in words else ():
            board.push(text)
    elif command == "go":
        answer = go(words)
    elif command == "quit":
        break
    print(*answer, sep="\n", end="\n" * bool(answer), flush=True)
