"""Compiles the hottest modules of a wheel with mypyc. They are ordinary Python, and run as such in a checkout."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_MYPY_OPTIONS = ("--config-file=", "--ignore-missing-imports", "--follow-imports=silent")


class Compile(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        if version == "editable":  # A compiled module would hide each edit to its source.
            return
        folder = Path(self._folder.name)
        for package in self.build_config.packages:
            shutil.copytree(Path(self.root, package), folder / package, ignore=shutil.ignore_patterns("*.npz"))
        command = [sys.executable, "-m", "mypyc", *_MYPY_OPTIONS, *self.config["modules"]]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            self.app.display_warning(f"{done.stdout}\nNothing was compiled: tld-census will work, but more slowly.")
            return
        for library in folder.rglob("*.so"):
            if (place := library.relative_to(folder)).parts[0] != "build":
                build_data["force_include"][str(library)] = str(place)
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
