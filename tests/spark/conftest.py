import pytest
from sql import servers


@pytest.fixture(scope="session")
def spark():
    with servers.spark() as session:
        yield session


@pytest.fixture
def sent(spark):
    """A Polars frame as a Spark frame in two partitions."""
    return lambda frame: spark.createDataFrame(frame.to_arrow()).repartition(2)
