"""A model gives the same predictions from a frame and from a file, whichever it was trained on."""

import json
from datetime import date, time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

from fitscope.presets.export.archive import pack, unpack
from fitscope.presets.export.model_file import load_model, save_fit
from fitscope.solvers import fit
from fitscope.tui.cli import main

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

N = 40
RANDOM = np.random.default_rng(0)
Y = RANDOM.normal(size=N)


def draw(low, high):
    return RANDOM.integers(low, high, N)


FRAME = pd.DataFrame(
    {
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(draw(0, 400), "D"),
        "sent": pd.date_range("2024-03-20", periods=N, freq="31h", tz="Europe/Paris")[draw(0, N)],
        "wait": pd.to_timedelta(draw(0, 200_000), "s"),
        "opens": [time(hour, 30) for hour in draw(0, 24)],
        "open": draw(0, 2) > 0,
        "paid": pd.array(draw(0, 2) > 0, "boolean"),
        "staff": pd.array(draw(1, 9), "Int64"),
        "shop": pd.Categorical(draw(0, 3) + 2**60),
        "age": pd.cut(draw(1, 60), [0, 18, 40, 60]),
        "size": pd.Categorical.from_codes(draw(0, 3), ["S", "M", "L"], ordered=True),
        "town": np.array(["Ayr", "Ely"])[draw(0, 2)],
    }
)
INCOMPLETE = FRAME.copy()
for index, name in enumerate(FRAME.columns.drop("open")):
    INCOMPLETE.loc[index, name] = None


def run(*arguments):
    done = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def predict_file(folder):
    result = run("predict", folder / "model", folder / "rows.csv")
    assert [text for text in result["warnings"] if not text.startswith("Missing")] == []
    return result["predictions"]


@pytest.mark.parametrize("name", ["linear", "tree"])
@pytest.mark.parametrize(("trained", "rows"), [(FRAME, INCOMPLETE), (INCOMPLETE, FRAME)])
def test_a_model_of_a_pandas_frame_is_saved_whole(tmp_path, name, trained, rows):
    model = fit(trained, Y, task="regression", model=name)
    save_fit(model, tmp_path / "model")
    expected, rows = model.predict(rows), rows.iloc[:, ::-1].rename(columns=str.upper)
    assert load_model(tmp_path / "model").predict(rows).tolist() == expected.tolist()
    rows.to_csv(tmp_path / "rows.csv")
    assert predict_file(tmp_path) == pytest.approx(expected, abs=1e-9)


def test_a_model_of_a_polars_frame_is_saved_whole(tmp_path):
    frame = pl.DataFrame(
        {
            "day": [date(2024, 1, 1) + timedelta(int(days)) for days in draw(0, 400)],
            "sent": pl.Series(FRAME["sent"].dt.to_pydatetime().tolist()),
            "opens": FRAME["opens"].tolist(),
            "open": [None, *FRAME["open"][1:]],
            "size": pl.Series(FRAME["size"].tolist(), dtype=pl.Enum(["S", "M", "L"])),
        }
    )
    model = fit(frame, Y, task="regression")
    save_fit(model, tmp_path / "model")
    assert load_model(tmp_path / "model").predict(frame).tolist() == model.predict(frame).tolist()
    frame.write_csv(tmp_path / "rows.csv")
    assert predict_file(tmp_path) == pytest.approx(model.predict(frame), abs=1e-9)


def test_a_model_of_a_file_predicts_a_frame_of_the_same_rows(tmp_path):
    rows = FRAME.drop(columns="shop")
    rows.assign(sales=Y).to_csv(tmp_path / "rows.csv", index=False)
    run("--data", tmp_path / "rows.csv", "--save", tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert [column.name for column in model.preprocessor.columns] == list(rows)
    assert model.predict(rows) == pytest.approx(predict_file(tmp_path), abs=1e-9)
    with pytest.raises(ValueError, match="day holds times, and the model was trained on dates"):
        model.predict(rows.assign(day=rows["wait"]))

    save_fit(model, tmp_path / "again")
    assert load_model(tmp_path / "again").reading == model.reading


def test_a_loaded_model_of_a_frame_still_warns_of_matching_by_position(tmp_path):
    save_fit(fit(FRAME[["open", "staff"]], Y, task="regression"), tmp_path / "model")
    with pytest.warns(UserWarning, match="by position"):
        load_model(tmp_path / "model").predict([[1, 2]])


@pytest.mark.parametrize(
    "labels",
    [[3, 10], [0.5, 2.0], [False, True], ["1", "b"], [90000000000000000001, 90000000000000000002]],
)
def test_labels_keep_their_type(tmp_path, labels):
    save_fit(fit([0, 1], labels, task="classification", model="tree"), tmp_path / "model")
    assert repr(load_model(tmp_path / "model").predict([0, 1]).tolist()) == repr(labels)


@pytest.mark.parametrize("labels", [[3], [10, 3], [[3], [10]], "ab", 7])
def test_damaged_labels_are_refused(tmp_path, labels):
    save_fit(fit([0, 1], [3, 10], task="classification", model="tree"), tmp_path / "model")
    header, arrays = unpack(tmp_path / "model")
    (tmp_path / "model").write_bytes(pack(header | {"labels": labels}, arrays))
    with pytest.raises(ValueError, match="labels"):
        load_model(tmp_path / "model")
