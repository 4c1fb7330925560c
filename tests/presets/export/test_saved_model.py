import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.model_file import load_model, save_fit, save_model
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError

NOTES = ["fine old house", "needs a new roof", "new roof, fine view"]
TABLE = "Sale Id,rooms,people,fee,sold,town,note,price\n" + "".join(
    f"{r:03},{3 + r % 5},{1 + r % 3},${10 + r * r % 7},2020-01-{1 + r:02}, {'NS'[r % 2]}, "
    f"{NOTES[r * r % 7 % 3].replace(',', '')},{50.5 + r * 3 % 17}\n"
    for r in range(30)
).replace("\n003,6,", "\n003,-999,")
PLAIN = {"id": ["Sale Id"], "missing": ["-999"], "exclude": ["note"]}
RICH = {
    **PLAIN,
    "exclude": ["people"],
    "text": ["note"],
    "derive": {"rooms": "rooms / people"},
    "target_transform": "log",
}


@pytest.fixture
def table(tmp_path):
    (tmp_path / "homes.csv").write_text(TABLE)
    return tmp_path / "homes.csv"


def saved(table, **keys):
    """The loaded model, and what the trained one predicted for the table's rows."""
    prepared = prepare(
        Experiment({"data": {"file": str(table), **keys}, "regularizer": {"name": "ridge"}})
    )
    model = prepared.start().finish()
    save_model(model, prepared, table.with_suffix(".fitscope"))
    expected = model.predict_encoded(prepared.source.data.X).values
    return load_model(table.with_suffix(".fitscope")), expected


@pytest.mark.parametrize("keys", [PLAIN, RICH])
def test_a_path_and_every_kind_of_frame_give_the_trained_predictions(table, keys):
    model, expected = saved(table, **keys)
    frame = pd.read_csv(table)
    tables = [
        table,
        str(table),
        frame,
        frame.iloc[:, ::-1].drop(columns=["price", "Sale Id"]).rename(columns=str.upper),
        pd.read_csv(table, parse_dates=["sold"], dtype={"town": "category"}, na_values=[-999]),
        pl.read_csv(table),
        pl.read_csv(table, try_parse_dates=True).to_arrow(),
    ]
    for given in tables:
        np.testing.assert_array_equal(model.predict(given), expected)
    np.testing.assert_array_equal(model.predict(frame[5:6]), expected[5:6])


def test_saving_it_again_loses_nothing(table, tmp_path):
    model, expected = saved(table, **RICH)
    save_fit(model, tmp_path / "again.fitscope")
    np.testing.assert_array_equal(load_model(tmp_path / "again.fitscope").predict(table), expected)


def test_plain_rows_are_the_tables_own_columns(table):
    model, expected = saved(table, features=["note"], text=["note"])
    with warnings.catch_warnings(action="error"):
        np.testing.assert_array_equal(model.predict(NOTES[:2]), expected[:2])
    with pytest.raises(InputError, match="2 columns and no names, and the model needs 1: note"):
        model.predict([[1, 2]])
    with pytest.raises(InputError, match="X lacks note"):
        model.predict(pd.DataFrame({"text": ["fine"]}))


def test_plain_rows_may_lack_the_target_and_the_weights_as_a_file_may(table):
    model, expected = saved(table, features=["note"], text=["note"], weights="people")
    rows = pd.read_csv(table).drop(columns=["price", "people"]).to_numpy()
    np.testing.assert_array_equal(model.predict(rows), expected)


def test_a_frame_with_periods_and_structs_is_read_as_its_file_is(tmp_path):
    frame = pd.DataFrame(
        {
            "year": pd.period_range("2001", periods=12, freq="Y"),
            "size": [{"width": row * row % 5 + 0.5} for row in range(12)],
            "sales": np.sqrt(np.arange(12.0)),
        }
    )
    frame.to_parquet(path := tmp_path / "sales.parquet")
    model, expected = saved(path)
    np.testing.assert_array_equal(model.predict(pa.Table.from_pandas(frame)), expected)
    years = pl.DataFrame({"year": range(2001, 2013), "size": frame["size"].tolist()})
    np.testing.assert_array_equal(model.predict(years), expected)
