import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fitscope.presets.preparation import PreparedExperiment


def records(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.usefixtures("no_matplotlib")
def test_the_preset_in_out_gives_the_same_numbers_from_anywhere(
    fitscope, result_of, pets, tmp_path, monkeypatch, piped
):
    data = ("--data", "-" if piped else pets)
    fitscope(*data, "--optimizer", "sgd", "--out", "a/b", stdin=Path(pets).read_text())
    first = json.loads(Path("a/b/result.json").read_text())
    monkeypatch.chdir(tmp_path / "a")
    again = result_of("--preset", "b/preset.toml")
    for key in ("metrics", "parameters", "steps", "objective", "warnings"):
        assert again[key] == first[key]


def test_out_holds_every_result(result_of, fitscope, pets):
    result = result_of("--data", pets, "--optimizer", "batch-gd", "--out", "out")
    history = records(Path("out/history.csv").read_text())
    assert int(history[-1]["step"]) == result["steps"]
    written = records(Path("out/predictions.csv").read_text())
    assert [row["row"] for row in written] == [str(row) for row in range(1, 61)]
    assert sum(row["set"] == "validation" for row in written) == 12
    predicted = records(fitscope("predict", "out/model.fitscope", pets).stdout)
    assert [row["prediction"] for row in predicted] == [row["prediction"] for row in written]
    for plot in ("fit", "loss", "roc"):
        assert len(Path(f"out/{plot}.txt").read_text().splitlines()) > 20
        assert ElementTree.parse(f"out/{plot}.svg").getroot().tag.endswith("svg")
        assert Path(f"out/{plot}.png").read_bytes().startswith(b"\x89PNG")
        assert Path(f"out/{plot}.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.usefixtures("no_matplotlib")
def test_force_leaves_no_model_of_an_earlier_run(fitscope):
    fitscope("--preset", "line-exact", "--out", "out", "--json")
    Path("out/notes.txt").write_text("mine")
    Path("out/fit.png").write_text("the earlier run's")
    fitscope("--preset", "line-diverges", "--out", "out", "--force", "--json", status=3)
    assert not Path("out/model.fitscope").exists()
    assert not Path("out/fit.png").exists()
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "flags",
    [
        ("--save", "taken/result.json"),
        ("--save", "absent/model"),
        ("--out", ""),
        ("--save", "taken", "--force"),
        ("--out", "taken"),
        ("--out", "taken/result.json/below", "--force"),
        ("--out", "new", "--save", "new/result.json"),
        ("--preset", "line-sgd", "--save", "model"),
        ("--figure", "slide"),
        ("--figure", "slide.jpg"),
        ("--figure", "absent/slide.png"),
        ("--figure", "taken/result.json/slide.png"),
        ("--figure", "new/fit.svg", "--out", "new"),
        ("--figure", "same.pdf", "--save", "taken/../same.pdf"),
        ("--figure", "slide.png", "--preset", "line-sgd"),
        ("--figure", "slide.png", "--set", "view.pane=study"),
        ("--figure", "slide.png", "--tui"),
    ],
)
def test_a_bad_destination_is_refused_before_training(fitscope, monkeypatch, tmp_path, flags):
    monkeypatch.setattr(PreparedExperiment, "start", lambda _: pytest.fail("it trained"))
    Path("taken").mkdir()
    Path("taken/result.json").write_text("mine")
    assert "Error" in fitscope("--preset", "line-exact", *flags, status=2).stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["taken", "result.json"]
    assert Path("taken/result.json").read_text() == "mine"


def test_not_even_force_overwrites_the_table(fitscope, pets):
    before = Path(pets).read_text()
    assert "being read" in fitscope("--data", pets, "--save", pets, "--force", status=2).stderr
    assert Path(pets).read_text() == before


@pytest.mark.usefixtures("no_matplotlib")
def test_a_batch_writes_a_folder_for_each_preset(fitscope):
    Path("line-exact.toml").write_text("seed = 1\ndata.name = 'line'")
    fitscope("--preset", "line-exact", "--preset", "./line-exact.toml", "--out", "out")
    seeds = {
        path.parent.name: json.loads(path.read_text())["experiment"]["seed"]
        for path in Path("out").glob("*/result.json")
    }
    assert seeds == {"line-exact": 42, "line-exact-2": 1}


def test_force_leaves_no_picture_of_an_earlier_network(fitscope, no_matplotlib, tmp_path):
    flags = ("--data", "digits", "--set", "data.positive=0", "--json", "--out", "out", "--force")
    pictures = [tmp_path / "out" / name for name in ("network.svg", "weight-images.txt")]
    fitscope(*flags, "--model", "mlp", "--set", "stop.max_steps=1", "--set", "model.hidden=2")
    assert all(path.exists() for path in pictures)
    fitscope("--data", "line", *flags[4:])
    assert not any(path.exists() for path in pictures)
