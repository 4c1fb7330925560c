"""The built wheel holds the whole product, and runs away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ("tui", "presets", "solvers")


def test_the_wheel_is_complete_and_runs(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)

    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert {f"fitscope/{name}" for name in files} <= set(zipfile.ZipFile(wheel).namelist())
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)

    # -S skips the editable install's import hook, and leaves the dependencies on the path.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    keys = {"PYTHONPATH": path, "FITSCOPE_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-S", site / "bin" / "fitscope", "--preset", "iris-tree", "--json"]
    output = subprocess.check_output(command, cwd=site / "bin", env=os.environ | keys)
    assert json.loads(output)["metrics"]["train"]["accuracy"] == pytest.approx(116 / 120)
