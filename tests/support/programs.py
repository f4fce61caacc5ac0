"""Programs that tests start for themselves."""

import os
import shutil
from pathlib import Path

import pytest


def require(program):
    """The program's path. Without it the test is skipped, or under CI fails."""
    debian_postgres = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    path = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], *debian_postgres]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path
