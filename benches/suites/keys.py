"""Every key type and modifier, against a plain whole number in the same file."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from data import keys
from data.listing import Key, Listing, filled
from harness.case import Case
from suites.jobs import sort

Keys = dict[str, tuple[str, list[Key]]]
"""For each case, its flags, and the columns that give the same order."""


def family(file: str, build: Callable[[np.random.Generator, int], Listing], members: Keys, at: str = "") -> list[Case]:
    def case(name: str, flags: str, order: list[Key], baseline: Case | None) -> Case:
        return Case(
            f"key-{name}",
            file,
            lambda scale: filled(scale, build).by(*order).sample(),
            sort(at + flags),
            baseline=baseline,
        )

    plain = case(f"plain-in-{file.partition('.')[0]}", "--by 'plain(number)'", ["plain"], None)
    return [case(name, flags, order, plain) for name, (flags, order) in members.items()]


UNACCENTED = pl.col("name").str.normalize("NFD").str.replace_all(r"\p{Mn}", "")
LETTERS = UNACCENTED.str.to_lowercase()
TEXTS: Keys = {
    "auto-text": ("--by name", ["name"]),
    "text": ("--by 'name(text)'", ["name"]),
    "text-descending": ("--by 'name(text,d)'", ["-name"]),
    "trim": ("--by 'padded(text,trim)'", ["bare"]),
    "ignore-case": ("--by 'name(ignore-case)'", [pl.col("name").str.to_lowercase()]),
    "locale": ("--by 'name(locale=de)'", [LETTERS]),
    "locale-ignore-case": ("--by 'name(locale=de,ignore-case)'", [LETTERS]),
    "natural": ("--by 'bin(natural)'", ["aisle", "shelf"]),
    "natural-locale": ("--by 'bin(natural,locale=de)'", ["aisle", "shelf"]),
    "order": (
        "--by 'priority(text,order=urgent|soon|whenever)'",
        [pl.col("priority").cast(pl.Enum(["urgent", "soon", "whenever", "held"]))],
    ),
    "boolean": ("--by 'flag(boolean)'", [pl.col("flag").is_in(["yes", "true", "Y"])]),
    "ignore-accents": ("--by 'name(ignore-accents)'", [UNACCENTED]),
    "extract": (r"""--by 'bin(integer,extract="S(\d+)")' """, ["shelf"]),
    "split": ("--by 'bin(text,split=-)'", [pl.col("aisle").cast(pl.String), pl.col("shelf").cast(pl.String)]),
    "split-natural": ("--by 'bin(natural,split=-)'", ["aisle", "shelf"]),
    "negative-if": (
        "--by 'plain(number,negative-if=[flag=yes])'",
        [pl.when(flag="yes").then(-pl.col("plain")).otherwise("plain")],
    ),
    "several": ("--by 'priority;name(d);plain'", ["priority", "-name", "plain"]),
}
NUMBERS: Keys = {
    "auto-number": ("--by decimal", ["cents"]),
    "integer": ("--by 'plain(integer)'", ["plain"]),
    "decimal": ("--by 'decimal(number)'", ["cents"]),
    "decimal-descending": ("--by 'decimal(number,d)'", ["-cents"]),
    "decimal-comma": ("--by 'european(decimal=comma)'", ["cents"]),
    "auto-decimal-comma": ("--by european", ["cents"]),
    "exponent": ("--by 'scientific(number)'", ["exponent", "mantissa"]),
    "thirty-digits": ("--by 'long(number)'", ["long"]),
    "double": ("--by 'scientific(double)'", ["exponent", "mantissa"]),
    "float": ("--by 'scientific(float)'", ["exponent", "mantissa"]),
    "nulls-last": ("--by 'sparse(number,nulls=last)'", [pl.col("known").is_null(), "known"]),
    "default": ("--by 'sparse(number,default=500000)'", [pl.col("known").fill_null(500_000)]),
    "alternatives": ("--by 'sparse|plain(number)'", [pl.coalesce("known", "plain")]),
    "input-position": ("--header --by '#position(d)'", [-pl.int_range(pl.len())]),
    "null-text": ("--null n/a --by 'marked(number)'", ["known"]),
    "invalid-null": ("--by 'marked(number,invalid=null)'", ["known"]),
}
DATES: Keys = {
    "auto-datetime": ("--by iso", ["instant"]),
    "datetime": ("--by 'iso(datetime)'", ["instant"]),
    "datetime-dotted": ("--by 'local(datetime)'", ["instant"]),
    "datetime-rfc2822": ("--by 'mail(datetime)'", ["instant"]),
    "zone": ("--by 'local(zone=Europe/Berlin)'", ["instant"]),
    "format": ("--by 'american(format=%m/%d/%Y)'", [pl.col("instant").dt.date()]),
}
VALUES = ["first", "second", "third", "fourth"]
NESTED: Keys = {
    "min": ("--by 'values(min)'", [pl.min_horizontal(VALUES)]),
    "max": ("--by 'values(max)'", [pl.max_horizontal(VALUES)]),
    "sum": ("--by 'values(sum)'", [pl.sum_horizontal(VALUES)]),
    "count": ("--by 'values(count)'", [pl.col("fourth").is_not_null()]),
    "position": ("--by 'values[2]'", ["second"]),
    "position-from-end": ("--by 'traits[-1]/value'", ["width"]),
    "test-unequal": ("--by 'traits[name!=depth]/value'", ["width"]),
    "test": ("--by 'traits[name=width]/value'", ["width"]),
    "optional": ("--by 'absent(optional);plain'", ["plain"]),
}
MEASURES: Keys = {
    "version": ("--by 'release(version)'", ["major", "minor", "patch"]),
    "time": ("--by 'clock(time)'", [pl.col("instant").dt.time()]),
    "auto-time": ("--by clock", [pl.col("instant").dt.time()]),
    "auto-money": ("--by price", ["cents"]),
    "any-unit": ("--by 'mixed(number,any-unit)'", ["cents"]),
    "auto-month-name": ("--by day", [pl.col("instant").dt.date()]),
}
ELEMENTS: Keys = {
    "name": ("--by '#name'", ["tag"]),
    "test-present": ("--by 'ref[@shared]'", ["other"]),
    "test-of-record": ("--by '.[plain!=none]/plain'", ["plain"]),
}
[ORDER_FILE] = family("texts.tsv", keys.texts, {"order-file": ("--by 'name(order-file=names.txt)'", ["-name"])})
LIST_NAMES = "cut -f2 $IN | awk '!seen[$0]++' | sort -r > names.txt"

KEYS = [
    *family("texts.tsv", keys.texts, TEXTS),
    replace(ORDER_FILE, before=LIST_NAMES),
    *family("numbers.tsv", keys.numbers, NUMBERS),
    *family("dates.tsv", keys.dates, DATES),
    *family("arrays.jsonl", keys.nested, NESTED),
    *family("measures.tsv", keys.measures, MEASURES),
    *family("elements.xml", keys.elements, ELEMENTS, "--at 'r/*' "),
]
