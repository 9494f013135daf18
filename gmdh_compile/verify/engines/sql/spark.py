"""Spark in local mode, on the loopback interface."""

import os
import shutil
from pathlib import Path

import pyarrow.parquet as pq
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from gmdh_compile.verify.engines.sql.arrow import arrow_table
from gmdh_compile.verify.engines.sql.database import SCRATCH_TABLE, Columns, Database, Result
from gmdh_compile.verify.trial import EngineAbsentError

LOCAL = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
}


class Connection(Database):
    errors = (PySparkException, Py4JError)

    def __init__(self, folder: Path, url: str | None) -> None:
        if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise EngineAbsentError("Spark needs Java: install version 17 or later")
        self._file = folder / "rows.parquet"
        # A session that the caller already has is theirs to configure and to stop.
        theirs = SparkSession.getActiveSession()
        self._own = theirs is None
        settings = {**LOCAL, "spark.sql.warehouse.dir": str(folder / "warehouse")}
        self.connection = theirs or SparkSession.Builder().config(map=dict(settings)).getOrCreate()

    def version(self) -> str:
        return f"Spark {self.connection.version}"

    def load(self, columns: Columns) -> list[str]:
        pq.write_table(arrow_table({f"c{k}": values for k, values in enumerate(columns.values())}), self._file)
        self.connection.read.parquet(self._file.absolute().as_uri()).toDF(*columns).createOrReplaceTempView(
            SCRATCH_TABLE
        )
        return [SCRATCH_TABLE]

    def _execute(self, sql: str) -> Result:
        frame = self.connection.sql(sql)
        return Result(frame.columns, frame.collect())

    def close(self) -> None:
        self.connection.catalog.dropTempView(SCRATCH_TABLE)
        if self._own:
            self.connection.stop()
