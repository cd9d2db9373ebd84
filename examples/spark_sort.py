"""Sort JSON Lines on Spark, in the order of `nestsort sort`.

    spark-submit spark_sort.py INPUT OUTPUT -- --by 'customer(text);total(number,d)' --at lines --by 'qty(integer)'

All that follows `--` goes to `nestsort emit-keys`, which every executor must be able to run. INPUT is a file, a folder
or a pattern. OUTPUT is a new folder, whose parts, read in the order of their names, are the sorted records.

Ties keep their input order, and several files count in the order of their paths. A record keeps its bytes and its LF
or CRLF. Blank lines and byte order marks are left out.
"""

import argparse
import re
import subprocess
from collections.abc import Iterable, Iterator
from functools import partial

from pyspark import StorageLevel
from pyspark.sql import DataFrame, Row, SparkSession, functions

BATCH_BYTES = 8 << 20
EXIT_BAD_INPUT = 3
KEYED_COLUMNS = "key string, file string, split long, position long, line binary"


class NestsortError(RuntimeError):
    """nestsort refused the job or a record."""


def read_lines(spark: SparkSession, path: str) -> DataFrame:
    """Each line as bytes, with columns that give its place in the input."""
    # Spark would otherwise also end a line at a CR, and replace bytes that are not UTF-8 on their way to Python.
    return spark.read.text(path, lineSep="\n").select(
        functions.col("_metadata.file_path").alias("file"),
        functions.col("_metadata.file_block_start").alias("split"),
        functions.monotonically_increasing_id().alias("position"),
        functions.col("value").cast("binary").alias("line"),
    )


def batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The lines of a partition that hold a record, a bounded number of bytes at a time."""
    batch: list[Row] = []
    size = 0
    for row in rows:
        if row.line.strip(b" \t\r"):
            batch.append(row)
            size += len(row.line)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def emit_keys(command: list[str], rows: list[Row]) -> subprocess.CompletedProcess[bytes]:
    """Runs nestsort on the rows, and raises for every failure that is not about the rows themselves."""
    # RDD.pipe would split the command again, decode the lines, and lose each line's place.
    lines = b"".join(row.line + b"\n" for row in rows)
    result = subprocess.run(command, input=lines, capture_output=True, check=False)
    if result.returncode not in (0, EXIT_BAD_INPUT):
        raise NestsortError(f"nestsort ended with {result.returncode}: {result.stderr.decode(errors='replace')}")
    return result


def witnesses(command: list[str], batch: list[Row]) -> list[list[Row]]:
    """A short start of the batch in which every field and path of the job occurs, if there is one.

    nestsort takes a field that no record has for a misspelling, but a batch may lack one by chance. Sending the same
    witness along with every batch keeps that check for the data as a whole.
    """
    for doublings in range(len(batch).bit_length() + 1):
        start = batch[: 1 << doublings]
        if emit_keys(command, start).returncode == 0:
            return [start]
    return []


def explain(message: str, rows: list[Row]) -> str:
    """Adds the file and the text of the line that nestsort knows only by its number in the batch."""
    place = re.search(r":(\d+):\d+:", message)
    if place is None or int(place[1]) > len(rows):
        return message
    row = rows[int(place[1]) - 1]
    return f"{message}That line is in {row.file}, and starts with {bytes(row.line[:200])!r}"


def add_keys(command: list[str], witness: list[Row], batch: list[Row]) -> Iterator[tuple[str, str, int, int, bytes]]:
    rows = batch + witness
    result = emit_keys(command, rows)
    if result.returncode != 0:
        raise NestsortError(explain(result.stderr.decode(errors="replace"), rows))
    lines = result.stdout.split(b"\n")[:-1]
    if len(lines) != len(rows):
        raise NestsortError(f"nestsort gave {len(lines)} keys for {len(rows)} records")
    for row, line in zip(batch, lines[: len(batch)], strict=True):
        key, _, record = line.removesuffix(b"\r").partition(b"\t")
        yield key.decode(), row.file, row.split, row.position, record + b"\r" * row.line.endswith(b"\r")


def sort(spark: SparkSession, command: list[str], source: str, target: str) -> None:
    pieces = read_lines(spark, source).rdd.mapPartitions(batches)
    found = pieces.flatMap(partial(witnesses, command)).take(1)
    witness = spark.sparkContext.broadcast(found[0] if found else [])
    keyed = spark.createDataFrame(pieces.flatMap(lambda batch: add_keys(command, witness.value, batch)), KEYED_COLUMNS)
    # The sort reads its input twice: once to choose the ranges of keys, and once to shuffle.
    keyed.persist(StorageLevel.DISK_ONLY)
    ordered = keyed.orderBy("key", "file", "split", "position")
    ordered.select(functions.col("line").cast("string")).write.text(target, lineSep="\n")
    keyed.unpersist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nestsort", default="nestsort", metavar="PATH", help="the program, as the executors find it")
    parser.add_argument("input", metavar="INPUT")
    parser.add_argument("output", metavar="OUTPUT")
    parser.add_argument("flags", nargs="+", metavar="FLAG", help="for `nestsort emit-keys`, after `--`")
    arguments = parser.parse_args()
    command = [arguments.nestsort, "emit-keys", "--format", "jsonl", *arguments.flags]
    with SparkSession.builder.appName("nestsort").getOrCreate() as spark:
        sort(spark, command, arguments.input, arguments.output)


if __name__ == "__main__":
    main()
