"""Estimates what a program costs on ARM, with no ARM processor: estimate.py PROGRAM ARGUMENT...

It counts the instructions that an arm64 program executes under qemu, and has llvm-mca time samples of them, as if
every load hit the first cache and every branch were foreseen. It needs Debian's gcc, qemu-user 7.2 and llvm-19.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

CORE = "neoverse-v2"
WIDTH = 8  # operations dispatched in a cycle, in place of LLVM 19's 16
SAMPLES = 150
KERNELS = "/internal/kernel."


def llvm(tool: str, text: str, *flags: str) -> str:
    command = [f"llvm-{tool}-19", f"-mcpu={CORE}", "-mattr=+aes,+sha2", *flags]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def cycles_each(samples: list[str]) -> float:
    """The cycles that an instruction takes, over evenly spaced samples of machine code."""
    code = "\n".join(samples[:: 1 + len(samples) // SAMPLES])
    assembly = llvm("mc", code, "-triple=aarch64", "--disassemble")
    flags = ["-iterations=1", "-call-latency=1", "-skip-unsupported-instructions=lack-sched", "-instruction-info=0"]
    report = llvm("mca", assembly, "-mtriple=aarch64", "-resource-pressure=0", f"-dispatch={WIDTH}", *flags)
    instructions, cycles = re.findall(r"^(?:Instructions|Total Cycles): +(\d+)", report, re.M)
    return int(cycles) / int(instructions)


def trace(command: list[str]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        plugin, log = Path(scratch, "trace.so"), Path(scratch, "log")
        subprocess.check_call(["gcc", "-O2", "-shared", "-fPIC", "-o", plugin, Path(__file__).with_name("trace.c")])
        emulated = ["qemu-aarch64", "-plugin", f"{plugin},out={log}", *command]
        subprocess.run(emulated, env={**os.environ, "GOMAXPROCS": "1"}, stdout=subprocess.DEVNULL, check=True)
        return [line.split("\t") for line in log.read_text().splitlines()]


def main() -> None:
    lines = trace(sys.argv[1:])
    executed: Counter[str] = Counter()
    for _, symbol, count in (line for line in lines if line[0] == "count"):
        executed[symbol] += int(count)
    for name, part in (("all", ""), ("kernels", KERNELS)):
        samples: defaultdict[str, str] = defaultdict(str)
        for _, window, symbol, code in (line for line in lines if line[0] == "sample"):
            if part in symbol:
                samples[window] += code
        millions = sum(count for symbol, count in executed.items() if part in symbol) / 1e6
        print(f"{name}: {millions:.1f} M instructions, {millions * cycles_each(list(samples.values())):.1f} M cycles")
    for symbol, count in executed.most_common(15):
        print(f"{count / executed.total():6.1%} {symbol.rpartition('/')[2]}")


if __name__ == "__main__":
    main()
