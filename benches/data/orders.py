"""Orders with their lines, in every format and layout."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from data.listing import Envelope, Listing, filled, lines, ordered, spell
from data.sample import Scale
from data.values import ARTICLES, COMPANIES, distinct, draw, money, padded, timestamps


@dataclass(frozen=True)
class Layout:
    envelope: Envelope
    order: str
    line: str
    line_separator: str = ""
    escapes: bool = False
    """Whether texts are written with JSON escapes."""

    def rewritten(self, pattern: str, replacement: str) -> "Layout":
        def rewrite(text: str) -> str:
            return re.sub(pattern, replacement, text)

        envelope = Envelope(*map(rewrite, (self.envelope.head, self.envelope.separator, self.envelope.tail)))
        return Layout(envelope, rewrite(self.order), rewrite(self.line), rewrite(self.line_separator))

    def headed(self, head: str, encoding: str = "utf-8") -> "Layout":
        return replace(self, envelope=replace(self.envelope, head=head, encoding=encoding))


XML = Layout(
    Envelope('<?xml version="1.0"?>\n<Orders>\n  ', "\n  ", "\n</Orders>\n"),
    """<Order id="$id">
    <Customer>$customer</Customer>
    <Date>$date</Date>
    <Total>$total</Total>$lines
  </Order>""",
    """
    <Line id="$position">
      <Sku>$sku</Sku>
      <Article>$article</Article>
      <Qty>$qty</Qty>
      <UnitPrice>$price</UnitPrice>
    </Line>""",
)
XML_ATTRIBUTES = Layout(
    XML.envelope,
    '<Order id="$id" customer="$customer" date="$date" total="$total">$lines\n  </Order>',
    '\n    <Line id="$position" sku="$sku" article="$article" qty="$qty" price="$price"/>',
)
XML_PREFIXED = XML.rewritten(r"<(/?)(?=\w)", r"<\1po:").headed('<po:Orders xmlns:po="urn:example:orders">\n  ')
XML_ONE_LINE = XML.rewritten(r"\n *", "")
XML_DEEP = XML_ONE_LINE.rewritten(r"\$lines", "<Part>" * 30 + "$lines" + "</Part>" * 30)
XML_COMMENTED = XML.rewritten("<Line ", "<!-- from the second warehouse -->\n    <Line ")
XML_FOLLOWERS = XML.rewritten("</Line>", "</Line>\n    <Note>$article</Note>")
XML_REFERENCES = (
    XML.rewritten(r"\$customer", "$customer &amp; &firm; &#8470;1")
    .rewritten(r"\$article", "<![CDATA[<b>$article</b>]]>")
    .headed('<!DOCTYPE Orders [<!ENTITY firm "Partners">]>\n<Orders>\n  ')
)
XML_UTF16 = XML.headed('\ufeff<?xml version="1.0" encoding="UTF-16"?>\n<Orders>\n  ', "utf-16-le")

JSON = Layout(
    Envelope('{"orders":[', ",", "]}\n"),
    '{"id":$id,"customer":"$customer","date":"$date","total":$total,"lines":[$lines]}',
    '{"id":$position,"sku":"$sku","article":"$article","qty":$qty,"price":$price}',
    ",",
)
JSON_SORTED_MEMBERS = replace(
    JSON,
    order='{"customer":"$customer","date":"$date","id":$id,"lines":[$lines],"total":$total}',
    line='{"article":"$article","id":$position,"price":$price,"qty":$qty,"sku":"$sku"}',
)
JSON_INDENTED = JSON.rewritten(r"([,{\[])", "\\1\n        ").rewritten(r"([}\]])", "\n      \\1").rewritten(":", ": ")
JSON_ESCAPED = replace(JSON, escapes=True)
JSONL = replace(JSON, envelope=lines())

HEADERS_AND_DETAILS = Layout(
    Envelope("", "\n", "\nT,end of file\n"),
    "H,$id,$customer,$date,$total$lines",
    "\nD,$position,$sku,$article,$qty,$price",
)
FIXED_WIDTH = Layout(
    Envelope("", "\n", "\nT\n"), "H$id~9$customer~32$total~12$lines", "\nD$position$sku$qty~3$price~6$article"
)
X12 = Layout(
    Envelope("GS*PO~\n", "\n", "\nGE*1*1~\n"),
    "ST*850*$id~\nBEG*$customer*$date*$total~$lines\nSE*1*$id~",
    "\nPO1*$position*$sku*$qty*$price~\nPID*$article~",
)
EDIFACT = Layout(
    Envelope("UNB+UNOW:3'", "", "UNZ+1+1'"),
    "UNH+$id+ORDERS'BGM+$customer+$total'$lines" + "UNT+1+$id'",
    "LIN+$position+$sku'IMD+$article'QTY+21:$qty'PRI+AAA:$price'",
)


def escaped(texts: list[str]) -> list[str]:
    """Every vowel and blank as a `\\u` escape."""
    return [re.sub("[aeiou ]", lambda letter: f"\\u{ord(letter[0]):04x}", text) for text in texts]


def order_lines(dice: np.random.Generator, count: int, layout: Layout) -> pl.DataFrame:
    """The `given` text of lines that belong to no order yet, and their keys."""
    rows = pl.DataFrame(
        {
            "sku": "ART-" + padded(distinct(dice, count), 7),
            "article": draw(dice, escaped(ARTICLES) if layout.escapes else ARTICLES, count),
            "qty": dice.integers(1, 200, size=count),
            "price": money(pl.Series(dice.integers(10, 80_000, size=count))),
            "position": np.arange(count) % 90 + 10,
        }
    )
    return rows.select("sku", "qty", given=spell(layout.line))


def orders(layout: Layout, scale: Scale, lengths: range = range(1, 16), kept_lines: int | None = None) -> Listing:
    """Orders by customer and falling total, with their lines by falling quantity and article number."""
    spellings = pl.Series(escaped(COMPANIES) if layout.escapes else COMPANIES)

    def build(dice: np.random.Generator, count: int) -> Listing:
        owners = np.repeat(np.arange(count), dice.integers(lengths.start, lengths.stop, size=count))
        children = order_lines(dice, len(owners), layout).with_columns(owner=owners)
        companies, cents = dice.integers(len(COMPANIES), size=count), distinct(dice, count, 40)
        rows = pl.DataFrame(
            {
                "id": np.arange(1, count + 1),
                "company": pl.Series(COMPANIES).gather(companies),
                "customer": spellings.gather(companies),
                "date": timestamps(dice, count),
                "cents": cents,
                "total": money(cents),
            }
        )

        def texts(children: pl.DataFrame) -> pl.Series:
            joined = children.group_by("owner", maintain_order=True).agg(
                pl.col("given").str.join(layout.line_separator)
            )
            return rows.with_columns(lines=joined["given"]).select(spell(layout.order)).to_series()

        kept = ordered(children, ["owner", "-qty", "sku"])
        if kept_lines:
            kept = kept.group_by("owner", maintain_order=True).head(kept_lines)
        rows = rows.with_columns(given=texts(children), tidy=texts(kept))
        return Listing(layout.envelope, rows, ["company", "-cents"])

    return filled(scale, build)


def one_order(layout: Layout, scale: Scale) -> Listing:
    """The lines of a single order that fills the file."""
    start, end = (re.sub(r"\$[a-z]+", "1", half) for half in layout.order.split("$lines"))
    envelope = Envelope(layout.envelope.head + start, layout.line_separator, end + layout.envelope.tail)

    def build(dice: np.random.Generator, count: int) -> Listing:
        return Listing(envelope, order_lines(dice, count, layout).with_columns(tidy="given"), ["-qty", "sku"])

    return filled(scale, build)
