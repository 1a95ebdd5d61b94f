"""The engines, one module each."""

from truestars.export.sql.dialect import Dialect
from truestars.export.sql.dialects.duckdb import DuckDB
from truestars.export.sql.dialects.mysql import MySQL
from truestars.export.sql.dialects.postgresql import PostgreSQL
from truestars.export.sql.dialects.spark import Spark
from truestars.export.sql.dialects.sqlite import SQLite

BY_NAME: dict[str, Dialect] = {
    "postgresql": PostgreSQL(),
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "mysql": MySQL(),
    "spark": Spark(),
}
