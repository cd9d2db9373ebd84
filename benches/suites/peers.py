"""Seven jobs, side by side with the tools that people use for them."""

import re
import shlex
import sys
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

from harness.bench import MIB, Bench, CaseError, Measure, summary
from harness.case import Case
from harness.report import Row, Table
from harness.system import PROJECT, SAXON, first_line, require
from suites import jobs

SIZE = 100_000_000
PEERS = PROJECT / "benches" / "peers"
TRANSFORM = ("java", "-Xmx8g", "-cp", SAXON, "net.sf.saxon.Transform")
MARKUP_IDS, ROW_IDS = rb'\bid"?[=:]"?(\d+)', rb"(?m)^(\d+),"


@dataclass(frozen=True)
class Contest:
    case: Case
    peers: dict[str, str]
    ids: bytes
    """Finds the ids in an output. Peers respell what they write, so only their order can be compared."""
    goal: int
    """How many times faster than the fastest peer."""
    spills: bool = False
    has_one_order: bool = True
    """Otherwise several orders are right, and a peer must only write the same records."""


def script(library: str, job: str) -> str:
    return shlex.join([sys.executable, "-B", str(PEERS / f"with_{library}.py"), job]) + " $IN $OUT"


def gnu_sort(buffer: str) -> str:
    keys = "--stable --field-separator=, --key=2,2 --key=4,4rn"
    return f'{{ read -r header; echo "$header"; sort {keys} --buffer-size={buffer}; }} < $IN > $OUT'


def both_engines(job: str) -> dict[str, str]:
    return {"DuckDB": script("duckdb", job), "Polars": script("polars", job)}


STYLESHEET = shlex.join([*TRANSFORM, f"-xsl:{PEERS / 'sort_orders.xsl'}"]) + " -s:$IN -o:$OUT"
CONTESTS = [
    Contest(jobs.XML, {"Saxon-HE": STYLESHEET}, MARKUP_IDS, 10),
    Contest(jobs.JSON, {"orjson": script("orjson", "json")}, MARKUP_IDS, 5),
    Contest(jobs.JSONL, both_engines("jsonl"), MARKUP_IDS, 3),
    Contest(jobs.CSV, both_engines("csv") | {"GNU sort": gnu_sort("2G")}, ROW_IDS, 3),
    Contest(jobs.COMPLEX, {"DuckDB": script("duckdb", "complex")}, ROW_IDS, 4),
    Contest(jobs.GRAPH, {"graphlib": script("graphlib", "graph")}, ROW_IDS, 10, has_one_order=False),
    Contest(jobs.with_flags(jobs.CSV, "spill", "--memory 16M"), {"GNU sort": gnu_sort("16M")}, ROW_IDS, 2, spills=True),
]


def take_turns(contest: Contest, bench: Bench) -> dict[str, Measure]:
    """Runs the programs in turn, so that a slow spell of the machine falls on all of them."""
    ours = contest.case
    files = bench.files(ours, bench.scaled(SIZE))
    entrants = {"nestsort": ours} | {name: replace(ours, command=line) for name, line in contest.peers.items()}
    measures: dict[str, list[Measure]] = {name: [] for name in entrants}
    orders: dict[str, list[bytes]] = {}
    for _ in range(bench.runs):
        for name, case in entrants.items():
            measures[name].append(bench.run(case, files))
            if name not in orders:
                orders[name] = re.findall(contest.ids, bench.output(case).read_bytes())
                if not contest.has_one_order:
                    orders[name].sort()
                if case is ours:
                    bench.check(case, files)
                elif not orders[name] or orders[name] != orders["nestsort"]:
                    raise CaseError(f"{name} gives another order than nestsort")
    return {name: summary(runs) for name, runs in measures.items()}


def compete(contest: Contest, bench: Bench) -> Row:
    def show(measure: Measure) -> str:
        return f"{measure.seconds:.2f} s, {measure.peak / MIB:.0f} MiB"

    peers = take_turns(contest, bench)
    ours = peers.pop("nestsort")
    ranking = sorted(peers.items(), key=lambda peer: peer[1].seconds)
    lead = ranking[0][1].seconds / ours.seconds
    others = "; ".join(f"{name} {show(measure)}" for name, measure in ranking)
    cells = [f"{ours.size / 1e6:.0f} MB", show(ours), others, f"{lead:.1f}x", f"{contest.goal}x"]
    return Row(cells, lead >= contest.goal and (contest.spills or ours.peak <= 2 * ours.size))


def versions() -> str:
    require("java", SAXON)
    libraries = [f"{name} {version(name.lower())}" for name in ("DuckDB", "Polars", "orjson")]
    programs = [first_line(*TRANSFORM, "-?"), first_line("java", "--version"), first_line("sort", "--version")]
    python = first_line(sys.executable, "--version")
    return (
        f"Peers: {'; '.join([*libraries, python, *programs])}.\n\n"
        "Median time and peak memory. Except in `spill`, nestsort's peak must also stay within twice the input."
    )


TABLES = [
    Table(
        "Beside other tools",
        ["Input", "nestsort", "Peers, fastest first", "Lead", "Goal"],
        {contest.case.name: partial(compete, contest) for contest in CONTESTS},
        versions,
    )
]
