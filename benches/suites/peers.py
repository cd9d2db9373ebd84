"""Nine jobs, side by side with the tools that people use for them and with programs written for these very files."""

import re
import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

from harness.bench import MIB, USUAL_SIZE, Bench, CaseError, Measure, summary
from harness.case import Case
from harness.report import Row, Table
from harness.system import PROGRAMS, PROJECT, SAXON, build_peer, first_line, require
from suites import jobs

PEERS = PROJECT / "benches" / "peers"
TRANSFORM = ("java", "-Xmx8g", "-cp", SAXON, "net.sf.saxon.Transform")
MARKUP_IDS, ROW_IDS = rb'\bid"?[=:]"?(\d+)', rb"(?m)^(\d+)[, ]"
INITIALS = rb'[{,]"(\w)'
"""The first letter of each member's name."""


@dataclass(frozen=True)
class Contest:
    case: Case
    peers: dict[str, tuple[str, float]]
    """Each one's command, and how many times faster than it nestsort must be."""
    ids: bytes
    """Finds the ids in an output. Peers respell what they write, so only their order can be compared."""
    size: int = USUAL_SIZE
    spills: bool = False
    has_one_order: bool = True
    """Otherwise several orders are right, and a peer must only write the same records."""


def script(library: str, job: str) -> str:
    return shlex.join([sys.executable, "-B", str(PEERS / f"with_{library}.py"), job]) + " $IN $OUT"


def gnu_sort(buffer: str) -> str:
    keys = "--stable --field-separator=, --key=2,2 --key=4,4rn"
    return f'{{ read -r header; echo "$header"; sort {keys} --buffer-size={buffer}; }} < $IN > $OUT'


def engines(job: str, goal: float, *names: str) -> dict[str, tuple[str, float]]:
    return {name: (script(name.lower(), job), goal) for name in names}


def by_hand(library: str, job: str, goal: float) -> dict[str, tuple[str, float]]:
    return {f"C++ on {library}": (shlex.join([str(PROGRAMS / library), job]) + " $IN $OUT", goal)}


STYLESHEET = shlex.join([*TRANSFORM, f"-xsl:{PEERS / 'sort_orders.xsl'}"]) + " -s:$IN -o:$OUT"
BY_CHARACTERS = "sort --stable '--field-separator=|' --key=1.22,1.61 --key=1.10,1.21rn --buffer-size=2G $IN > $OUT"
SORTED_KEYS = {tool: (f"{tool} --sort-keys --compact-output . $IN > $OUT", 10.0) for tool in ("jq", "jaq")}
SPILL = jobs.with_flags(jobs.CSV, "spill", "--memory 16M")
TWO_MILLION_RECORDS = 112_000_000
CONTESTS = [
    Contest(jobs.XML, {"Saxon-HE": (STYLESHEET, 10)} | by_hand("pugixml", "xml", 8), MARKUP_IDS),
    Contest(jobs.JSON, engines("json", 5, "orjson") | by_hand("simdjson", "json", 2.5), MARKUP_IDS),
    Contest(jobs.JSONL, engines("jsonl", 3, "DuckDB", "Polars") | by_hand("simdjson", "jsonl", 2), MARKUP_IDS),
    Contest(jobs.CSV, engines("csv", 6, "ClickHouse", "DuckDB", "Polars") | {"GNU sort": (gnu_sort("2G"), 6)}, ROW_IDS),
    Contest(jobs.COMPLEX, engines("complex", 9, "DuckDB"), ROW_IDS),
    Contest(SPILL, {"GNU sort": (gnu_sort("16M"), 6)}, ROW_IDS, spills=True),
    Contest(jobs.MEMBERS, SORTED_KEYS | engines("members", 4, "orjson"), INITIALS),
    Contest(jobs.FIXED_WIDTH, {"GNU sort": (BY_CHARACTERS, 4)}, ROW_IDS),
    Contest(jobs.GRAPH, engines("graph", 10, "graphlib"), ROW_IDS, TWO_MILLION_RECORDS, has_one_order=False),
]


def take_turns(contest: Contest, bench: Bench) -> dict[str, Measure]:
    """Runs the programs in turn, so that a slow spell of the machine falls on all of them."""
    ours = contest.case
    files = bench.files(ours, bench.scaled(contest.size))
    entrants = {"nestsort": ours} | {name: replace(ours, command=line) for name, (line, _) in contest.peers.items()}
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
        return f"{measure.seconds:.3f} s, {measure.peak / MIB:.0f} MiB"

    peers = take_turns(contest, bench)
    ours = peers.pop("nestsort")
    leads = {name: measure.seconds / ours.seconds for name, measure in peers.items()}
    goals = {name: goal for name, (_, goal) in contest.peers.items()}
    ranking = sorted(leads, key=leads.__getitem__)
    others = "; ".join(f"{name} {show(peers[name])}, {leads[name]:.1f}x (goal {goals[name]:g}x)" for name in ranking)
    is_met = all(leads[name] >= goals[name] for name in peers) and (contest.spills or ours.peak <= 2 * ours.size)
    return Row([f"{ours.size / 1e6:.3g} MB", show(ours), others], is_met or bench.size < USUAL_SIZE)


def prepare() -> str:
    """Builds the hand-written programs, and names the versions of the peers."""
    require("java", SAXON, "jq", "g++", "/usr/include/pugixml.hpp", "/usr/include/simdjson.h")
    if shutil.which("jaq") is None:
        sys.exit("Missing: jaq. Run: cargo install --locked jaq")
    build_peer("pugixml")
    build_peer("simdjson")
    libraries = [f"{name} {version(name.lower())}" for name in ("chdb", "DuckDB", "Polars", "orjson")]
    programs = [first_line(name, "--version") for name in (sys.executable, "java", "sort", "jq", "jaq", "g++")]
    return (
        f"Peers: {'; '.join([*libraries, first_line(*TRANSFORM, '-?'), *programs])}.\n\n"
        "Median time and peak memory. Except in `spill`, nestsort's peak must also stay within twice the input."
    )


TABLES = [
    Table(
        "Beside other tools",
        ["Input", "nestsort", "Peers, fastest first, and the lead over each"],
        {contest.case.name: partial(compete, contest) for contest in CONTESTS},
        prepare,
    )
]
