"""Read the shards and write them out again, and nothing else: SHARDS_FOLDER OUT.csv"""

import sys
from pathlib import Path

import polars as pl

folder, output = sys.argv[1:]
shards = [pl.read_csv(path, infer_schema=False) for path in sorted(Path(folder).glob("*.csv"))]
pl.concat(shards, how="diagonal").write_csv(output)
