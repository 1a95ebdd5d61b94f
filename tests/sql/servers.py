"""Real servers on loopback, each in a folder of its own and stopped when its block ends."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

HOST = "127.0.0.1"
PASSWORD = secrets.token_hex(16)


def program(*names):
    """Debian keeps the servers' programs off an ordinary user's PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", *map(str, versions)])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    pytest.skip(f"{names[0]} is not installed")


def _free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@contextmanager
def _home():
    """A folder, and how to run as its owner: neither server will run as root."""
    with tempfile.TemporaryDirectory(prefix="truestars-") as folder:
        owner = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            owner["user"] = "nobody"
        yield Path(folder), owner


@contextmanager
def _running(command, home, owner, connect, refused, stop):
    with (home / "log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, **owner)
    try:
        deadline = time.monotonic() + 60
        while True:
            try:
                connect().close()
                break
            except refused:
                if server.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"The server did not start:\n{(home / 'log').read_text()}")
                time.sleep(0.05)
        yield
    finally:
        server.send_signal(stop)
        server.wait()


@contextmanager
def postgresql():
    """Yield the keywords that connect to a new server."""
    psycopg = pytest.importorskip("psycopg")
    initdb = Path(program("initdb")).resolve()
    with _home() as (home, owner):
        (home / "password").write_text(PASSWORD)
        (home / "password").chmod(0o644)
        setup = "-D data -U tester --pwfile=password -A password -E UTF8 --no-locale --no-sync"
        subprocess.run([initdb, *setup.split()], check=True, capture_output=True, **owner)
        port = _free_port()
        address = {"host": HOST, "port": port, "user": "tester", "password": PASSWORD}
        command = [initdb.with_name("postgres"), *f"-D data -F -h {HOST} -p {port} -k".split(), ""]

        def connect():
            return psycopg.connect(dbname="postgres", **address)

        with _running(command, home, owner, connect, psycopg.OperationalError, signal.SIGINT):
            yield address


@contextmanager
def mariadb():
    """Yield the keywords that connect to a new server."""
    pymysql = pytest.importorskip("pymysql")
    install, server = program("mariadb-install-db"), program("mariadbd")
    with _home() as (home, owner):
        common = ["--no-defaults", f"--datadir={home}/data", "--innodb-log-file-size=32M"]
        subprocess.run(
            [install, *common, "--skip-test-db"], check=True, capture_output=True, **owner
        )
        (home / "init.sql").write_text(
            f"GRANT ALL ON *.* TO tester@'{HOST}' IDENTIFIED BY '{PASSWORD}';\n"
        )
        (home / "init.sql").chmod(0o644)
        port = _free_port()
        address = {"host": HOST, "port": port, "user": "tester", "password": PASSWORD}
        command = [server, *common, f"--bind-address={HOST}", f"--port={port}"]
        command += [f"--socket={home}/socket", f"--init-file={home}/init.sql"]
        command += ["--skip-name-resolve", "--innodb-flush-log-at-trx-commit=0"]

        def connect():
            return pymysql.connect(**address)

        with _running(command, home, owner, connect, pymysql.OperationalError, signal.SIGTERM):
            yield address


@contextmanager
def spark(master="local-cluster[2,1,1024]", quick_start=True):
    """Yield a session with two executors in processes of their own, or the one that is running."""
    pyspark = pytest.importorskip("pyspark")
    program("java")
    from pyspark.sql import SparkSession

    if running := SparkSession.getActiveSession():
        yield running
        return
    with (
        tempfile.TemporaryDirectory(prefix="truestars-") as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        # Workers keep their logs under SPARK_HOME, which should not be the installed package.
        home = Path(folder, "home")
        home.mkdir()
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(Path(pyspark.__file__).with_name(part))
        (home / "RELEASE").touch()
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", HOST)
        patch.setenv("SPARK_LOCAL_HOSTNAME", HOST)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        java = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC" if quick_start else ""
        settings = {
            "spark.master": master,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.driver.extraJavaOptions": java,
            "spark.executor.extraJavaOptions": java,
            "spark.driver.memory": "1g" if quick_start else "4g",
            "spark.local.dir": folder,
            "spark.sql.warehouse.dir": f"{folder}/warehouse",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.codegen.fallback": "false",  # code too large to compile is a failure
        }
        session = SparkSession.builder.config(map=settings).getOrCreate()
        gateway = session.sparkContext._gateway
        try:
            yield session
        finally:
            session.stop()
            gateway.shutdown()
            gateway.proc.stdin.close()  # the JVM leaves when its input ends
            gateway.proc.wait()
            pyspark.SparkContext._gateway = pyspark.SparkContext._jvm = None
