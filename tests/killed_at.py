"""`python -m tests.killed_at N ARGUMENTS` is `knockon ARGUMENTS`, killed just before it renames its Nth file."""

import os
import signal
import sys
from itertools import count
from pathlib import Path


def before_each_rename(action):
    """A stand-in for `Path.replace`. Every stored file takes its place by a rename, so a kill matters only there."""
    rename, renames = Path.replace, count(1)

    def replace(self, target):
        action(next(renames))
        return rename(self, target)

    return replace


if __name__ == "__main__":
    from knockon.cli.main import main

    fatal = int(sys.argv.pop(1))
    Path.replace = before_each_rename(lambda number: number == fatal and os.kill(os.getpid(), signal.SIGKILL))
    main()
