"""Members of objects, followers, sections and tested paths, and the options of links."""

from dataclasses import replace
from functools import partial

import polars as pl

from data import extremes, links, orders
from data.listing import Envelope
from data.sample import Sample, Scale
from harness.case import Case
from suites.jobs import COMPLEX, GRAPH, JSON, MEMBERS, XML, XML_KEYS, orders_case, sort
from suites.layouts import against

GOAL = 0.7
SECTION_LENGTH = 20


def in_sections(scale: Scale) -> Sample:
    listing = orders.orders(orders.XML, scale)
    place = pl.int_range(pl.len())
    tidy = listing.by(place // SECTION_LENGTH, *listing.keys).sorted_rows()["tidy"]
    blank = pl.when((place % SECTION_LENGTH == 0) & (place > 0)).then(pl.lit("\n  ")).otherwise(pl.lit(""))
    rows = listing.rows.with_columns(given=blank + pl.col("given"), tidy=blank + pl.lit(tidy))
    return replace(listing, rows=rows).by().sample()


def translations(scale: Scale) -> Sample:
    listing = extremes.items(scale, Envelope("{\n  ", ",\n  ", "\n}\n"), '"catalogue.item.$key": "$text"')
    return listing.by(pl.col("key").cast(pl.String)).sample()


SECTIONS = sort(XML_KEYS.replace("--by", "--sections --by", 1))
LISTS = [
    replace(MEMBERS, baseline=JSON),
    Case("json-one-object", "one-object.json", translations, sort("--members"), baseline=JSON),
    replace(orders_case("xml-with.xml", orders.XML_FOLLOWERS, f"{XML_KEYS} --with Note", XML), goal=GOAL),
    Case("xml-sections", "sections.xml", in_sections, SECTIONS, baseline=XML, goal=GOAL),
    against(XML, "xml-tested-path", sort(XML_KEYS.replace("Orders/Order/Line", "'Orders/Order/Line[Sku!=none]'"))),
]


def table_case(name: str, shape: links.Shape, flags: str, baseline: Case, file: str = "") -> Case:
    command = f"nestsort complex $IN {flags} --by place > $OUT"
    sample = partial(links.links, links.CSV_TABLE, shape)
    return Case(f"complex-{name}", f"{file or name}.csv", sample, command, baseline=baseline)


BY_ID = "--id id --parent parent"
TABLE = table_case("table", links.trees, BY_ID, COMPLEX)
LINKS = [
    TABLE,
    table_case("orphans", links.orphaned_trees, f"{BY_ID} --orphans roots", TABLE),
    table_case("self-root", links.self_rooted_trees, f"{BY_ID} --self-root", TABLE),
    table_case("children-first", links.trees_from_below, f"{BY_ID} --children-first", TABLE, "table"),
    table_case("two-part-ids", links.trees, "--id 'firm;id' --parent 'firm;parent'", TABLE, "table"),
    table_case("optional-id", links.trees, "--id 'id(optional)' --parent parent", TABLE, "table"),
    replace(GRAPH, name="complex-graph", baseline=TABLE),
]
