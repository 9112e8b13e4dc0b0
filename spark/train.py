"""Trains an extreme-logistic model on Spark. Flags not listed here, such as --target, go to `elr spec`."""

from __future__ import annotations

import sys

sys.dont_write_bytecode = True

import argparse
import json
import os
import stat
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from elr_command import WRONG_CALL, Elr, Failure, open_elr
from elr_data import Data, Sampling, read_data
from elr_feed import Feed, feed_of
from elr_job import (
    ByPartition,
    Report,
    add_shared_flags,
    count_rows,
    flags_of,
    partition_index,
    positive,
    read_file,
    report,
    run_job,
    show_result,
    show_warnings,
    start_spark,
    task,
    threads_flag,
)
from pyspark import RDD
from pyspark.sql import SparkSession

SAMPLE_ROWS = 200_000
# The sample goes to the driver, whose memory is 1 GB by default.
SAMPLE_BYTES = 1 << 27
SAMPLE_BATCH_ROWS = 10_000
# How many sums one merge takes, and so the most that reach the driver.
FAN_IN = 8
SOLVE_FLAGS = "gamma", "calibration", "threshold"

# The index of a partition, or of a merge, and its file of sums.
Part = tuple[int, bytes]


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    """The job's own arguments, and the flags for `elr spec`."""
    usage = "spark-submit train.py DATA --out MODEL (--target COLUMN ... | --spec SPEC)"
    parser = argparse.ArgumentParser(usage=usage, description=__doc__, allow_abbrev=False)
    add_shared_flags(parser)
    parser.add_argument("--out", required=True, help="where to save the model, on the driver")
    parser.add_argument("--spec", help="a spec made earlier, in place of a sample")
    parser.add_argument(
        "--sample", type=positive, help=f"the most rows for the spec (default: {SAMPLE_ROWS})"
    )
    parser.add_argument("--save-spec", help="where to save the spec")
    parser.add_argument("--save-sums", help="where to save the sums, for elr update")
    parser.add_argument("--no-rows", action="store_true", help="keep patient rows out of the sums")
    for name in "id", "group", "weights", "seed", *SOLVE_FLAGS:
        parser.add_argument(f"--{name}", help="as in elr")
    args, others = parser.parse_known_args()
    if sys.argv[1] != args.data:
        parser.error("DATA must come first")
    if any(flag.split("=")[0] == "--threads" for flag in others):
        parser.error("in place of --threads, give spark-submit --conf spark.task.cpus=N")
    fixed = others + flags_of(args, "group", "seed", "sample")
    if args.spec and fixed:
        parser.error(f"{fixed[0]} cannot be given with --spec")
    return args, others + flags_of(args, "id", "group", "weights", "seed", *SOLVE_FLAGS) + [
        "--no-rows"
    ] * args.no_rows


def check_writable(path: str) -> None:
    file = Path(path).resolve()
    is_stream = path in ("-", "/dev/stdout", "/dev/stderr") or file.exists() and not file.is_file()
    if is_stream or not file.parent.is_dir():
        raise Failure(f"Cannot write {path}: it must be a file in a folder on the driver's machine.")
    if file.exists() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
        raise Failure(f"Cannot write {path}: it is read-only.")
    try:
        tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as cause:
        raise Failure(f"Cannot write {path}: {cause.strerror}.") from None


def check_call(elr: Elr, args: argparse.Namespace, spec_flags: list[str]) -> None:
    """Finds a wrong call before hours are spent."""
    taken = [Path(path).resolve() for path in (args.data, args.spec) if path]
    for path in filter(None, (args.out, args.save_spec, args.save_sums)):
        full = Path(path).resolve()
        if full in taken or taken[0] in full.parents:
            raise Failure(f"{path} is also an input or another output; write it somewhere else.", WRONG_CALL)
        check_writable(path)
        taken.append(full)
    if args.spec:
        # Every partition would add its rows to sums, and the old rows would count many times.
        if json.loads(elr.run(["inspect", "--json", "--", args.spec])).get("kind") != "spec":
            raise Failure(f"{args.spec} is not a spec.", WRONG_CALL)
        return
    elr.run(["--version"])
    try:
        elr.run(["spec", "-", "--out", elr.path("spec"), *spec_flags])
    except Failure as failure:
        # It has no data, so only a complaint about the flags counts.
        if failure.code == WRONG_CALL:
            raise


