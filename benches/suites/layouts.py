"""Other ways to write and to arrange the same records."""

from dataclasses import replace
from functools import partial

from data import extremes, ledger, links, orders
from data.listing import Envelope, lines
from data.sample import Sample, Scale
from harness.case import Case
from suites import jobs
from suites.jobs import COMPLEX, CSV, JSON, JSONL, XML, ledger_case, links_case, orders_case, piped, sort

ATTRIBUTE_KEYS = "--at Orders/Order --by '@customer;@total(d)' --at Orders/Order/Line --by '@qty(d);@sku'"
PREFIXED_KEYS = "--ns o=urn:example:orders --at o:Orders/o:Order --by 'o:Customer;o:Total(d)' "
PREFIXED_KEYS += "--at o:Orders/o:Order/o:Line --by 'o:Qty(d);o:Sku'"
ANY_DEPTH_KEYS = "--at //Order --by 'Customer;Total(d)' --at //Line --by 'Qty(d);Sku'"
TYPE_COLUMN_KEYS = "--type-column 1 --at H --by '#3;#5(d)' --at H/D --by '#5(d);#3' --at T"
FIXED_TYPES_KEYS = "--format fixed --type-column 1 --at H --by '#11-42;#43-54(d)' "
FIXED_TYPES_KEYS += "--at H/D --by '#15-17(d);#4-14' --at T"
X12_KEYS = "--at ST --by 'BEG/#1;BEG/#3(d)' --at ST/PO1 --by '#3(d);#2' --with PID"
EDIFACT_KEYS = "--at UNH --by 'BGM/#1;BGM/#2(d)' --at UNH/LIN --by 'QTY/#1/#2(d);#2' --with 'IMD|QTY|PRI'"
SMALL_READS = "dd if=$IN bs=512 status=none"


def arranged(scale: Scale, *, backwards: bool) -> Sample:
    listing = ledger.ledger(ledger.PLAIN, scale)
    rows = listing.sorted_rows()
    return replace(listing, rows=rows.reverse() if backwards else rows).sample()


def equal_keys(scale: Scale) -> Sample:
    return ledger.ledger(ledger.ONE_KEY, scale).by().sample()


def pairs(layout: orders.Layout, scale: Scale) -> Sample:
    return orders.orders(layout, scale, lengths=range(2, 3)).sample()


def against(baseline: Case, name: str, command: str) -> Case:
    """Another command on the baseline's input, with the same output."""
    return replace(baseline, name=name, command=command, baseline=baseline)


def in_small_reads(plain: Case, start: bytes, end: bytes, small: bytes, envelope: Envelope, key: str) -> Case:
    """One huge token from a slow pipe, against ordinary records from the same pipe."""
    name = f"{plain.name}-huge-token"
    sample = partial(extremes.huge_token, start, end, small, envelope)
    case = Case(name, f"{name}.{plain.name}", sample, sort(f"--by {key}"))
    baseline = replace(plain, name=f"{plain.name}-small-reads", command=piped(plain, SMALL_READS))
    return replace(case, command=piped(case, SMALL_READS), baseline=baseline)


TINY_XML = orders.Layout(
    Envelope("<r>", "\n", "</r>"), '<o c="$customer" t="$total">$lines</o>', '<l q="$qty" s="$sku"/>'
)
TINY_JSON = orders.Layout(
    Envelope("[", ",", "]"), '{"c":"$customer","t":$total,"l":[$lines]}', '{"q":$qty,"s":"$sku"}', ","
)
XML_PAIRS = Case(
    "xml-lists-of-two",
    "xml-pairs.xml",
    partial(pairs, TINY_XML),
    sort("--at r/o --by '@c;@t(d)' --at r/o/l --by '@q(d);@s'"),
    baseline=XML,
)
JSON_PAIRS = Case(
    "json-lists-of-two",
    "json-pairs.json",
    partial(pairs, TINY_JSON),
    sort("--by 'c;t(d)' --at l --by 'q(d);s'"),
    baseline=JSON,
)
TYPED_CSV = orders_case("csv-type-column.csv", orders.HEADERS_AND_DETAILS, TYPE_COLUMN_KEYS, CSV)
BANK_AND_EDI = [
    orders_case("x12.x12", orders.X12, X12_KEYS),
    orders_case("edifact.edifact", orders.EDIFACT, EDIFACT_KEYS),
    orders_case("fixed-types.txt", orders.FIXED_WIDTH, FIXED_TYPES_KEYS),
    jobs.FIXED_WIDTH,
    ledger_case("fixed-length", ledger.FIXED_LENGTH, f"{jobs.FIXED_KEYS} --record-length 81"),
]

