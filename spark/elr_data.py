"""CSV or Parquet as records: a place, and a row's CSV text. Spark never parses a CSV cell; `elr` does."""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from math import sqrt
from urllib.parse import unquote

from elr_command import LINE_BITS, WRONG_CALL, Failure, Layout, Record
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

# A partition's text is copied to the executor's disk, and Parquet grows several times as text.
PARTITION_BYTES = {"csv": 1 << 30, "parquet": 1 << 28}
LARGER_THAN_ANY_FILE = 1 << 44
# `elr` refuses a longer row, so an unclosed quote need not be followed further.
RECORD_BYTES = 1 << 26
LINE_MASK = (1 << LINE_BITS) - 1


@dataclass(frozen=True)
class Sampling:
    rows: int
    seed: str
    # Rows with ids differ in their text. Others may not, and equal rows must not be drawn together.
    by_text: bool
    most_bytes: int | None = None


@dataclass(frozen=True)
class Data:
    layout: Layout
    # The columns are `place` and `text`. There are `count` rows, blank ones included, and no header.
    records: DataFrame
    count: int
    sample: list[Record]


@dataclass(frozen=True)
class _Census:
    files: list[str]
    records: DataFrame
    count: int
    size: int
    open_quotes: bool


def _name(uri: str) -> str:
    return unquote(re.sub(r"^file:/+", "/", uri))


def _quoted(text: Column) -> Column:
    return F.concat(F.lit('"'), F.replace(text, F.lit('"'), F.lit('""')), F.lit('"'))


def _cell(field: T.StructField) -> Column:
    """Spark writes a number with the digits that tell it from its neighbours, and a date in ISO 8601."""
    column = F.col("`" + field.name.replace("`", "``") + "`")
    text = F.hex(column) if isinstance(field.dataType, T.BinaryType) else column.cast("string")
    plain = isinstance(field.dataType, (T.NumericType, T.BooleanType, T.DateType))
    return F.coalesce(text if plain else _quoted(text), F.lit(""))


def _take_census(spark: SparkSession, source: DataFrame, text: Column, position: Column) -> _Census:
    """Counts the rows of each block that Spark cuts a file into, and so numbers every row in its file."""
    rows = source.select(
        F.col("_metadata.file_path").alias("file"),
        F.col("_metadata.file_block_start").alias("start"),
        position.alias("position"),
        text.alias("text"),
    )
    size = F.octet_length("text")
    quotes = size - F.octet_length(F.replace("text", F.lit('"')))
    totals = F.min("position"), F.count("*"), F.sum(size), F.max(quotes % 2)
    blocks = sorted(rows.groupBy("file", "start").agg(*totals).collect())
    files: list[str] = []
    shifts = []
    for file, own in groupby(blocks, lambda block: block[0]):
        place = (len(files) << LINE_BITS) + 1
        files.append(file)
        for _, start, first, count, _, _ in own:
            shifts.append({"file": file, "start": start, "shift": place - first})
            place += count
    # As JSON, since a table made of Python's rows would start a Python worker in every pass.
    table = F.from_json(F.lit(json.dumps(shifts)), "array<struct<file: string, start: long, shift: long>>")
    known = spark.range(0, 1, 1, 1).select(F.inline(table))
    records = rows.join(F.broadcast(known), ["file", "start"]).select(
        (F.col("position") + F.col("shift")).alias("place"), F.col("text").cast("binary")
    )
    count, size, odd = (sum(block[at] for block in blocks) for at in (3, 4, 5))
    return _Census(files, records, count, size, odd > 0)


def _join_lines(lines: Iterable[Record], delimiter: str | None) -> Iterator[Record]:
    """Joins the lines of a row that has line breaks in quoted cells."""
    separators = re.escape(delimiter.encode()) if delimiter and len(delimiter) == 1 else rb"[,;|\t]"
    quoted_cell = re.compile(rb"(?:^|" + separators + rb') *"[^"]*(?:""[^"]*)*("?)')
    for _, own in groupby(lines, lambda line: line[0] >> LINE_BITS):
        held: list[bytes] = []
        start = size = 0
        for place, text in own:
            is_open = b"" in quoted_cell.findall(b'"' + text if held else text)
            if not held:
                start, size = place, 0
            held.append(text)
            size += len(text) + 1
            if not is_open or size > RECORD_BYTES:
                yield start, b"\n".join(held)
                held = []
        if held:
            yield start, b"\n".join(held)


def _cut(spark: SparkSession, partitions: int, most: int, file_cost: int) -> None:
    """Fixes how files are cut, so that every pass finds the same blocks however many executors have come."""
    spark.conf.set("spark.sql.files.minPartitionNum", partitions)
    spark.conf.set("spark.sql.files.maxPartitionBytes", most)
    spark.conf.set("spark.sql.files.openCostInBytes", file_cost)


