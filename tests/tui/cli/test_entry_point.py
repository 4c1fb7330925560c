import runpy
from pathlib import Path

from fitscope.tui.cli import main

DOCS = Path(__file__).parents[3] / "docs"


def test_the_reference_page_is_current():
    current = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    written = (DOCS / "reference.md").read_text(encoding="utf-8")
    assert written == current, "run: python docs/make_reference.py"


def test_the_manual_names_every_command_and_flag():
    manual = (DOCS / "batch.md").read_text(encoding="utf-8")
    commands = [main, *main.commands.values()]
    flags = {o for c in commands for p in c.params for o in p.opts if o.startswith("--")}
    words = flags | {f"fitscope {name}" for name in main.commands}
    assert {word for word in words if word not in manual} == set()
