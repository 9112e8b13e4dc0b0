"""CSV or Parquet as a data frame of rows, each with its place. Spark never parses a CSV cell; `elr` does."""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from math import sqrt

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from elr_command import WRONG_CALL, Failure
from elr_feed import LINE_BITS, LINE_MASK, CsvLayout, Layout, ParquetLayout
from elr_files import display_name, list_files, parquet_footer, pattern_for
from py4j.protocol import Py4JJavaError
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

# A partition is copied to the executor's disk, and Parquet grows several times when it is unpacked.
PARTITION_BYTES = {"csv": 1 << 30, "parquet": 1 << 28}
LARGER_THAN_ANY_FILE = 1 << 44
# `elr` refuses a longer row, so an unclosed quote need not be followed further.
RECORD_BYTES = 1 << 26

# A line's place and its text.
Line = tuple[int, bytes]


@dataclass(frozen=True)
class Sampling:
    rows: int
    seed: str
    # Rows with ids differ in their content. Others may not, and equal rows must not be drawn together.
    by_content: bool
    most_bytes: int | None = None


@dataclass(frozen=True)
class Data:
    layout: Layout
    # The columns are those that elr_feed.py describes. There are `count` rows, blank ones included, and no header.
    records: DataFrame
    count: int
    sample: pa.Table


@dataclass(frozen=True)
class _Census:
    files: list[str]
    records: DataFrame
    count: int
    size: int
    open_quotes: bool


def _take_census(
    spark: SparkSession, source: DataFrame, content: list[Column], position: Column, size: Column, quotes: Column
) -> _Census:
    """Counts the rows of each block that Spark cuts a file into, and so numbers every row in its file."""
    # The columns get names of our own, which none of the user's can clash with.
    names = [f"content{at}" for at in range(len(content))]
    rows = source.select(
        F.col("_metadata.file_path").alias("file"),
        F.col("_metadata.file_block_start").alias("start"),
        position.alias("position"),
        size.alias("size"),
        quotes.alias("quotes"),
        *(column.alias(name) for column, name in zip(content, names)),
    )
    totals = F.min("position"), F.count("*"), F.sum("size"), F.max(F.col("quotes") % 2)
    blocks = sorted(rows.groupBy("file", "start").agg(*totals).collect())
    files: list[str] = []
    shifts = []
    for file, own in groupby(blocks, lambda block: block[0]):
        place = (len(files) << LINE_BITS) + 1
        files.append(display_name(file))
        for _, start, first, count, _, _ in own:
            shifts.append({"file": file, "start": start, "shift": place - first})
            place += count
    # As JSON, since a table made of Python's rows would start a Python worker in every pass.
    table = F.from_json(F.lit(json.dumps(shifts)), "array<struct<file: string, start: long, shift: long>>")
    known = spark.range(0, 1, 1, 1).select(F.inline(table))
    records = rows.join(F.broadcast(known), ["file", "start"]).select(
        (F.col("position") + F.col("shift")).alias("place"), *names
    )
    count, total, odd = (sum(block[at] for block in blocks) for at in (3, 4, 5))
    return _Census(files, records, count, total, odd > 0)


def _join_lines(lines: Iterable[Line], delimiter: str | None) -> Iterator[Line]:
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