def _csv_census(spark: SparkSession, args: argparse.Namespace, partitions: int) -> _Census:
    source = spark.read.text(args.data, recursiveFileLookup=True)
    census = _take_census(spark, source, F.col("value"), F.monotonically_increasing_id())
    if not census.open_quotes:
        return census
    # A cut could fall inside a quoted cell, so each file goes whole to one task.
    _cut(spark, 1, LARGER_THAN_ANY_FILE, LARGER_THAN_ANY_FILE)
    whole = _take_census(spark, source, F.col("value"), F.monotonically_increasing_id())
    delimiter = args.delimiter
    lines = whole.records.rdd.map(lambda row: (row[0], bytes(row[1])))
    joined = lines.mapPartitions(lambda own: _join_lines(own, delimiter))
    joined = joined.coalesce(max(partitions, whole.size // PARTITION_BYTES["csv"]))
    records = spark.createDataFrame(joined, "place long, text binary", verifySchema=False)
    return _Census(whole.files, records, records.count(), whole.size, True)


def _csv_header(
    tops: list[Record], files: list[str], args: argparse.Namespace
) -> tuple[int, bytes | None, str | None]:
    """The header's line, its text and the delimiter, from the first lines of every file."""
    line, delimiter = args.header_line, args.delimiter
    stated = re.fullmatch(rb'"?sep=([^"])"?[,;\t]*', tops[0][1], re.IGNORECASE) if tops else None
    if stated:
        delimiter = delimiter or stated[1].decode("latin-1")
    if line is None:
        line = 2 if stated else 1
    if line == 0:
        return 0, None, delimiter
    headers = {place >> LINE_BITS: text for place, text in tops if place & LINE_MASK == line}
    for index, file in enumerate(files):
        if not headers.get(index, b"").strip():
            raise Failure(
                f"Line {line} of {file} is blank or past the end. Give the names' line with --header-line."
            )
        if b"\0" in headers[index]:
            raise Failure(f"{file} is not plain text. Give --format parquet, or save it as CSV in UTF-8.")
        if headers[index] != headers[0]:
            raise Failure(
                f"The header of {file} differs from that of {files[0]}. All files must have the same one."
            )
    return line, headers[0], delimiter


def _draw(census: _Census, sampling: Sampling, top_lines: int) -> tuple[list[Record], list[Record]]:
    """In one pass: each file's first lines, and a few more than enough rows of least hash, in its order."""
    wanted = sampling.rows
    if sampling.most_bytes:
        wanted = min(wanted, sampling.most_bytes * census.count // max(census.size, 1))
    share = min(1.0, (wanted + 6 * sqrt(wanted) + 50) / census.count) if wanted else 0.0
    rank = F.shiftrightunsigned(F.xxhash64(F.lit(sampling.seed), "text" if sampling.by_text else "place"), 2)
    is_top = F.col("place").bitwiseAND(LINE_MASK) <= top_lines
    bar = int(share * (1 << 62))
    found = (
        census.records.select(rank.alias("rank"), "place", "text")
        .where(is_top | (F.col("rank") < bar))
        .collect()
    )
    rows = sorted((rank, place, bytes(text)) for rank, place, text in found)
    tops = sorted((place, text) for _, place, text in rows if place & LINE_MASK <= top_lines)
    return tops, [(place, text) for rank, place, text in rows if rank < bar]


def read_data(spark: SparkSession, args: argparse.Namespace, sampling: Sampling) -> Data:
    """Reads `args.data`, a file or a folder, and draws a sample that does not depend on the partitions."""
    listed = spark.read.text(args.data, recursiveFileLookup=True).inputFiles()
    kind = args.format or ("parquet" if any(file.endswith((".parquet", ".pq")) for file in listed) else "csv")
    if re.match(r"utf-?16|ucs|unicode", args.encoding or "", re.IGNORECASE):
        raise Failure("Spark cannot cut UTF-16 text into lines. Save the data as UTF-8.", WRONG_CALL)
    context = spark.sparkContext
    partitions = args.partitions or max(
        1, context.defaultParallelism // int(context.getConf().get("spark.task.cpus", "1"))
    )
    _cut(spark, partitions, PARTITION_BYTES[kind], 1024)
    flags = {"decimal": args.decimal, "date-order": args.date_order}
    if kind == "parquet":
        if args.encoding or args.delimiter or args.header_line is not None:
            raise Failure("--encoding, --delimiter and --header-line are for CSV, not Parquet.", WRONG_CALL)
        source = spark.read.parquet(args.data, mergeSchema=True)
        for file in sorted(set(listed) - set(source.inputFiles())):
            raise Failure(
                f"Spark would leave out {_name(file)}. Name subfolders as column=value, or use a pattern."
            )
        text = F.concat_ws(",", *map(_cell, source.schema.fields))
        census = _take_census(spark, source, text, F.col("_metadata.row_index"))
    else:
        census = _csv_census(spark, args, partitions)
    if census.count == 0:
        raise Failure(f"{args.data} has no rows.")
    files = [_name(file) for file in census.files]
    header: bytes | None
    if kind == "parquet":
        drawn = _draw(census, sampling, 0)[1] if sampling.rows else []
        line, above = 0, 0
        header = ",".join('"' + name.replace('"', '""') + '"' for name in source.columns).encode()
        flags |= {"delimiter": ",", "decimal": args.decimal or "."}
    else:
        tops, drawn = _draw(census, sampling, max(2, args.header_line or 0))
        line, header, delimiter = _csv_header(tops, files, args)
        above = sum(place & LINE_MASK <= line for place, _ in tops)
        flags |= {"delimiter": delimiter, "encoding": args.encoding}
    given = [f"--{name}={value}" for name, value in flags.items() if value]
    given += [f"--header-line={int(header is not None)}", *(f"--missing={text}" for text in args.missing)]
    layout = Layout(files, "row" if kind == "parquet" else "line", header, given)
    sample = [(place, text) for place, text in drawn if place & LINE_MASK > line and layout.is_record(text)]
    return Data(
        layout,
        census.records.where(F.col("place").bitwiseAND(LINE_MASK) > line),
        census.count - above,
        sample[: sampling.rows],
    )
