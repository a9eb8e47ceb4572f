"""A PostGIS server of the tests' own, from conda-forge, on a Unix socket in a temporary folder."""

import contextlib
import os
import secrets
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

_PACKAGES = ("postgresql=18.6", "postgis=3.6.3")
_NOBODY = 65534
_PORT = 54329  # only names the socket's file


class Database:
    def __init__(self, folder):
        self.folder = folder
        self.password = f"secret-{secrets.token_hex(8)}"

    def source(self, table, password=None, host=None):
        """A table, as a script names it for an input or an output."""
        login = f"user='analyst' password='{password or self.password}'"
        address = f"host='{host or self.folder / 'data'}' port={_PORT}"
        return f'postgres://dbname=\'postgres\' {address} {login} table="public"."{table}" (geom)'

    def sql(self, query):
        login = ["-h", self.folder / "data", "-p", str(_PORT), "-U", "analyst", "-d", "postgres"]
        command = [self.folder / "programs/bin/psql", "-XAt", *login, "-c", query]
        done = subprocess.run(command, env={"PGPASSWORD": self.password}, capture_output=True, text=True, check=True)
        return done.stdout.splitlines()

    def tables(self):
        return set(self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))


@contextlib.contextmanager
def server():
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None or os.name != "posix":
        pytest.skip("PostGIS is installed with micromamba, mamba or conda, on Linux or macOS")
    # PostgreSQL refuses to run as root, and another user may not be able to enter the checkout or pytest's folders.
    user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="postgis-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        programs, data, database = folder / "programs", folder / "data", Database(folder)
        channel = ["--override-channels", "--channel", "conda-forge"]
        outside_qgis = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        create = [tool, "create", "--yes", "--quiet", "--prefix", programs, *channel, *_PACKAGES]
        subprocess.run(create, check=True, env=outside_qgis, umask=0o022)
        data.mkdir()
        (folder / "password").write_text(database.password)
        for path in (data, folder / "password") if user else ():
            os.chown(path, _NOBODY, _NOBODY)
        options = {"cwd": folder, "env": {"PROJ_DATA": str(programs / "share/proj")}, **user}
        login = ["-U", "analyst", "--auth=scram-sha-256", f"--pwfile={folder / 'password'}"]
        subprocess.run([programs / "bin/initdb", "-D", data, *login, "-E", "UTF8", "--no-sync"], check=True, **options)
        listening = ["-c", "listen_addresses=", "-k", data, "-p", str(_PORT)]
        with subprocess.Popen([programs / "bin/postgres", "-D", data, "-F", *listening], **options) as process:
            try:
                while subprocess.run([programs / "bin/pg_isready", "-q", "-h", data, "-p", str(_PORT)]).returncode:
                    assert process.poll() is None, "PostgreSQL did not start"
                    time.sleep(0.05)
                database.sql("CREATE EXTENSION postgis")
                yield database
            finally:
                process.send_signal(subprocess.signal.SIGINT)  # without waiting for QGIS's pooled connections
