"""Count a log by item and star, and nothing else: LOG.parquet"""

import sys

import polars as pl

pl.scan_parquet(sys.argv[1]).group_by("item_id", "rating").len().collect(engine="streaming")
