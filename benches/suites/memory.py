"""Peak memory under a budget, and how time grows with the input."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from data import extremes, limits, links, orders
from data.listing import Envelope
from data.sample import Sample, Scale
from harness.bench import MIB, Bench
from harness.case import Case
from harness.files import digest
from harness.report import Row, Table
from suites import features, jobs, layouts, unattended
from suites.jobs import COMPLEX, CSV, XML, piped, sort, with_flags

BUDGET = 32 * MIB
GROWTH_BUDGET = 8 * MIB
STEEPEST_GROWTH = 11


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


def copies(count: int, scale: Scale) -> Sample:
    """Orders with no root around them, and the digest of the sorted document that holds each of them many times."""
    listing = orders.orders(orders.XML, scale)
    repeated = listing.sorted_rows()["tidy"].gather(np.repeat(np.arange(len(listing.rows)), count))
    body = Envelope("", "\n", "\n").around(listing.rows["given"])
    document = Envelope("<Orders>\n", "\n", "\n</Orders>\n").around(repeated)
    return Sample([body], [f"{digest(document)}  -\n".encode()])


def from_copies(name: str, count: int, budget: int, flags: str = "") -> Trial:
    feeder = f"{{ echo '<Orders>'; for copy in {{1..{count}}}; do cat $IN; done; echo '</Orders>'; }}"
    command = f"{feeder} | nestsort sort --format xml {jobs.XML_KEYS} {flags} | sha256sum > $OUT"
    return Trial(Case(name, "rootless.xml", partial(copies, count), command), 100_000_000, budget, copies=count)


def tight(file: str, sample: Callable[[Scale], Sample], flags: str, size: int, name: str = "") -> Trial:
    """A sort under the smallest budget that the bound is promised for."""
    return Trial(Case(name or file.partition(".")[0], file, sample, sort(flags)), size, MIB)


def refused(trial: Trial, status: int, prints: str) -> Trial:
    """An input past a stated limit, which must be turned down within the bound."""
    case = trial.case
    command = case.command.replace("> $OUT", "-o $OUT")
    nothing = replace(case, sample=lambda scale: Sample(case.sample(scale).inputs), command=command)
    return replace(trial, case=replace(nothing, status=status, prints=prints))


PLAIN = [*jobs.FORMATS, COMPLEX]
BY_ITEM = sort("--at //item --by @k")
STALLED = f"nestsort sort $IN {jobs.XML_LINES} | {{ sleep 5; cat > $OUT; }}"
BOTH_LISTS = "--at r/a --by @k --with none --at r/b --by @k --with none"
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
    Trial(Case("taking-turns", "turns.xml", extremes.taking_turns, sort(BOTH_LISTS))),
    Trial(Case("full-levels", "levels.xml", extremes.full_levels, BY_ITEM), size=700 * MIB, budget=MIB),
    Trial(Case("huge-envelope", "envelope.xml", extremes.huge_envelope, sort("--at r/item --by @k"))),
    Trial(Case("misspelt-key", "names.jsonl", extremes.distinct_names, MISSPELT, status=3, prints="nmae")),
    Trial(Case("inspect-names", "names.jsonl", extremes.distinct_names, "nestsort inspect $IN", prints="name0")),
    Trial(
        Case("unclosed-quote", "unclosed.csv", extremes.unclosed_quote, UNCLOSED, status=3, prints=".csv:2:"),
        is_one_token=True,
    ),
    Trial(Case("stalled-reader", XML.file, lines_only, STALLED)),
    *map(Trial, unattended.ALL_BAD),
    Trial(unattended.DROPPED),
]
EVERY_COLUMN = ";".join(f"c{number + 1}" for number in range(limits.MANY))
EVERY_LIST = " ".join(f"--at list{number} --by k" for number in range(limits.MANY))
BY_SECOND = "--no-header --by '#2' --footer 1"
GZIP_OUTPUTS = f"nestsort sort $IN {jobs.CSV_KEYS} $(printf -- '-o %s.csv.gz ' {{1..500}})"
TRIALS += [
    Trial(with_flags(layouts.JSON_PAIRS, "max-records", "--max-records 2"), 200_000_000, MIB),
    Trial(with_flags(COMPLEX, "complex-max-records", "--max-records 10"), 100_000_000, MIB),
    refused(tight("long-sums.jsonl", limits.long_sums, "--by '.(sum)'", 400_000), 3, "sum"),
    tight("many-keys.csv", partial(limits.wide, limits.MANY), f"--by '{EVERY_COLUMN}'", BUDGET),
    tight("many-lists.json", limits.many_lists, EVERY_LIST, BUDGET),
    tight("many-columns.csv", partial(limits.wide, limits.COLUMNS), f"--by c{limits.COLUMNS}", BUDGET),
    Trial(replace(CSV, name="gzip-outputs", command=GZIP_OUTPUTS, after="gzip -dc 500.csv.gz > $OUT"), 2 * MIB, MIB),
    refused(tight("blank.csv", limits.blank_rows, BY_SECOND, 60_000_000, "blank-rows-footer"), 3, "limit"),
    tight("blank.csv", limits.blank_rows, "--type-column 1 --at H --by '#2' --at T", 60_000_000, "blank-rows-types"),
    tight("waiting-values.xml", limits.waiting_values, "--at r/o --by 'l[t=x]/v(sum)'", BUDGET),
    refused(tight("many-bindings.xml", limits.many_bindings, "--at //item --by @k", BUDGET), 3, "limit"),
    refused(tight("long-keys.xml", limits.long_keys, "--at //item --by @k", BUDGET), 4, "--memory"),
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

STREAMS = [from_copies("xml-5gb", 50, 256 * MIB), from_copies("xml-12gb", 120, MIB, "--compress-temp")]
HUGE = Table("Gigabytes from a pipe", COLUMNS, {each.case.name: partial(peak, each) for each in STREAMS}, lambda: BOUND)