def save(path: str, content: bytes) -> None:
    """Replaces the file as `elr` does: once the new one is whole, through any link, with its mode and owner."""
    file = Path(path).resolve()
    partial = Path(f"{file}.{os.urandom(4).hex()}")
    try:
        old = file.stat() if file.exists() else None
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666), "wb") as new:
            if old:
                # Only root may give a file away, but anyone may keep a group that they belong to.
                for owner in -1, old.st_uid:
                    with suppress(OSError):
                        os.fchown(new.fileno(), owner, old.st_gid)
                os.fchmod(new.fileno(), stat.S_IMODE(old.st_mode))
            new.write(content)
            new.flush()
            os.fsync(new.fileno())
        partial.replace(file)
    except OSError as cause:
        raise Failure(f"Cannot write {path}: {cause.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)


def merge(elr: Elr, parts: Iterable[Part]) -> str | None:
    """Adds the parts, and gives the path of their total."""
    paths = sorted(elr.path(f"part-{index:05}.sums", sums) for index, sums in parts)
    if len(paths) < 2:
        return paths[0] if paths else None
    try:
        elr.run(["merge", *paths, "--out", elr.path("total.sums")])
    except Failure as failure:
        raise Failure(str(failure).replace(f"{elr.folder}{os.sep}", ""), failure.code) from None
    elr.warnings[:] = [text.replace(f"{elr.folder}{os.sep}", "") for text in elr.warnings]
    return elr.path("total.sums")


def rows_in(facts: str) -> int:
    """The rows that went into sums, from what `elr` prints of them."""
    sums = json.loads(facts)
    return int(sums["rows"] + sum(sums["leftOut"].values()))


def sum_partitions(
    spark: SparkSession, data: Data, spec: bytes, args: argparse.Namespace
) -> tuple[list[Part], dict[int, Report], int]:
    """Gives the last few sums of the tree, the tasks' reports, and the bytes of sums that were sent."""
    context, layout, node = spark.sparkContext, data.layout, args.node
    flags = [threads_flag(spark), "--json", *flags_of(args, "id", "weights"), *["--no-rows"] * args.no_rows]
    named = not (args.id or args.group)
    reports = context.accumulator({}, ByPartition())
    sent = context.accumulator(0)
    shared = context.broadcast(spec)

    def accumulate(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        feed, index = feed_of(layout, batches), partition_index()
        if feed is None:
            return
        with task(f"partition {index}", node) as elr:
            call = ["accumulate", elr.path("spec", shared.value), "-", "--out", elr.path("sums"), *flags]
            facts = elr.run(call + [f"--shard=partition {index}"] * named, feed)
            reports.add({index: report(feed, rows_in(facts), elr)})
            sums = read_file(elr.path("sums"))
        if feed.sent:
            sent.add(len(sums))
            yield pa.record_batch([[index], [sums]], ["index", "sums"])

    def merged(parts: RDD[Part], offset: int) -> RDD[Part]:
        def merge_group(index: int, own: Iterable[Part]) -> Iterator[Part]:
            with task(f"merge {index}", node) as elr:
                path = merge(elr, own)
                sums = path and read_file(path)
                reports.add({offset + index: Report(0, 0, elr.warnings)})
            if sums:
                sent.add(len(sums))
                yield index, sums

        groups = -(-parts.getNumPartitions() // FAN_IN)
        return parts.partitionBy(groups, lambda index: index % groups).mapPartitionsWithIndex(merge_group)

    parts = data.records.mapInArrow(accumulate, "index long, sums binary").rdd
    tasks = 0
    while parts.getNumPartitions() > FAN_IN:
        tasks += parts.getNumPartitions()
        parts = merged(parts, tasks)
    return parts.collect(), reports.value, sent.value


def main() -> None:
    args, spec_flags = parse_arguments()
    with open_elr(args.node) as elr:
        check_call(elr, args, spec_flags)
        spark = start_spark("elr train")
        started = time.monotonic()
        wanted = 0 if args.spec else args.sample or SAMPLE_ROWS
        sampling = Sampling(wanted, args.seed or "1", bool(args.id), None if args.sample else SAMPLE_BYTES)
        data = read_data(spark, args, sampling)
        read = time.monotonic()
        if not args.spec:
            sample = Feed(data.layout, data.sample.to_batches(SAMPLE_BATCH_ROWS))
            elr.run(["spec", "-", "--out", elr.path("spec"), *spec_flags], sample)
        spec = read_file(args.spec or elr.path("spec"))
        if args.save_spec:
            save(args.save_spec, spec)
        specified = time.monotonic()
        parts, reports, sent = sum_partitions(spark, data, spec, args)
        summed = time.monotonic()
        try:
            rows, total = count_rows(data, reports), merge(elr, parts)
            if total is None:
                raise Failure(f"{args.data} has no rows.")
            held = rows_in(elr.run(["inspect", total, "--json"]))
            if held != rows:
                raise Failure(f"{rows} rows were read, but the sums hold {held}.")
            if args.save_sums:
                save(args.save_sums, read_file(total))
            summary = elr.run(
                ["solve", total, f"--out={args.out}", *flags_of(args, *SOLVE_FLAGS), *["--json"] * args.json]
            )
        finally:
            show_warnings(reports, elr.warnings)
    partitions = sum(one.rows > 0 for one in reports.values())
    facts: dict[str, object] = {
        "rows": rows,
        "partitions": partitions,
        "sampleRows": len(data.sample),
        "bytes": {"sample": data.sample.nbytes, "spec": len(spec), "sums": sent},
        "seconds": {
            "survey": read - started,
            "spec": specified - read,
            "accumulate": summed - specified,
            "solve": time.monotonic() - summed,
        },
        "model": json.loads(summary) if args.json else None,
    }
    show_result(
        args,
        facts,
        f"Read {rows:,} rows in {partitions} partition{'s' * (partitions > 1)}.\n{summary.rstrip()}",
    )


if __name__ == "__main__":
    run_job(main)
