"""What diffs add to indexing a clone, beside `git log -p`.

python -m tests.diffs.benchmark CLONE
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.processes import PRSEARCH, measure, megabytes_in


def cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def git_log(clone):
    """Git stops at a missing object, so it is started again after each."""
    done, cpu, seconds = 0, cpu_seconds(), 0
    while True:
        with tempfile.TemporaryFile() as output:
            command = ["git", "-C", clone, "log", "-p", f"--skip={done}"]
            started = time.perf_counter()
            failed = subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL).returncode
            seconds += time.perf_counter() - started
            if not failed:
                return f"{cpu_seconds() - cpu:.1f} s of CPU, {seconds:.1f} s"
            output.seek(0)
            done += 1 + sum(line.startswith(b"commit ") for line in output)


def index(folder, *arguments):
    cpu = cpu_seconds()
    cost = measure(*PRSEARCH, "index", "--index", folder, *arguments)
    return (
        f"{cpu_seconds() - cpu:.1f} s of CPU, {cost.seconds:.1f} s, {cost.megabytes:.0f} MB; "
        f"index {megabytes_in(folder / 'whoosh'):.2f} MB, folder {megabytes_in(folder):.2f} MB"
    )


def main(clone):
    with tempfile.TemporaryDirectory() as scratch:
        folder, off = Path(scratch, "data"), Path(scratch, "off.toml")
        off.write_text("[diffs]\nenabled = false\n")
        print("git log -p    ", git_log(clone), flush=True)
        print("the text alone", index(folder, clone, "--config", off), flush=True)
        print("then the diffs", index(folder), flush=True)
        print("nothing new   ", index(folder), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
