import csv
from pathlib import Path

import pytest

from fitscope.solvers.builtin import SPECS
from fitscope.solvers.core.specs import ModelSpec


def records(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize(
    ("name", "task"), [(s.name, t) for s in SPECS if isinstance(s, ModelSpec) for t in s.tasks]
)
@pytest.mark.usefixtures("no_matplotlib")
def test_predict_prints_the_same_digits_as_training(fitscope, pets, name, task):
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


def test_predict_reports_what_it_skipped_and_takes_reading_keys(fitscope, pets):
    fitscope("--data", pets, "--save", "m.fitscope", "--json")
    Path("new.csv").write_text("coat:weight\nlong:3,500\nwiry:13,500\n\nFrom the vet\n")
    keys = ("--set", "data.separator=:", "--set", "data.decimal=comma")
    output = fitscope("predict", "m.fitscope", "new.csv", *keys)
    assert [row["prediction"] for row in records(output.stdout)] == ["cat", "dog"]
    assert "Skipped 1 line below" in output.stderr


def test_predict_takes_a_quote(fitscope, pets):
    fitscope("--data", pets, "--save", "m.fitscope", "--json")
    Path("new.csv").write_text("coat,weight\n^long^,^3.5^\n^wiry^,^13.5^\n")
    output = fitscope("predict", "m.fitscope", "new.csv", "--set", "data.quote=^")
    assert [row["prediction"] for row in records(output.stdout)] == ["cat", "dog"]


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
