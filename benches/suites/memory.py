"""Peak memory under a budget, and how time grows with the input."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from data import extremes, links, orders
from data.listing import Envelope
from data.sample import Sample, Scale
from harness.bench import MIB, Bench
from harness.case import Case
from harness.report import Row, Table
from suites import features, jobs
from suites.jobs import COMPLEX, CSV, XML, piped, sort, with_flags

BUDGET = 32 * MIB
GROWTH_BUDGET = 8 * MIB
STEEPEST_GROWTH = 13
HUGE_COPIES = 50


@dataclass(frozen=True)
class Trial:
    case: Case
    size: int = 10 * BUDGET
    budget: int = BUDGET
    is_one_token: bool = False
    copies: int = 1
    """How often the command reads its input."""


def under(budget: int, case: Case) -> Case:
    # The variable also reaches `inspect`, and commands in the middle of a pipeline.
    return replace(case, command=f"export NESTSORT_MEMORY={budget}; {case.command}")


def peak(trial: Trial, bench: Bench) -> Row:
    budget = bench.scaled(trial.budget)
    measure = bench.measure(under(budget, trial.case), bench.scaled(trial.size), runs=1)
    bound = 1.25 * budget + 32 * MIB + 2 * measure.size * trial.is_one_token
    sizes = [f"{size / MIB:.0f}" for size in (measure.size * trial.copies, budget, measure.peak, bound)]
    return Row([*sizes, f"{measure.seconds:.1f}"], measure.peak <= bound)


def growth(case: Case, bench: Bench) -> Row:
    case = under(bench.scaled(GROWTH_BUDGET), case)
    small, large = (bench.measure(case, bench.scaled(size)) for size in (BUDGET, 10 * BUDGET))
    # The larger file is only about ten times the smaller.
    factor = 10 * small.speed / large.speed
    return Row([f"{small.seconds:.2f} s", f"{large.seconds:.2f} s", f"{factor:.1f}"], factor <= STEEPEST_GROWTH)


def lines_only(scale: Scale) -> Sample:
    return orders.orders(orders.XML, scale).by().sample()


def copies(scale: Scale) -> Sample:
    """Orders with no root around them, and the sorted document that holds each of them many times."""
    listing = orders.orders(orders.XML, scale)
    repeated = listing.sorted_rows()["tidy"].gather(np.repeat(np.arange(len(listing.rows)), HUGE_COPIES))
    body = Envelope("", "\n", "\n").around(listing.rows["given"])
    return Sample([body], Envelope("<Orders>\n", "\n", "\n</Orders>\n").around(repeated))


PLAIN = [*jobs.FORMATS, COMPLEX]
BY_ITEM = sort("--at //item --by @k")
STALLED = f"nestsort sort $IN {jobs.XML_LINES} | {{ sleep 5; cat > $OUT; }}"
MISSPELT = "nestsort sort $IN --by nmae -o $OUT"
UNCLOSED = "nestsort sort $IN --by id -o $OUT"
TRIALS = [
    *map(Trial, PLAIN),
    Trial(replace(XML, name="xml-pipe", command=piped(XML))),
    Trial(jobs.XML_ONE_PARENT),
    Trial(jobs.JSON_ONE_PARENT),
    Trial(jobs.COMPLEX_CHAIN),
    Trial(jobs.COMPLEX_CYCLE),
    Trial(jobs.links_case("complex-xml.xml", links.XML, links.forest)),
    Trial(features.JOINED_CSV),
    Trial(features.UNIQUE),
    Trial(features.checked(XML)),
    Trial(with_flags(CSV, "csv-compress-temp", "--compress-temp")),
    Trial(with_flags(CSV, "csv-two-temp-files", "--max-temp-files 2")),
    Trial(with_flags(XML, "xml-16-threads", "--threads 16")),
    Trial(Case("one-byte-items", "digits.json", extremes.one_byte_items, sort("--by .")), size=100_000_000),
    Trial(Case("taking-turns", "turns.xml", extremes.taking_turns, sort("--at r/a --by @k --at r/b --by @k"))),
    Trial(Case("full-levels", "levels.xml", extremes.full_levels, BY_ITEM), size=700 * MIB, budget=MIB),
    Trial(Case("huge-envelope", "envelope.xml", extremes.huge_envelope, sort("--at r/item --by @k"))),
    Trial(Case("misspelt-key", "names.jsonl", extremes.distinct_names, MISSPELT, status=3, prints="nmae")),
    Trial(Case("inspect-names", "names.jsonl", extremes.distinct_names, "nestsort inspect $IN", prints="name0")),
    Trial(
        Case("unclosed-quote", "unclosed.csv", extremes.unclosed_quote, UNCLOSED, status=3, prints=".csv:2:"),
        is_one_token=True,
    ),
    Trial(Case("stalled-reader", XML.file, lines_only, STALLED)),
]

COLUMNS = ["Input", "Budget", "Peak", "Bound", "Seconds"]
BOUND = "Sizes are in MiB. The bound is 1.25 times the budget, plus 32 MiB, plus twice the longest token."
TABLES = [
    Table("Peak resident memory", COLUMNS, {trial.case.name: partial(peak, trial) for trial in TRIALS}, lambda: BOUND),
    Table(
        "Ten times the input",
        ["4 times the budget", "40 times the budget", "Factor"],
        {f"growth-{case.name}": partial(growth, case) for case in PLAIN},
        lambda: f"Under one budget, it may take {STEEPEST_GROWTH} times as long.",
    ),
]

FEEDER = f"{{ echo '<Orders>'; for copy in {{1..{HUGE_COPIES}}}; do cat $IN; done; echo '</Orders>'; }}"
FIVE_GB = Trial(Case("xml-5gb", "rootless.xml", copies, piped(XML, FEEDER)), 100_000_000, 256 * MIB, copies=HUGE_COPIES)
HUGE = Table("Five gigabytes from a pipe", COLUMNS, {FIVE_GB.case.name: partial(peak, FIVE_GB)}, lambda: BOUND)