def _csv_census(spark: SparkSession, pattern: str, args: argparse.Namespace, partitions: int) -> _Census:
    source = spark.read.text(pattern, recursiveFileLookup=True)
    size = F.octet_length("value")
    quotes = size - F.octet_length(F.replace("value", F.lit('"')))
    measures = [F.col("value").cast("binary")], F.monotonically_increasing_id(), size, quotes
    census = _take_census(spark, source, *measures)
    if not census.open_quotes:
        return census
    # A cut could fall inside a quoted cell, so each file goes whole to one task.
    _cut(spark, 1, LARGER_THAN_ANY_FILE, LARGER_THAN_ANY_FILE)
    whole = _take_census(spark, source, *measures)
    delimiter = args.delimiter
    lines = whole.records.rdd.map(lambda row: (row[0], bytes(row[1])))
    joined = lines.mapPartitions(lambda own: _join_lines(own, delimiter))
    joined = joined.coalesce(max(partitions, whole.size // PARTITION_BYTES["csv"]))
    records = spark.createDataFrame(joined, "place long, text binary", verifySchema=False)
    return _Census(whole.files, records, records.count(), whole.size, True)


def _csv_header(
    tops: list[Line], files: list[str], args: argparse.Namespace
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


def _draw(census: _Census, sampling: Sampling, top_lines: int) -> tuple[pa.Table, pa.Table]:
    """In one pass: each file's first lines, and a few more than enough rows of least hash, in its order."""
    wanted = sampling.rows
    if sampling.most_bytes:
        wanted = min(wanted, sampling.most_bytes * census.count // max(census.size, 1))
    share = min(1.0, (wanted + 6 * sqrt(wanted) + 50) / census.count) if wanted else 0.0
    # Spark cannot hash a map.
    content = [name for name, kind in census.records.dtypes[1:] if "map<" not in kind]
    hashed = F.xxhash64(F.lit(sampling.seed), *(content if sampling.by_content else ["place"]))
    bar = int(share * (1 << 62))
    rows = census.records.withColumn("rank", F.shiftrightunsigned(hashed, 2))
    rows = rows.where((F.col("place").bitwiseAND(LINE_MASK) <= top_lines) | (F.col("rank") < bar))
    if not wanted and len(census.files) == 1:
        # The pass can then stop after the first lines.
        rows = rows.limit(top_lines)
    found = rows.toArrow()
    tops = found.filter(pc.less_equal(_lines_of(found), top_lines)).sort_by("place")
    drawn = found.filter(pc.less(found["rank"], bar)).sort_by([("rank", "ascending"), ("place", "ascending")])
    return tops, drawn.drop_columns("rank")


def _lines_of(rows: pa.Table) -> pa.ChunkedArray:
    return pc.bit_wise_and(rows["place"], LINE_MASK)


def _reading_flags(args: argparse.Namespace, **others: object) -> list[str]:
    flags = {"decimal": args.decimal, "date-order": args.date_order, **others}
    return [
        *(f"--{name}={value}" for name, value in flags.items() if value),
        *(f"--missing={text}" for text in args.missing),
        *(f"--not-missing={text}" for text in args.not_missing),
    ]


def _read_csv(census: _Census, args: argparse.Namespace, sampling: Sampling) -> Data:
    first, drawn = _draw(census, sampling, max(2, args.header_line or 0))
    tops = list(zip(first[0].to_pylist(), first[1].to_pylist()))
    line, header, delimiter = _csv_header(tops, census.files, args)
    flags = _reading_flags(args, delimiter=delimiter, encoding=args.encoding)
    flags.append(f"--header-line={int(header is not None)}")
    layout = CsvLayout(census.files, flags, header, census.open_quotes)
    is_record = layout.is_record(drawn[1].cast(pa.binary()).combine_chunks())
    return Data(
        layout,
        census.records.where(F.col("place").bitwiseAND(LINE_MASK) > line),
        census.count - sum(place & LINE_MASK <= line for place, _ in tops),
        drawn.filter(pc.and_(pc.greater(_lines_of(drawn), line), is_record))[: sampling.rows],
    )


def _size_of(column: Column, kind: T.DataType) -> Column:
    """About how many bytes a cell takes in memory."""
    if isinstance(kind, (T.StringType, T.BinaryType)):
        return F.coalesce(F.octet_length(column), F.lit(0)) + 4
    return 8 * F.greatest(F.size(column), F.lit(1)) if isinstance(kind, T.ArrayType) else F.lit(8)


def _open_parquet(spark: SparkSession, pattern: str, listed: list[str]) -> DataFrame:
    # Spark has no type for times in nanoseconds, which pandas writes. The feed gives them their type back.
    spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", True)
    try:
        source = spark.read.parquet(pattern, mergeSchema=True)
    except Py4JJavaError as error:
        cause = error.java_exception
        while cause.getCause():
            cause = cause.getCause()
        raise Failure(f"Spark cannot read the Parquet data: {cause.getMessage()}") from None
    for file in sorted(set(listed) - set(source.inputFiles())):
        advice = "Name subfolders as column=value, or use a pattern."
        raise Failure(f"Spark would leave out {display_name(file)}. {advice}")
    return source


def _parquet_layout(
    spark: SparkSession, source: DataFrame, listed: list[str], files: list[str], flags: list[str]
) -> ParquetLayout:
    """Reads the files' own schemas until each column that may hold times as whole numbers has been seen."""
    doubtful = {name for name, kind in source.dtypes if "bigint" in kind}
    stored: dict[str, pa.DataType] = {}
    metadata: dict[bytes, bytes] = {}
    for file in listed:
        schema = pq.read_schema(pa.BufferReader(parquet_footer(spark, file)))
        stored = dict(zip(schema.names, schema.types)) | stored
        metadata = (schema.metadata or {}) | metadata
        if doubtful <= stored.keys():
            break
    return ParquetLayout(files, flags, source.columns, stored, metadata)


def _parquet_census(spark: SparkSession, source: DataFrame) -> _Census:
    columns = [F.col("`" + name.replace("`", "``") + "`") for name in source.columns]
    sizes = F.array(*(_size_of(column, field.dataType) for column, field in zip(columns, source.schema)))
    size = F.aggregate(sizes, F.lit(0), lambda total, one: total + one)
    return _take_census(spark, source, columns, F.col("_metadata.row_index"), size, F.lit(0))


def read_data(spark: SparkSession, args: argparse.Namespace, sampling: Sampling) -> Data:
    """Reads `args.data`, a file or a folder, and draws a sample that does not depend on the partitions."""
    pattern = pattern_for(spark, args.data)
    listed = list_files(spark, pattern)
    kind = args.format or ("parquet" if any(file.endswith((".parquet", ".pq")) for file in listed) else "csv")
    if re.match(r"utf-?16|ucs|unicode", args.encoding or "", re.IGNORECASE):
        raise Failure("Spark cannot cut UTF-16 text into lines. Save the data as UTF-8.", WRONG_CALL)
    if kind == "parquet" and (args.encoding or args.delimiter or args.header_line is not None):
        raise Failure("--encoding, --delimiter and --header-line are for CSV, not Parquet.", WRONG_CALL)
    context = spark.sparkContext
    partitions = args.partitions or max(
        1, context.defaultParallelism // int(context.getConf().get("spark.task.cpus", "1"))
    )
    _cut(spark, partitions, PARTITION_BYTES[kind], 1024)
    source = _open_parquet(spark, pattern, listed) if kind == "parquet" else None
    census = _csv_census(spark, pattern, args, partitions) if source is None else _parquet_census(spark, source)
    if census.count == 0:
        raise Failure(f"{args.data} has no rows.")
    if source is None:
        return _read_csv(census, args, sampling)
    layout = _parquet_layout(spark, source, listed, census.files, _reading_flags(args))
    sample = _draw(census, sampling, 0)[1][: sampling.rows] if sampling.rows else pa.table({})
    return Data(layout, census.records, census.count, sample)
