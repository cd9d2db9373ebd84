"""Setting bad records aside, groups, and keeping what is dropped."""

from dataclasses import replace
from functools import partial
from itertools import chain

import polars as pl

from data.sample import Sample, Scale
from harness.case import Case
from suites.features import LEDGER, SOURCES
from suites.jobs import CSV, JSONL, XML, sort

GOAL = 0.7
TYPED_KEYS = {
    "csv": "--by 'customer(text);amount(number,d)'",
    "jsonl": "--by 'customer(text);total(number,d)' --at lines --by 'qty(integer,d);sku(text)'",
    "xml": "--at Orders/Order --by 'Customer(text);Total(number,d)' "
    "--at Orders/Order/Line --by 'Qty(integer,d);Sku(text)'",
}


def spoilt(form: str, one_in: int, scale: Scale) -> Sample:
    """Some records have a word for their first amount. The expected bytes are the output, then the errors."""
    listing = SOURCES[form](scale)
    is_bad = pl.col("id") % one_in == 1 % one_in
    worded = pl.col("given").str.replace(r"-?\d+\.\d\d", '"unpriced"')
    listing = replace(listing, rows=listing.rows.with_columns(given=pl.when(is_bad).then(worded).otherwise("given")))
    sound = listing.sample(expected=listing.sorted_rows().filter(~is_bad))
    return Sample(sound.inputs, chain(sound.expected, listing.envelope.around(listing.rows.filter(is_bad)["given"])))


def with_errors(plain: Case, name: str, one_in: int) -> Case:
    name = f"{plain.name}-{name}"
    command = sort(f"{TYPED_KEYS[plain.name]} --errors bad-$OUT --reasons reasons.csv")
    sample = partial(spoilt, plain.name, one_in)
    return Case(name, f"{name}.{plain.name}", sample, command, after="cat bad-$OUT >> $OUT", baseline=plain, goal=GOAL)


def best_of_groups(form: str, scale: Scale) -> Sample:
    listing = SOURCES[form](scale)
    return listing.sample(expected=listing.sorted_rows().filter(pl.col("customer").is_first_distinct()))


def grouped(plain: Case) -> Case:
    flags = TYPED_KEYS[plain.name].replace("--by", "--limit 1 --group-by", 1).replace(";", "' --by '", 1)
    sample = partial(best_of_groups, plain.name)
    return Case(f"{plain.name}-group-by", plain.file, sample, sort(flags), baseline=plain, goal=GOAL)


def best_and_rest(scale: Scale) -> Sample:
    listing, best = LEDGER(scale), best_of_groups("csv", scale)
    rest = listing.sorted_rows().filter(~pl.col("customer").is_first_distinct())
    return Sample(best.inputs, chain(best.expected, listing.envelope.around(rest["tidy"])))


DROPPED = Case(
    "csv-dropped",
    CSV.file,
    best_and_rest,
    grouped(CSV).command.replace("$IN", "$IN --dropped rest-$OUT"),
    after="cat rest-$OUT >> $OUT",
    baseline=CSV,
)
PLAIN = [XML, JSONL, CSV]
UNATTENDED = [*(with_errors(plain, "errors", 100) for plain in PLAIN), *map(grouped, PLAIN), DROPPED]
ALL_BAD = [with_errors(plain, "all-bad", 1) for plain in (JSONL, CSV)]
