"""Measures nestsort and prints Markdown tables. Exits with 1 if an output is wrong or a goal is missed."""

import argparse
import os
import platform
import sys
import tempfile
from fnmatch import filter as matching
from pathlib import Path

from harness.bench import Bench
from harness.files import CACHE
from harness.report import Table, print_table
from harness.system import TIME, build_release, first_line, require
from suites import memory, peers, shapes

SUITES = {"peers": (peers.TABLES, 5), "shapes": (shapes.TABLES, 3), "memory": (memory.TABLES, 3)}


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(prog="benches/run.py", description=__doc__)
    flags.add_argument("suite", nargs="?", choices=SUITES, default="peers", help="default: peers")
    flags.add_argument("cases", nargs="*", metavar="CASE", help="names or patterns such as 'xml-*'; default: all")
    flags.add_argument("--list", action="store_true", help="print the names of the cases and stop")
    flags.add_argument("--scale", type=float, default=1.0, help="multiplies the size of every input")
    flags.add_argument("--seed", type=int, default=1, help="chooses other inputs of the same shapes")
    flags.add_argument("--runs", type=int, help="runs behind each median; default: 5 for peers, else 3")
    flags.add_argument("--binary", type=Path, help="measure this program instead of building one")
    flags.add_argument("--huge", action="store_true", help="add 5 GB of XML to the memory suite")
    return flags


def main() -> None:
    flags = parser()
    options = flags.parse_intermixed_args()
    suite, runs = SUITES[options.suite]
    tables: list[Table] = [*suite, memory.HUGE] if options.huge else suite
    names = [name for table in tables for name in table.rows]
    for pattern in options.cases:
        if not matching(names, pattern):
            flags.error(f"no case of {options.suite} matches {pattern!r}; --list prints them")
    if options.list:
        print(*names, sep="\n")
        return
    if options.binary and not options.binary.is_file():
        flags.error(f"{options.binary} is not a file")
    require(TIME)
    binary = options.binary.resolve() if options.binary else build_release()
    print(f"{first_line(binary, '--version')} on {platform.machine()} with {os.cpu_count()} cores", end=", ")
    print(f"scale {options.scale:g}, seed {options.seed}")
    faults = []
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE.parent) as scratch:
        bench = Bench(binary, Path(scratch), options.scale, options.seed, options.runs or runs, options.cases)
        for table in tables:
            if wanted := [name for name in table.rows if bench.wants(name)]:
                faults += print_table(table, wanted, bench)
    if faults:
        sys.exit(f"\nNot met: {', '.join(faults)}")


main()
