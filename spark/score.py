"""Scores a data set on Spark with an extreme-logistic model, as `elr predict` does."""

from __future__ import annotations

import sys

sys.dont_write_bytecode = True

import argparse
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from elr_command import WRONG_CALL, Elr, Failure, Feed, Record, feed_of, open_elr
from elr_data import Data, Sampling, read_data
from elr_job import (
    ByPartition,
    add_shared_flags,
    count_rows,
    read_file,
    report,
    run_job,
    show_result,
    show_warnings,
    start_spark,
    task,
    threads_flag,
)
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import types as T

CHUNK_BYTES = 1 << 20
# Enough rows to show how the columns are written.
TRIAL_ROWS = 1000


def parse_arguments() -> argparse.Namespace:
    usage = "spark-submit score.py MODEL DATA --keep ID --out FOLDER"
    parser = argparse.ArgumentParser(usage=usage, description=__doc__, allow_abbrev=False)
    parser.add_argument("model", help="a saved model, on the driver")
    add_shared_flags(parser)
    parser.add_argument(
        "--out", required=True, help="a new folder: Parquet if its name ends in .parquet, else CSV"
    )
    parser.add_argument(
        "--keep", action="append", default=[], help="columns to copy to the output, such as an id"
    )
    return parser.parse_args()


def check_output(spark: SparkSession, folder: str) -> None:
    """An empty folder will do: a failed job leaves one."""
    # Spark refuses to read a path that does not exist.
    with suppress(AnalysisException):
        if spark.read.text(folder, recursiveFileLookup=True).inputFiles():
            raise Failure(f"{folder} already holds data; write the scores somewhere else.", WRONG_CALL)


def output_schema(elr: Elr, call: list[str], data: Data) -> T.StructType:
    """Scores a few rows to learn the columns. Kept cells and labels are text."""
    lines = elr.run(call, Feed(data.layout, data.sample)).split("\n")
    if not lines[0]:
        raise Failure("The data has no rows.")
    numbers = {
        name: type(value) in (int, float) and name != "label" for name, value in json.loads(lines[0]).items()
    }
    return T.StructType(
        [
            T.StructField(name, T.DoubleType() if is_number else T.StringType())
            for name, is_number in numbers.items()
        ]
    )


def count_csv_rows(text: IO[bytes]) -> int:
    """The line ends that are not inside quotes, less the header's."""
    rows, inside = -1, 0
    while chunk := text.read(CHUNK_BYTES):
        pieces = chunk.split(b'"')
        rows += sum(piece.count(b"\n") for piece in pieces[inside::2])
        inside = (inside + len(pieces) - 1) % 2
    return rows


def main() -> None:
    args = parse_arguments()
    model, node = read_file(args.model), args.node
    as_parquet = args.out.rstrip("/").endswith(".parquet")
    with open_elr(node) as elr:
        if json.loads(elr.run(["inspect", "--json", "--", args.model])).get("kind") in (None, "spec", "sums"):
            raise Failure(f"{args.model} is not a model.", WRONG_CALL)
        spark = start_spark("elr score")
        check_output(spark, args.out)
        data = read_data(spark, args, Sampling(TRIAL_ROWS * as_parquet, "1", False))
        flags = [threads_flag(spark), *(f"--keep={names}" for names in args.keep), *["--json"] * as_parquet]
        schema = (
            output_schema(elr, ["predict", elr.path("model", model), "-", *flags], data)
            if as_parquet
            else None
        )
    layout = data.layout
    reports = spark.sparkContext.accumulator({}, ByPartition())
    shared = spark.sparkContext.broadcast(model)

    def score(index: int, rows: Iterable[Record]) -> Iterator[bytes]:
        feed = feed_of(layout, rows)
        if feed is None:
            return
        with task(f"partition {index}", node) as elr:
            with elr.output(["predict", elr.path("model", shared.value), "-", *flags], feed) as out:
                reports.add(
                    {index: report(feed, sum(1 for _ in out) if as_parquet else count_csv_rows(out), elr)}
                )
                out.seek(0)
                if as_parquet:
                    yield from out
                # Spark ends each piece of text with a line end, so one piece may hold many lines.
                while lines := out.readlines(CHUNK_BYTES):
                    yield b"".join(lines)[:-1]

    scored = data.records.rdd.mapPartitionsWithIndex(score)
    if schema:
        table = spark.read.json(scored.map(bytes.decode), schema, mode="FAILFAST")
    else:
        table = spark.createDataFrame(scored.map(lambda text: (text.decode(),)), "value string")
    table.write.save(args.out, "parquet" if schema else "text", "append")
    rows = count_rows(data, reports.value)
    show_warnings(reports.value, [])
    show_result(args, {"rows": rows}, f"Scored {rows:,} rows into {args.out}.")


if __name__ == "__main__":
    run_job(main)
