"""Compiles the Cython modules: into the wheel, or beside their sources for an editable install."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Compile(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        folder = Path(self._folder.name)
        # In a copy, so that the generated C++ stays out of the checkout.
        shutil.copytree(Path(self.root, "crawler"), folder / "crawler", ignore=shutil.ignore_patterns("*.so"))
        command = [sys.executable, "-m", "Cython.Build.Cythonize", "--inplace", *map(str, folder.rglob("*.pyx"))]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            raise RuntimeError(f"{done.stdout}\ntld-census needs a C++ compiler and Python's headers.")
        for library in (folder / "crawler").rglob("*.so"):
            place = library.relative_to(folder)
            if version == "editable":
                Path(self.root, place).unlink(missing_ok=True)  # A running process keeps the old one.
                shutil.copy(library, Path(self.root, place))
            else:
                build_data["force_include"][str(library)] = str(place)
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
