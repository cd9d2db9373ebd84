"""Measures nestsort and prints Markdown tables. Exits with 1 if an output is wrong or a goal is missed."""

import argparse
import os
import platform
import re
import sys
import tempfile
from fnmatch import filter as matching
from fnmatch import fnmatchcase
from pathlib import Path

from harness.bench import USUAL_SIZE, Bench
from harness.files import CACHE
from harness.report import Table, print_table
from harness.system import TIME, build_release, first_line, require
from suites import memory, peers, routes, shapes

RUNS = {"peers": 5, "shapes": 3, "memory": 3}
UNITS = {"KB": 10**3, "MB": 10**6, "GB": 10**9}


def size(text: str) -> int:
    if not (parts := re.fullmatch(r"([1-9]\d*) ?([KMG]B)", text.upper())):
        raise argparse.ArgumentTypeError("write a size such as 5KB, 100MB or 1GB")
    return int(parts[1]) * UNITS[parts[2]]


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(prog="benches/run.py", description=__doc__)
    flags.add_argument("suite", nargs="?", choices=RUNS, default="peers", help="default: peers")
    flags.add_argument("cases", nargs="*", metavar="CASE", help="names or patterns such as 'xml-*'; default: all")
    flags.add_argument("--list", action="store_true", help="print the names of the cases and stop")
    flags.add_argument("--size", type=size, default=USUAL_SIZE, help="of an input, such as 5KB or 1GB; default: 100MB")
    flags.add_argument("--via", choices=routes.ROUTES, default="file", help="how shapes reaches nestsort")
    flags.add_argument("--seed", type=int, default=1, help="chooses other inputs of the same shapes")
    flags.add_argument("--runs", type=int, help="runs behind each median; default: 5 for peers, else 3")
    flags.add_argument("--binary", type=Path, help="measure this program instead of building one")
    flags.add_argument("--huge", action="store_true", help="add 5 and 12 GB of XML to the memory suite")
    return flags


def main() -> None:
    flags = parser()
    options = flags.parse_intermixed_args()
    if options.via != "file" and options.suite != "shapes":
        flags.error("--via is an option of shapes")
    suite = {"peers": peers.TABLES, "shapes": shapes.tables(options.via), "memory": memory.TABLES}[options.suite]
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
    target = ("--bench", "library") if options.via in routes.CALLS else ()
    binary = options.binary.resolve() if options.binary else build_release(*target)
    print(f"{binary.name if target else first_line(binary, '--version')} on {platform.machine()}", end=" ")
    print(f"with {os.cpu_count()} cores, size {options.size:,}, seed {options.seed}, via {options.via}")
    runs, patterns = options.runs or RUNS[options.suite], options.cases or ["*"]
    faults = []
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE.parent) as scratch:
        bench = Bench(binary, Path(scratch), options.size, options.seed, runs, options.via)
        for table in tables:
            if wanted := [name for name in table.rows if any(fnmatchcase(name, pattern) for pattern in patterns)]:
                faults += print_table(table, wanted, bench)
    if faults:
        sys.exit(f"\nNot met: {', '.join(faults)}")


main()
