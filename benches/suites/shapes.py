"""Speed per byte on other shapes, keys and features, and the time that a small file takes."""

import shlex
import statistics
import subprocess
import time
from functools import cache, partial

from harness.bench import Bench, Measure
from harness.case import Case
from harness.report import Row, Table
from harness.system import first_line, require
from suites import jobs
from suites.features import FEATURES
from suites.keys import KEYS
from suites.layouts import EXTREMES, LAYOUTS

SIZE = 100_000_000
LOWEST_RATIO = 1 / 3
SMALL_SIZE = 5000
STARTS_PER_RUN = 50


@cache
def measured(case: Case, bench: Bench) -> Measure:
    return bench.measure(case, bench.scaled(SIZE))


def compare(case: Case, bench: Bench) -> Row:
    measure = measured(case, bench)
    baselines = [other for other in (case.converter, case.baseline) if other]
    ratios = {other.name: measure.speed / measured(other, bench).speed for other in baselines}
    shown = ", ".join(f"{ratio:.2f} of `{name}`" for name, ratio in ratios.items())
    return Row(
        [f"{measure.seconds:.2f}", f"{measure.speed:.0f}", shown], max(ratios.values(), default=1) >= LOWEST_RATIO
    )


def milliseconds(command: list[str]) -> float:
    """One start with no shell around it, which would take as long as the work."""
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - started) * 1000


def start_up(case: Case, bench: Bench) -> Row:
    bench.measure(case, SMALL_SIZE, runs=1)
    places = {"nestsort": str(bench.binary), "$IN": str(bench.files(case, SMALL_SIZE).inputs[0])}
    words = shlex.split(case.command.removesuffix("> $OUT"))
    jq = ["jq", ".", str(bench.files(jobs.JSON, SMALL_SIZE).inputs[0])]
    commands = [places.get(word, word) for word in words], jq
    turns = [[milliseconds(command) for command in commands] for _ in range(bench.runs * STARTS_PER_RUN)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    return Row([f"{ours:.1f} ms", f"{theirs:.1f} ms"], ours <= theirs)


def speeds(title: str, cases: list[Case], *needs: str) -> Table:
    def note() -> str:
        require(*needs)
        return "The goal is a third of the speed, per byte, of the slowest case that the ratio names."

    rows = {case.name: partial(compare, case) for case in cases}
    return Table(title, ["Seconds", "MB/s", "Ratio"], rows, note)


def start_up_note() -> str:
    require("jq")
    return f"The goal is to take no longer than {first_line('jq', '--version')} takes to print 5 KB of JSON."


TABLES = [
    speeds("Layouts", LAYOUTS),
    speeds("Keys", KEYS),
    speeds("Features", FEATURES, "gzip", "iconv"),
    speeds("Extremes", EXTREMES),
    Table(
        "A 5 KB file, start-up included",
        ["nestsort", "`jq .`"],
        {f"start-{case.name}": partial(start_up, case) for case in jobs.FORMATS},
        start_up_note,
    ),
]
