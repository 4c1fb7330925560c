import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.core.specs import ModelSpec


def records(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize("piped", [False, True])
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


def test_force_leaves_no_model_of_a_former_run(fitscope):
    fitscope("--preset", "line-exact", "--out", "out", "--json")
    Path("out/notes.txt").write_text("mine")
    fitscope("--preset", "line-diverges", "--out", "out", "--force", "--json", status=3)
    assert not Path("out/model.fitscope").exists()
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


def test_a_batch_writes_a_folder_for_each_preset(fitscope):
    Path("line-exact.toml").write_text("seed = 1\ndata.name = 'line'")
    fitscope("--preset", "line-exact", "--preset", "./line-exact.toml", "--out", "out")
    seeds = {
        path.parent.name: json.loads(path.read_text())["experiment"]["seed"]
        for path in Path("out").glob("*/result.json")
    }
    assert seeds == {"line-exact": 42, "line-exact-2": 1}


@pytest.mark.parametrize(
    ("name", "task"), [(s.name, t) for s in SPECS if isinstance(s, ModelSpec) for t in s.tasks]
)
def test_predict_prints_the_very_digits_of_training(fitscope, pets, name, task):
    lines = [f"{row * 7 % 23 / 3},{row % 5 / 7},{row * 5 % 17 / 9}" for row in range(40)]
    Path("numbers.csv").write_text("\n".join(["a,b,y", *lines]))
    table = "numbers.csv" if task == "regression" else pets
    features = ("--set", "data.features=a") * (name == "wave")
    fitscope("--data", table, "--model", name, *features, "--out", "out", "--json")
    predicted = records(fitscope("predict", "out/model.fitscope", table).stdout)
    trained = records(Path("out/predictions.csv").read_text())
    assert predicted == [{key: row[key] for key in predicted[0]} for row in trained]


def test_predict_matches_columns_by_name_and_warns_of_new_categories(fitscope, result_of, pets):
    fitscope("--data", pets, "--model", "forest", "--save", "m.fitscope", "--json")
    Path("new.csv").write_text("Coat,extra,weight\nlong,a,3.5\ncurly,b,13.5\n")
    result = result_of("predict", "m.fitscope", "new.csv")
    assert result["predictions"] == result["classes"] == ["cat", "dog"]
    assert [sum(row) for row in result["probabilities"]] == pytest.approx([1, 1])
    output = fitscope("predict", "m.fitscope", "-", stdin=Path("new.csv").read_text())
    assert output.stdout.splitlines()[0] == "prediction,p(cat),p(dog)"
    assert "never saw" in output.stderr


def test_predict_tells_what_it_skipped_and_takes_reading_keys(fitscope, pets):
    fitscope("--data", pets, "--save", "m.fitscope", "--json")
    Path("new.csv").write_text("coat:weight\nlong:3,500\nwiry:13,500\n\nFrom the vet\n")
    keys = ("--set", "data.separator=:", "--set", "data.decimal=comma")
    output = fitscope("predict", "m.fitscope", "new.csv", *keys)
    assert [row["prediction"] for row in records(output.stdout)] == ["cat", "dog"]
    assert "Skipped 1 line below" in output.stderr


def test_predict_names_what_is_wrong(fitscope, pets):
    fitscope("--data", pets, "--save", "m.fitscope", "--json")
    Path("new.csv").write_text("coat,height\nlong,1\n")
    assert "weight" in fitscope("predict", "m.fitscope", "new.csv", status=2).stderr
    assert "not a fitscope model" in fitscope("predict", pets, "m.fitscope", status=2).stderr


def test_a_public_table_is_saved_and_predicted_with_no_other_flag(fitscope, public_data):
    table = public_data / "files/titanic_train.csv"
    flags = ("--target", "survived", "--model", "forest", "--save", "m.fitscope", "--headless")
    fitscope("--data", table, *flags)
    predicted = records(fitscope("predict", "m.fitscope", table).stdout)
    pairs = zip(predicted, records(table.read_text()), strict=True)
    assert sum(ours["prediction"] == row["Survived"] for ours, row in pairs) > 0.85 * 891


def test_export_prints_a_script(fitscope, capsys):
    exec(fitscope("export", "--preset", "line-exact").stdout, {})
    assert "train mse: 0.80658456" in capsys.readouterr().out
