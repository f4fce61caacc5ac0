"""PostgreSQL and Redis servers of a test's own, on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support.programs import require


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    """The limit only ends a test that would hang."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self):
        self._pg_ctl, self.port, self._made = require("pg_ctl"), free_port(), 0
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        if self._user:
            os.chown(self._folder, self._user, -1)
        self._control("init", "-o", "--no-sync -A trust -U census -E UTF8 --locale=C.UTF-8")

    def _control(self, *arguments):
        command = [self._pg_ctl, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._control("start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self):
        if is_listening(self.port):
            self._control("stop", "-w", "-m", "immediate")

    def new_database(self):
        self._made += 1
        self._execute(f"CREATE DATABASE store{self._made}")
        return f"postgresql://census@127.0.0.1:{self.port}/store{self._made}"

    def drop_database(self, url):
        """Files that have not reached the disk yet are far quicker to delete."""
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement):
        import psycopg

        with psycopg.connect(f"postgresql://census@127.0.0.1:{self.port}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)


class Redis:
    def __init__(self, *options):
        self._program, self.port, self._options = require("redis-server"), free_port(), options
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [self._program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", "", *self._options]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
