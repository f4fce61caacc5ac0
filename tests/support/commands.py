"""Run the commands as their users do."""

import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner


def command_line(*arguments, program="tld-census"):
    return [str(Path(sys.executable).with_name(program)), *map(str, arguments)]


def run(*arguments, program="tld-census", env=None, status=0, **options):
    """The installed command, in a process of its own. It must end with `status`, unless that is None."""
    done = subprocess.run(
        command_line(*arguments, program=program),
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        check=False,
        **options,
    )
    assert status is None or done.returncode == status, done.stderr
    return done


def invoke(*arguments, env=None):
    """The output of a command run in this process, which is far quicker. Its errors are raised."""
    from registry.cli.main import tld_census

    result = CliRunner().invoke(tld_census, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def export(db, *options):
    lines = invoke("export", "--db", db, "--format", "jsonl", *options).splitlines()
    return {record["domain"]: record for record in map(json.loads, lines)}
