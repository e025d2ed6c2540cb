"""An engine that knows one opening move in UCI and one in Hub, and misbehaves as its first argument says."""

import os
import socket
import subprocess
import sys
import time

behaviour = sys.argv[1]


def say(*lines):
    print(*lines, sep="\n", flush=True)


def hang():
    time.sleep(600)


def search(answer):
    if behaviour == "crash":
        sys.exit("out of cheese \x1b[31m")
    if behaviour == "stall":
        hang()
    while behaviour in ("flood", "endless-line"):
        os.write(1, b"info string more\n" * 1000 if behaviour == "flood" else b"x" * 65536)
    if behaviour == "noisy":
        os.write(2, b"noise\n" * 500_000)
        sys.stdout.buffer.write(b"\xff\xfe\n" + b"y" * 3_000_000 + b"\n")
    if behaviour == "garbled":
        say("info depth x score cp nan", "info depth=x score=nan nodes=1e9")
    say({"illegal": answer.rpartition("-")[0] + "-1", "no-move": answer.split()[0]}.get(behaviour, answer))


def serve_dxp(port):
    connection, _ = socket.create_server(("127.0.0.1", port)).accept()
    ended_a_game = False
    while data := connection.recv(4096):
        for message in data.decode().split("\0"):
            reply = "A" + "Scripted".ljust(32) + "0\0" if message[:1] == "R" else ""
            if message[:1] == "E" and not ended_a_game:
                reply = "E00\0"
            elif message[:1] == "R" and message[35] == "W":
                if behaviour == "crash":
                    sys.exit(3)
                ends = behaviour == "no-move" or (behaviour == "claims-once" and not ended_a_game)
                ended_a_game |= ends
                moves = {"illegal": "M0000320100\0", "garbled": "Mxx\0", "stall": ""}
                reply += "E20\0" if ends else moves.get(behaviour, "CHello\0M0000322800\0")
            connection.sendall(reply.encode())


if "dxp" in sys.argv:
    serve_dxp(int(sys.argv[-1]))
if behaviour == "mute":
    hang()
if behaviour == "parent":
    child = subprocess.Popen([sys.executable, "-S", __file__, "mute"])
    say(f"id name {os.getpid()} {child.pid}")
for line in sys.stdin:
    command = line.split()[0]
    if command == "uci":
        say("option name Skill Level type spin default 1 min 1 max 9", "uciok")
    elif command == "hub":
        say("name Old 1.0" if behaviour == "old" else "id name=Scripted", "wait")
    elif command in ("isready", "init", "ping"):
        say({"isready": "readyok", "init": "ready", "ping": "pong"}[command])
        if behaviour == "deaf":
            hang()
    elif command == "go" and behaviour == "old":
        say("info 12 14.9 -25 197710 0.02 0.0 32-28", "move 32-28 17-21")
    elif command == "go" and "hub" in sys.argv:
        say("info depth=7 score=-99.96 nodes=99", "info time=1")
        search("done move=32-28")
    elif command == "go":
        say(
            "info depth 7 multipv 1 score mate 2 nodes 99",
            "info depth 7 multipv 2 score cp 1",
            "info string score cp 9",
        )
        search("bestmove 11-15")
    elif command == "quit" and behaviour != "parent":
        break
if behaviour == "parent":
    hang()
