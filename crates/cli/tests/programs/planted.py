"""Spends its time in `planted`, beside idle threads. Prints its arguments and its input, and ends as the first argument says."""

import os
import sys
import threading
import time


def planted(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        total = 0
        for number in range(20_000):
            total += number * number


for _ in range(4):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
planted(float(os.environ.get("SECONDS", "1")))
print("ready", sys.argv[1:], repr(sys.stdin.read()), flush=True)
ending = sys.argv[1] if len(sys.argv) > 1 else "0"
if ending == "loop":
    planted(600)
sys.exit(int(ending))
