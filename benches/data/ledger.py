"""A flat CSV file of bookings."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from data.listing import Envelope, Listing, filled, lines
from data.sample import Scale
from data.values import ARTICLES, COMPANIES, distinct, draw, money, timestamps

HEADER = "id,customer,booked,amount,note"


@dataclass(frozen=True)
class Layout:
    envelope: Envelope
    row: str


PLAIN = Layout(lines(HEADER), "$id,$customer,$booked,$amount,$note")
WIDE = Layout(lines(",".join([*(f"column{number}" for number in range(200)), HEADER])), "7,,ab,0.5," * 50 + PLAIN.row)
QUOTED = Layout(lines(HEADER), '"$id","$customer","$booked","$amount","$note,\n""fragile""\nsee below"')
SPREADSHEET = Layout(
    Envelope(f"\ufeffBookings;;;;\r\n{HEADER.replace(',', ';')}\r\n", "\r\n", "\r\n"), PLAIN.row.replace(",", ";")
)
WINDOWS_1252 = replace(PLAIN, envelope=replace(PLAIN.envelope, encoding="windows-1252"))
UTF16 = replace(PLAIN, envelope=replace(lines(f"\ufeff{HEADER}"), encoding="utf-16-le"))
SHARED_PREFIX = replace(PLAIN, row=PLAIN.row.replace("$customer", "urn:example:customers:europe:retail:$customer"))
SHARED_KIB = replace(PLAIN, row=PLAIN.row.replace("$customer", "path/to/" * 128 + "$customer"))
FIXED_WIDTH = Layout(lines(), "$id~9$amount~12$customer~40$booked$note")
FIXED_LENGTH = Layout(Envelope("", "", ""), FIXED_WIDTH.row.removesuffix("$note"))
ONE_KEY = replace(PLAIN, row="$id,Bristol Paper 12 Co,$booked,1234.50,$note")


def ledger(layout: Layout, scale: Scale) -> Listing:
    """Bookings by customer and falling amount."""

    def build(dice: np.random.Generator, count: int) -> Listing:
        cents = distinct(dice, count) - count // 2
        columns = {
            "id": np.arange(1, count + 1),
            "customer": draw(dice, COMPANIES, count),
            "booked": timestamps(dice, count),
            "cents": cents,
            "amount": money(cents),
            "note": draw(dice, ARTICLES, count),
        }
        return Listing.flat(layout.envelope, pl.DataFrame(columns), layout.row, ["customer", "-cents"])

    return filled(scale, build)
