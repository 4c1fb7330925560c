import shlex
import subprocess
import sys

from support.pilot import run_app


async def test_what_is_exported_gives_the_same_numbers(headless, tmp_path):
    result = headless("--preset", "iris-softmax")
    async with run_app("iris-softmax") as user:
        await user.finish_run()
        await user.press("c")
        await user.wait_for("clipboard")
        assert headless(*shlex.split(user.app.clipboard)[1:])["parameters"] == result["parameters"]
        await user.press("escape")
        for kind, name in (("model", "model.fitscope"), ("script", "experiment.py")):
            await user.type(f"e{kind}", "enter", "enter")
            await user.wait_for((tmp_path / name).exists)
    printed = subprocess.check_output([sys.executable, "experiment.py"], text=True)
    assert f"{result['metrics']['validation']['accuracy']:.3f}"[:-1] in printed


async def test_a_figure_takes_its_format_from_its_name(tmp_path):
    async with run_app("line-exact", size=(200, 24)) as user:
        await user.type("efigure", "enter", *"a.jpg", "enter")
        await user.wait_for("Cannot tell the format")
        await user.press(*["backspace"] * 3, *"PDF", "enter")
        await user.wait_for((tmp_path / "a.PDF").exists)
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")


async def test_a_file_is_replaced_only_when_asked_twice(tmp_path):
    path = tmp_path / "[b]old.svg"
    path.write_text("old")
    async with run_app("iris-softmax", size=(200, 24)) as user:
        await user.type("escreenshot", "enter", *path.name, "enter")
        await user.wait_for("again")
        assert path.read_text() == "old"
        await user.press("enter")
        await user.wait_for(f"Saved the screenshot to {path}")
    assert "petal_length" in path.read_text(encoding="utf-8")
