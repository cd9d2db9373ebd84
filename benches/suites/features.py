"""What an integration job does around the sort: pipes, several files, checks, cuts, encodings and gzip."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import polars as pl

from data import ledger, orders
from data.listing import Listing
from data.sample import Sample, Scale
from harness.case import Case
from suites import jobs
from suites.jobs import CSV, CSV_KEYS, XML, XML_KEYS, ledger_case, orders_case, piped, sort
from suites.layouts import against

Source = Callable[[Scale], Listing]
LEDGER: Source = partial(ledger.ledger, ledger.PLAIN)
SOURCES: dict[str, Source] = {
    "xml": partial(orders.orders, orders.XML),
    "json": partial(orders.orders, orders.JSON),
    "jsonl": partial(orders.orders, orders.JSONL),
    "csv": LEDGER,
}


def joined(plain: Case, parts: int) -> Case:
    name = f"{plain.name}-join-{parts}"
    source = SOURCES[plain.name]
    return Case(name, f"{name}.{plain.name}", lambda scale: source(scale).sample(parts), plain.command, baseline=plain)


def concatenated(scale: Scale) -> Sample:
    return LEDGER(scale).by().sample(8)


def in_turns(scale: Scale) -> Sample:
    listing = LEDGER(scale)
    lengths = [len(part) for part in listing.parts(8)]
    turn = pl.concat([pl.int_range(length, eager=True) for length in lengths])
    return listing.by(pl.lit(turn)).sample(8)


def unique(scale: Scale) -> Sample:
    listing = LEDGER(scale).by("customer")
    return listing.sample(expected=listing.sorted_rows().unique("customer", keep="first", maintain_order=True))


def limited(scale: Scale) -> Sample:
    listing = LEDGER(scale)
    return listing.sample(expected=listing.sorted_rows().head(10))


def top_lines(scale: Scale) -> Sample:
    return orders.orders(orders.XML, scale, kept_lines=3).sample()


def without_output(plain: Case, name: str, command: str, prints: str, status: int = 0) -> Case:
    def sample(scale: Scale) -> Sample:
        return Sample(plain.sample(scale).inputs)

    return Case(f"{plain.name}-{name}", plain.file, sample, command, prints=prints, status=status, baseline=plain)


def checked(plain: Case) -> Case:
    """`--check` on what the plain job writes."""
    name = f"{plain.name}-check"
    command = plain.command.replace("> $OUT", "--check")
    return Case(
        name, f"{name}.{plain.name}", lambda scale: Sample([plain.sample(scale).expected]), command, baseline=plain
    )


def against_tool(case: Case, tool: str, command: str, restore: str = "") -> Case:
    """Compares a case with a tool that only converts its input, and whose output `restore` turns back."""

    def unchanged(scale: Scale) -> Sample:
        return Sample(case.sample(scale).inputs, case.sample(scale).inputs[0])

    return replace(case, converter=Case(tool, case.file, unchanged, command, before=case.before, after=restore))


def from_gzip(plain: Case) -> Case:
    case = against(plain, f"{plain.name}-gzip-in", plain.command.replace("$IN", "$IN.gz"))
    return against_tool(replace(case, before="test -e $IN.gz || gzip --keep $IN"), "gunzip", "gzip -dc $IN.gz > $OUT")


def from_utf16(case: Case) -> Case:
    restore = "iconv -f UTF-8 -t UTF-16LE decoded > $OUT"
    return against_tool(case, "iconv", "iconv -f UTF-16LE -t UTF-8 $IN > decoded", restore)


UNZIP = "gzip -d $OUT.gz"
TO_GZIP = replace(against(CSV, "csv-gzip-out", f"nestsort sort $IN {CSV_KEYS} -o $OUT.gz"), after=UNZIP)
TWO_OUTPUTS = against(CSV, "csv-two-outputs", f"nestsort sort $IN {CSV_KEYS} -o $OUT -o copy-$OUT")
IN_PLACE = against(XML, "xml-in-place", f"nestsort sort --in-place $OUT {XML_KEYS}")
EMIT_KEYS = (
    "nestsort emit-keys $IN --by 'customer(text);total(number,d)' --at lines --by 'qty(integer,d);sku(text)' > keyed"
)
JOINED_CSV = joined(CSV, 8)
UNIQUE = Case("csv-unique", CSV.file, unique, sort("--by 'customer(text)' --unique"), baseline=CSV)

FEATURES = [
    *(against(plain, f"{plain.name}-pipe", piped(plain)) for plain in [*jobs.FORMATS, jobs.COMPLEX]),
    *(joined(plain, 8) for plain in jobs.FORMATS),
    joined(CSV, 1000),
    replace(JOINED_CSV, name="csv-all-records", sample=concatenated, command=sort("--record-ordering all-records")),
    replace(JOINED_CSV, name="csv-first-record", sample=in_turns, command=sort("--record-ordering first-record")),
    against(CSV, "csv-output-file", f"nestsort sort $IN {CSV_KEYS} -o $OUT --report report.json"),
    replace(TWO_OUTPUTS, after="cmp $OUT copy-$OUT"),
    replace(IN_PLACE, before="cp $IN $OUT"),
    checked(XML),
    checked(CSV),
    without_output(CSV, "check-unsorted", f"nestsort sort $IN {CSV_KEYS} --check", prints=".csv:", status=1),
    UNIQUE,
    Case("csv-limit", CSV.file, limited, sort(f"{CSV_KEYS} --limit 10"), baseline=CSV),
    Case("xml-limit-lines", XML.file, top_lines, sort(f"{XML_KEYS} --limit 3"), baseline=XML),
    replace(against(jobs.JSONL, "jsonl-emit-keys", EMIT_KEYS), after="sort -s -k1,1 keyed | cut -f2- > $OUT"),
    *(without_output(plain, "inspect", "nestsort inspect $IN", prints="ustomer") for plain in jobs.FORMATS),
    ledger_case("csv-windows-1252", ledger.WINDOWS_1252, f"{CSV_KEYS} --encoding windows-1252", CSV),
    replace(ledger_case("csv-windows-1252", ledger.WINDOWS_1252, baseline=CSV), name="csv-unnamed-encoding"),
    from_utf16(ledger_case("csv-utf16", ledger.UTF16, baseline=CSV)),
    from_utf16(orders_case("xml-utf16.xml", orders.XML_UTF16, XML_KEYS, XML)),
    from_gzip(XML),
    from_gzip(CSV),
    against_tool(TO_GZIP, "gzip", "gzip -c $IN > $OUT.gz", UNZIP),
]
