"""Check training on a GPU: its speed, its accuracy beside the CPU's, resuming across devices, and scoring on a CPU.

    python -m benchmarks.gpu [ROWS]

Run it from the checkout. It needs only torch, NumPy and pyarrow. ROWS comes from `python -m benchmarks.gpu.export`;
without it, only the speed is measured. The exit code is 1 if a check fails.
"""

import argparse
import sys
from pathlib import Path

import torch

from benchmarks.gpu import accuracy, speed
from knockon.models.devices import CPU, choose_device, name_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="?", type=Path)
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda", "mps"])
    parser.add_argument("--timed-flights", type=int, default=5_000_000)
    parser.add_argument("--timed-steps", type=int, default=300)
    arguments = parser.parse_args()
    if arguments.rows and not arguments.rows.is_file():
        parser.error(f"{arguments.rows} is not a file: make it with `python -m benchmarks.gpu.export`")
    device = choose_device(arguments.device)
    if device == CPU and arguments.device != "cpu":
        parser.error("torch finds no GPU that it can use; `--device cpu` goes through the same steps without one")
    print(f"torch {torch.__version__} on {name_of(device)}", flush=True)
    speed.measure(device, arguments.timed_flights, arguments.timed_steps)
    if arguments.rows and not accuracy.check(arguments.rows, device):
        sys.exit(1)


if __name__ == "__main__":
    main()
