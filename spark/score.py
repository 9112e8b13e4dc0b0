"""Scores a data set on Spark with an extreme-logistic model, as `elr predict` does."""

from __future__ import annotations

import sys

sys.dont_write_bytecode = True

import argparse
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

import pyarrow as pa
from elr_command import WRONG_CALL, Elr, Failure, open_elr
from elr_data import Data, Sampling, read_data
from elr_feed import Feed, feed_of
from elr_files import escaped
from elr_job import (
    ByPartition,
    add_shared_flags,
    count_rows,
    partition_index,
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
from pyspark.sql import functions as F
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
    args = parser.parse_args()
    if args.out in ("-", "/dev/stdout"):
        parser.error("--out must be a folder, since each partition writes a file of its own")
    return args


def check_output(spark: SparkSession, folder: str) -> None:
    """An empty folder will do: a failed job leaves one."""
    # Spark refuses to read a path that does not exist.
    with suppress(AnalysisException):
        if spark.read.text(escaped(folder), recursiveFileLookup=True).inputFiles():
            raise Failure(f"{folder} already holds data; write the scores somewhere else.", WRONG_CALL)


def output_schema(elr: Elr, call: list[str], keep: list[str], data: Data) -> T.StructType:
    """Scores a few rows to learn the columns. Kept cells and labels are text."""

    def first_row(flags: list[str]) -> dict[str, object]:
        line = elr.run([*call, *flags], Feed(data.layout, data.sample.to_batches())).split("\n")[0]
        if not line:
            raise Failure("The data has no rows.")
        return json.loads(line)

    scores = first_row([])
    numbers = {name for name, value in scores.items() if type(value) in (int, float) and name != "label"}
    return T.StructType(
        [
            T.StructField(name, T.DoubleType() if name in numbers else T.StringType())
            for name in (first_row(keep) if keep else scores)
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
        flags = [threads_flag(spark), *["--json"] * as_parquet]
        keep = [f"--keep={names}" for names in args.keep]
        trial = ["predict", elr.path("model", model), "-", *flags]
        schema = output_schema(elr, trial, keep, data) if as_parquet else None
    layout = data.layout
    reports = spark.sparkContext.accumulator({}, ByPartition())
    shared = spark.sparkContext.broadcast(model)

    def score(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Gives the lines of `elr predict`, many to a row. Spark ends each row of text with a line end."""
        feed, index = feed_of(layout, batches), partition_index()
        if feed is None:
            return
        with task(f"partition {index}", node) as elr:
            with elr.output(["predict", elr.path("model", shared.value), "-", *flags, *keep], feed) as out:
                reports.add(
                    {index: report(feed, sum(1 for _ in out) if as_parquet else count_csv_rows(out), elr)}
                )
                out.seek(0)
                while text := out.read(CHUNK_BYTES) + out.readline():
                    yield pa.record_batch([pa.array([text[:-1]], pa.string())], ["value"])

    table = data.records.mapInArrow(score, "value string")
    if schema:
        lines = table.select(F.explode(F.split("value", "\n")).alias("line"))
        table = lines.select(F.from_json("line", schema, {"mode": "FAILFAST"}).alias("row")).select("row.*")
    table.write.save(args.out, "parquet" if schema else "text", "append")
    rows = count_rows(data, reports.value)
    show_warnings(reports.value, [])
    show_result(args, {"rows": rows}, f"Scored {rows:,} rows into {args.out}.")


if __name__ == "__main__":
    run_job(main)
