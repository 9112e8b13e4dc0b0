"""Runs several jobs in one session, since Spark is slow to start. It saves their exit codes and output."""

import io
import json
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

scripts = Path(__file__).resolve().parents[2] / "spark"
sys.path.insert(0, str(scripts))
plan = json.loads(Path("plan.json").read_text())
spark = SparkSession.builder.getOrCreate()

# Two files as pandas writes them: with an index, and with types that Spark lacks or prints differently.
cells = [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]
types = {
    "age": pa.float32(),
    "dose": pa.decimal128(9, 3),
    "seen": pa.timestamp("ns"),
    "smoker": pa.bool_(),
    "died": pa.int32(),
}
columns = {
    name: pa.array(texts, pa.string()).cast(types.get(name, pa.string()))
    for name, texts in zip(plan["names"], zip(*cells))
}
columns["marker"] = [[row % 7 / 2, row % 3 / 4] for row in range(len(cells))]
columns["number"] = columns["__index_level_0__"] = list(range(len(cells)))
table = pa.table(columns, metadata={"pandas": json.dumps({"index_columns": ["number"]})})
Path("table").mkdir()
pq.write_table(table, "whole.parquet")
pq.write_table(table[:700], "table/a.parquet")
pq.write_table(table[700:], "table/b.parquet")

results = {}
for name, (script, *args) in plan["jobs"].items():
    sys.argv = [script, *args]
    with io.StringIO() as printed, redirect_stdout(printed), redirect_stderr(printed):
        try:
            runpy.run_path(str(scripts / script), run_name="__main__")
        except SystemExit as end:
            results[name] = {"status": end.code, "stdout": printed.getvalue()}
results["scoredParquet"] = [row.asDict() for row in spark.read.parquet(plan["scoredParquet"]).collect()]
Path("results.json").write_text(json.dumps(results))
