"""Print pip constraints that hold each dependency to the lower bound in pyproject.toml."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["figures"]:
    specifier, separator, marker = requirement.partition(";")
    bound = re.match(r"([\w.-]+).*?>=\s*([\w.]+)", specifier)
    if not bound:
        sys.exit(f"{requirement} has no lower bound. Give it one with >= in pyproject.toml.")
    print(f"{bound[1]}=={bound[2]}{separator}{marker}")
