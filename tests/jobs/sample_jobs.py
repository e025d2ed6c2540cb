"""Work for the tests of engine.jobs, in a module that worker processes can import."""

import os
import time
from pathlib import Path


class Counter:
    """Sleeps for the job's seconds. Leaves a file in `folder` named after its process, which says if it was closed."""

    def __init__(self, folder):
        self.folder, self.calls = Path(folder), 0

    def __call__(self, seconds):
        self.calls += 1
        (self.folder / str(os.getpid())).write_text("open", encoding="utf-8")
        print("noise on standard output")
        time.sleep(seconds)
        return os.getpid(), self.calls

    def close(self):
        (self.folder / str(os.getpid())).write_text("closed", encoding="utf-8")
