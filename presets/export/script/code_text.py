"""Pieces of Python source. Users' text goes in only through `comment` and `constant`."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pprint import pformat

WIDTH = 100


def comment(text: str) -> str:
    """Wrap text as a comment, without any character that could end the comment and begin code."""
    safe = "".join(c if c.isprintable() else " " for c in text)
    safe = re.sub("coding(?=[:=])", "coding ", safe)  # or Python takes it for the file's encoding
    return textwrap.fill(safe, WIDTH - 4, initial_indent="# ", subsequent_indent="# ")


def constant(name: str, value: object) -> str:
    """Write an assignment of a literal."""
    width = 10_000 if isinstance(value, str) else WIDTH - len(name) - 3
    text = pformat(value, width=width, compact=True, sort_dicts=False)
    return f"{name} = " + text.replace("\n", "\n" + " " * (len(name) + 3))


def call(function: str, arguments: Sequence[str]) -> str:
    """Write a call on one line if it fits, and otherwise with a line for each argument."""
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= WIDTH - 18 and "\n" not in line:
        return line
    return f"{function}(\n" + "".join(indented(f"{argument},\n") for argument in arguments) + ")"


def indented(code: str) -> str:
    return textwrap.indent(code, "    ")


def merge_imports(imports: Iterable[str]) -> str:
    """Sort import statements, with one line for each module."""
    plain = set()
    names: defaultdict[str, set[str]] = defaultdict(set)
    for line in imports:
        module, found, imported = line.removeprefix("from ").partition(" import ")
        if found:
            names[module] |= {name.strip() for name in imported.split(",")}
        else:
            plain.add(line)
    lines = (f"from {module} import {', '.join(sorted(names[module]))}" for module in sorted(names))
    return "\n".join([*sorted(plain), *lines])
