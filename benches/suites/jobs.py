"""The plain job of each format, which every suite starts from."""

from dataclasses import replace
from functools import partial

from data import ledger, links, orders
from data.sample import Sample, Scale
from harness.case import Case

XML_LINES = "--at Orders/Order/Line --by 'Qty(d);Sku'"
XML_KEYS = f"--at Orders/Order --by 'Customer;Total(d)' {XML_LINES}"
JSON_LINES = "--at orders/lines --by 'qty(d);sku'"
JSON_KEYS = f"--at orders --by 'customer;total(d)' {JSON_LINES}"
JSONL_KEYS = "--by 'customer;total(d)' --at lines --by 'qty(d);sku'"
FIXED_KEYS = "--format fixed --by '#22-61;#10-21(d)'"
CSV_KEYS = "--by 'customer;amount(d)'"


def sort(flags: str) -> str:
    return f"nestsort sort $IN {flags} > $OUT"


def piped(case: Case, feeder: str = "cat $IN") -> str:
    """The case's command, between two pipes."""
    extension = case.file.rpartition(".")[2]
    named = "--format csv --delimiter tab" if extension == "tsv" else f"--format {extension}"
    command = case.command.replace("$IN", "" if "--format" in case.command else named)
    return f"{feeder} | {command.replace('> $OUT', '| cat > $OUT')}"


def with_flags(case: Case, name: str, flags: str) -> Case:
    return replace(case, name=name, command=case.command.replace("$IN", f"$IN {flags}"))


def orders_case(file: str, layout: orders.Layout, flags: str, baseline: Case | None = None) -> Case:
    name = file.partition(".")[0]
    return Case(name, file, lambda scale: orders.orders(layout, scale).sample(), sort(flags), baseline=baseline)


def ledger_case(name: str, layout: ledger.Layout, flags: str = CSV_KEYS, baseline: Case | None = None) -> Case:
    return Case(
        name, f"{name}.csv", lambda scale: ledger.ledger(layout, scale).sample(), sort(flags), baseline=baseline
    )


def links_case(file: str, layout: links.Layout, shape: links.Shape, baseline: Case | None = None) -> Case:
    command = "nestsort complex $IN --errors unmatched-$OUT > $OUT"
    sample = partial(links.links, layout, shape)
    return Case(file.partition(".")[0], file, sample, command, after="cat unmatched-$OUT >> $OUT", baseline=baseline)


def one_order_case(file: str, layout: orders.Layout, flags: str, baseline: Case) -> Case:
    name = file.partition(".")[0]
    return Case(name, file, lambda scale: orders.one_order(layout, scale).sample(), sort(flags), baseline=baseline)


def sorted_members(scale: Scale) -> Sample:
    given, tidy = (orders.orders(layout, scale).given() for layout in (orders.JSON, orders.JSON_SORTED_MEMBERS))
    return Sample([given], tidy)


XML = orders_case("xml.xml", orders.XML, XML_KEYS)
JSON = orders_case("json.json", orders.JSON, JSON_KEYS)
JSONL = orders_case("jsonl.jsonl", orders.JSONL, JSONL_KEYS)
CSV = ledger_case("csv", ledger.PLAIN)
COMPLEX = links_case("complex.csv", links.CSV, links.forest)
FORMATS = [XML, JSON, JSONL, CSV]

XML_ONE_PARENT = one_order_case("xml-one-parent.xml", orders.XML, XML_LINES, XML)
JSON_ONE_PARENT = one_order_case("json-one-parent.json", orders.JSON, JSON_LINES, JSON)
COMPLEX_CHAIN = links_case("complex-chain.csv", links.CSV, links.one_chain, COMPLEX)
GRAPH = Case(
    "graph",
    "graph.csv",
    partial(links.links, links.CSV_GRAPH, links.graph),
    "nestsort complex $IN --graph --id id --parent first --parent second --by place > $OUT",
)
MEMBERS = Case("json-members", JSON.file, sorted_members, sort("--at // --members"))
FIXED_WIDTH = ledger_case("fixed-width", ledger.FIXED_WIDTH, FIXED_KEYS)
COMPLEX_CYCLE = links_case("complex-cycle.csv", links.CSV, links.one_cycle, COMPLEX)
