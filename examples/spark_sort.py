"""Sort JSON Lines on Spark, in the order of `nestsort sort`.

    spark-submit spark_sort.py INPUT OUTPUT -- --by 'customer(text);total(number,d)' --at lines --by 'qty(integer)'

The driver and every executor need the nestsort wheel. INPUT is a file, a folder or a pattern, and subfolders are read
too. OUTPUT is a new folder, whose parts, read in the order of their names, are the sorted records.

Ties keep their input order, and several files count in the order of their paths. A record keeps its whole line. Blank
lines and byte order marks are left out.
"""

import argparse
import pickle
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any
from urllib.parse import unquote, urlsplit

import nestsort
from pyspark import StorageLevel
from pyspark.sql import DataFrame, Row, SparkSession, functions

BATCH_BYTES = 8 << 20
BLANKS = b" \t\r"
# Spark numbers parts with five digits, so the name of one more would come too early.
MOST_PARTS = 100_000
# A row has either a key and a line, or the summary of a partition.
KEYED_COLUMNS = "key string, file string, split long, position long, line binary, summary binary"
KeyedRow = tuple[str | None, str, int, int, bytes | None, bytes | None]


class SkippedFilesError(Exception):
    """The input has files that Spark would pass over in silence."""


def read_lines(spark: SparkSession, path: str) -> DataFrame:
    """Each line as bytes, with columns that give its place in the input."""
    # Spark would otherwise also end a line at a CR, and replace bytes that are not UTF-8 on their way to Python.
    lines = spark.read.text(path, lineSep="\n", recursiveFileLookup=True)
    skipped = sorted(data_files(spark, path) - {unquote(urlsplit(file).path) for file in lines.inputFiles()})
    if skipped:
        raise SkippedFilesError(
            f"Spark does not read {', '.join(skipped)}\n"
            "help: rename what starts with _ or a point, or give a pattern that leaves it out"
        )
    return lines.select(
        functions.col("_metadata.file_path").alias("file"),
        functions.col("_metadata.file_block_start").alias("split"),
        functions.monotonically_increasing_id().alias("position"),
        functions.col("value").cast("binary").alias("line"),
    )


def data_files(spark: SparkSession, pattern: str) -> set[str]:
    """The paths of all files at or below `pattern`, but for empty ones and Hadoop's marks and checksums."""
    context: Any = spark.sparkContext
    path = context._jvm.org.apache.hadoop.fs.Path(pattern)
    system, found = path.getFileSystem(context._jsc.hadoopConfiguration()), set()
    for match in system.globStatus(path) or []:
        files = system.listFiles(match.getPath(), True)
        while files.hasNext():
            file = files.next()
            name = file.getPath().getName()
            if file.getLen() and name != "_SUCCESS" and not (name.startswith(".") and name.endswith(".crc")):
                found.add(file.getPath().toUri().getPath())
    return found


def batches(rows: Iterable[Row]) -> Iterator[tuple[str, list[Row]]]:
    """The lines of a partition, a bounded number of bytes at a time, each batch with its name for messages."""
    for (file, start), lines in groupby(rows, lambda row: (row.file, row.split)):
        while True:
            batch, size = [], 0
            for row in lines:
                batch.append(row)
                size += len(row.line) + 1
                if size >= BATCH_BYTES:
                    break
            if not batch:
                break
            yield f"{file} (from about byte {start})" if start else file, batch
            start += size


def add_keys(job: nestsort.Job, rows: Iterable[Row]) -> Iterator[KeyedRow]:
    """The records of a partition with their keys, and then what the partition has shown of the keys."""
    whole, batch = nestsort.PartSummary(), list[Row]()
    for name, batch in batches(rows):
        try:
            lines, summary = job.emit_keys_of_part(b"".join(row.line + b"\n" for row in batch), name)
        except nestsort.DataError as error:
            # Only within its batch is the line's number known.
            for row in batch[error.line - 1 : error.line] if error.line else []:
                error.args = (f"{error}\nThat line starts with {bytes(row.line[:200])!r}",)
            raise
        whole += summary
        records = (row for row in batch if row.line.strip(BLANKS))
        for row, line in zip(records, lines.split(b"\n")[:-1], strict=True):
            key, _, record = line.partition(b"\t")
            before, _, after = bytes(row.line).partition(row.line.strip(BLANKS))
            yield key.decode(), row.file, row.split, row.position, before + record.strip(BLANKS) + after, None
    if batch:
        yield None, batch[0].file, batch[0].split, 0, None, pickle.dumps(whole)


def sort(spark: SparkSession, job: nestsort.Job, source: str, target: str) -> None:
    """Writes nothing unless all records, taken together, have one certain order."""
    # Spark runs a task on each core already.
    job = nestsort.Job(job, format="jsonl", threads=1)
    job.emit_keys_of_part(b"")  # A job that does not suit Spark fails here, before any task.
    for setting in "spark.sql.shuffle.partitions", "spark.sql.adaptive.coalescePartitions.initialPartitionNum":
        count = str(spark.conf.get(setting, None))
        if count.isdecimal() and int(count) > MOST_PARTS:
            spark.conf.set(setting, MOST_PARTS)

    keyed = spark.createDataFrame(read_lines(spark, source).rdd.mapPartitions(partial(add_keys, job)), KEYED_COLUMNS)
    # It is read three times: to judge the keys, to choose their ranges, and to shuffle.
    keyed.persist(StorageLevel.DISK_ONLY)
    try:
        parts = sorted(keyed.where("summary is not null").select("file", "split", "summary").collect())
        job.judge(sum((pickle.loads(part.summary) for part in parts), nestsort.PartSummary()))
        ordered = keyed.where("summary is null").orderBy("key", "file", "split", "position")
        lines = ordered.select(functions.col("line").cast("string"))
        lines.write.option("maxRecordsPerFile", 0).text(target, lineSep="\n")
    finally:
        keyed.unpersist()


class TransactionFlag(argparse.Action):
    """`--at`, or a flag that belongs to the `--at` before it."""

    def __call__(self, parser: Any, flags: argparse.Namespace, value: Any, option: str | None = None) -> None:
        flags.at = flags.at or {}
        if self.dest == "at":
            if value in flags.at:
                parser.error(f"--at {value} is given twice")
            flags.at[value] = {}
            return
        own = flags.at.setdefault(next(reversed(flags.at), "."), {})
        if self.dest in ("by", "group_by", "with"):
            own.setdefault(self.dest, []).append(value)
        else:
            own[self.dest] = True if self.nargs == 0 else value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", metavar="INPUT")
    parser.add_argument("output", metavar="OUTPUT")
    group = parser.add_argument_group("flags, as for `nestsort emit-keys`")
    for flag in "--at", "--by", "--group-by", "--with":
        group.add_argument(flag, action=TransactionFlag)
    for flag in "--unique", "--optional", "--members":
        group.add_argument(flag, action=TransactionFlag, nargs=0)
    group.add_argument("--limit", action=TransactionFlag, type=int)
    group.add_argument("--null", action="append")
    for flag in "--job", "--memory", "--temp-dir":
        group.add_argument(flag)
    flags = parser.parse_args([argument for argument in sys.argv[1:] if argument != "--"])
    try:
        job = nestsort.Job(flags.job, at=flags.at, null=flags.null, memory=flags.memory, temp_dir=flags.temp_dir)
        with SparkSession.builder.appName("nestsort").getOrCreate() as spark:
            sort(spark, job, flags.input, flags.output)
    except (nestsort.Error, SkippedFilesError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
