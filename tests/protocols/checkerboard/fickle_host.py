"""Stands in for the host with fickle.c in it, where no DLL can be loaded."""

import os
import sys
import time
from pathlib import Path

CRASH, CRASH_AT_START, HANG_AT_START = 1, 4, 5
AFTER_11_15 = "66666666660600600000555555555555"
SAVED = Path("book")

book, fault, moves, is_changed = SAVED.read_text("latin-1"), 0, 0, False
sys.stdin.reconfigure(encoding="utf-8")
sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
for line in sys.stdin:
    match line.rstrip("\n").split(" ", 3):
        case ["command", "get", "book"]:
            print(f"reply 1 {book}")
        case ["command", "set", "book", book]:
            is_changed = SAVED.write_text(book, "latin-1") > 0
            print("reply 0")
        case ["command", "set", "fault", number]:
            fault = int(number)
            print("reply 1")
        case ["getmove", *_]:
            if fault == CRASH_AT_START or (fault == CRASH and moves):
                os._exit(3)
            time.sleep(600 * (fault == HANG_AT_START))
            print(f"moved 3 0 0 {AFTER_11_15 if moves else '0' * 32} depth {book}/9")
            moves += 1
        case ["quit"]:
            if is_changed:
                SAVED.write_text(book, "latin-1")
            break
        case _:
            print("reply 0")
