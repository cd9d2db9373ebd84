"""Speed per byte on other shapes, keys and features, and the time that a small file takes."""

import shlex
import statistics
import subprocess
import time
from functools import partial

from harness.bench import USUAL_SIZE, Bench, Measure
from harness.case import Case
from harness.report import Row, Table
from harness.system import first_line, require
from suites import jobs
from suites.features import FEATURES
from suites.keys import KEYS
from suites.layouts import EXTREMES, LAYOUTS
from suites.lists import LINKS, LISTS
from suites.routes import can_take, routed
from suites.unattended import UNATTENDED

SMALL_SIZE = 5000
STARTS_PER_RUN = 50


MEASURED: dict[str, Measure] = {}


def measured(case: Case, bench: Bench) -> Measure:
    if case.name not in MEASURED:
        # A slow spell during a plain case would flatter all that are compared with it.
        is_plain = case.baseline is None and case.command.startswith("nestsort")
        MEASURED[case.name] = bench.measure(routed(bench.via, case), bench.size, bench.runs * (3 if is_plain else 1))
    return MEASURED[case.name]


def compare(case: Case, bench: Bench) -> Row:
    measure = measured(case, bench)
    baselines = [other for other in (case.converter, case.baseline) if other]
    ratios = {other.name: measure.speed / measured(other, bench).speed for other in baselines}
    shown = ", ".join(f"{ratio:.2f} of `{name}`" for name, ratio in ratios.items())
    cells = [f"{measure.seconds * 1000:.2f}", f"{measure.speed:.0f}", shown, f"{case.goal}" if ratios else ""]
    return Row(cells, bench.size < USUAL_SIZE or max(ratios.values(), default=1) >= case.goal)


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


def speeds(title: str, via: str, cases: list[Case], *needs: str) -> Table:
    def note() -> str:
        require(*needs)
        return "From 100 MB up, the goal is a share of the speed, per byte, of the slowest case that the ratio names."

    rows = {case.name: partial(compare, case) for case in cases if can_take(via, case)}
    return Table(title, ["Milliseconds", "MB/s", "Ratio", "Goal"], rows, note)


def start_up_note() -> str:
    require("jq")
    return f"The goal is to take no longer than {first_line('jq', '--version')} takes to print 5 KB of JSON."


def tables(via: str) -> list[Table]:
    starts = {f"start-{case.name}": partial(start_up, case) for case in jobs.FORMATS if via == "file"}
    return [
        speeds("Layouts", via, LAYOUTS),
        speeds("Keys", via, KEYS),
        speeds("Lists and links", via, [*LISTS, *LINKS]),
        speeds("Features", via, [*UNATTENDED, *FEATURES], "gzip", "iconv"),
        speeds("Extremes", via, EXTREMES),
        Table("A 5 KB file, start-up included", ["nestsort", "`jq .`"], starts, start_up_note),
    ]
