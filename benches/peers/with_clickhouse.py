"""The CSV job in ClickHouse, embedded by chdb: with_clickhouse.py csv INPUT OUTPUT."""

import sys

import chdb

# The types are given, so that no time goes into guessing them or into parsing what is only copied.
STRUCTURE = "id UInt32, customer String, booked String, amount Float64, note String"


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


if __name__ == "__main__":
    source, target = map(literal, sys.argv[2:])
    bookings = f"file({source}, CSVWithNames, {literal(STRUCTURE)})"
    query = f"SELECT * FROM {bookings} ORDER BY customer, amount DESC INTO OUTFILE {target} FORMAT CSVWithNames"
    chdb.query(query)  # type: ignore[no-untyped-call]