LAYOUTS = [
    *jobs.FORMATS,
    orders_case("xml-attributes.xml", orders.XML_ATTRIBUTES, ATTRIBUTE_KEYS, XML),
    orders_case("xml-prefixed.xml", orders.XML_PREFIXED, PREFIXED_KEYS, XML),
    orders_case("xml-deep.xml", orders.XML_DEEP, jobs.XML_KEYS.replace("/Line", "/Part" * 30 + "/Line"), XML),
    orders_case("xml-one-line.xml", orders.XML_ONE_LINE, jobs.XML_KEYS, XML),
    orders_case("xml-comments.xml", orders.XML_COMMENTED, jobs.XML_KEYS, XML),
    orders_case("xml-references.xml", orders.XML_REFERENCES, jobs.XML_KEYS, XML),
    against(XML, "xml-any-depth", sort(ANY_DEPTH_KEYS)),
    jobs.XML_ONE_PARENT,
    XML_PAIRS,
    orders_case("json-indented.json", orders.JSON_INDENTED, jobs.JSON_KEYS, JSON),
    orders_case("json-escapes.json", orders.JSON_ESCAPED, jobs.JSON_KEYS, JSON),
    against(JSON, "json-any-depth", sort(jobs.JSON_KEYS.replace("orders/lines", "//lines"))),
    jobs.JSON_ONE_PARENT,
    JSON_PAIRS,
    ledger_case("csv-wide", ledger.WIDE, baseline=CSV),
    ledger_case("csv-quoted-line-breaks", ledger.QUOTED, baseline=CSV),
    ledger_case("csv-spreadsheet", ledger.SPREADSHEET, baseline=CSV),
    TYPED_CSV,
    *(replace(case, baseline=TYPED_CSV, goal=0.7) for case in BANK_AND_EDI),
    ledger_case("csv-shared-prefix", ledger.SHARED_PREFIX, baseline=CSV),
    Case("csv-sorted", "csv-sorted.csv", partial(arranged, backwards=False), CSV.command, baseline=CSV),
    Case("csv-reversed", "csv-reversed.csv", partial(arranged, backwards=True), CSV.command, baseline=CSV),
    COMPLEX,
    links_case("complex-text-ids.csv", links.CSV_TEXT_IDS, links.forest, COMPLEX),
    links_case("complex-xml.xml", links.XML, links.forest, COMPLEX),
    links_case("complex-json.json", links.JSON, links.forest, COMPLEX),
    links_case("complex-jsonl.jsonl", links.JSONL, links.forest, COMPLEX),
    links_case("complex-one-parent.csv", links.CSV, links.one_parent, COMPLEX),
    jobs.COMPLEX_CHAIN,
    jobs.COMPLEX_CYCLE,
]

EXTREMES = [
    in_small_reads(XML, b'<e k="2" v="', b'"/>', b'<e k="1"/>', Envelope("<r>", "", "</r>"), "@k"),
    in_small_reads(JSONL, b'{"k":2,"v":"', b'"}', b'{"k":1}', lines(), "k"),
    in_small_reads(CSV, b'2,"', b'"', b"1,short", lines("k,v"), "k"),
    Case("xml-huge-leaf", "huge-leaf.xml", extremes.huge_leaf, sort("--at //item --by @k"), baseline=XML),
    Case("xml-self-nested", "self-nested.xml", extremes.self_nested, sort("--at //a//a//a --by @k"), baseline=XML),
    Case("xml-many-attributes", "many-attributes.xml", extremes.many_attributes, sort("--by @k"), baseline=XML),
    Case("csv-equal-keys", "equal-keys.csv", equal_keys, CSV.command, baseline=CSV),
    ledger_case("csv-shared-kib", ledger.SHARED_KIB, baseline=CSV),
    jobs.with_flags(JSON_PAIRS, "json-full-budget", "--memory $SIZE"),
]
