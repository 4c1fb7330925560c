import errno
import gc
import gzip
import tempfile
import tracemalloc
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest
from support.streaming import shrink_limits, sorted_columns, streamed, write_table

from fitscope.presets.data.readers import content, recognition, text
from fitscope.presets.data.streaming import loading
from fitscope.solvers.common.errors import InputError

N = 3000
ROWS = np.arange(N)


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    shrink_limits(monkeypatch)


def training_rows(prepared):
    stream = prepared.source.streamed.train
    return stream.read([range(len(stream))])


def test_what_first_appears_late_or_once_is_found(tmp_path):
    columns = {
        "id": ROWS + 1,
        "late": np.where(ROWS < 2500, "", ROWS % 17),
        "flag": (ROWS == 2000) * 1,
        "town": np.where(ROWS == 2900, "Bern", np.where(ROWS < 2000, "Rome", "Oslo")),
        "label": np.where(ROWS == 2950, 2, ROWS // 2500),
    }
    prepared = streamed(write_table(tmp_path / "t.csv", columns), data__validation=0)
    problem = prepared.start().problem
    assert [term.name for term in problem.terms] == ["late", "flag", "town=Oslo", "town=Rome"]
    assert problem.target.categories == ("0", "1", "2")
    assert prepared.source.ignored == {"id": "a row number"}
    assert prepared.source.columns[1].missing == 2500
    assert problem.preprocessor.fill[0] == pytest.approx((ROWS[2500:] % 17).mean())
    assert problem.preprocessor.scale[1] == pytest.approx(columns["flag"].std())


@pytest.mark.parametrize("shuffle", [True, False])
def test_every_usable_row_is_in_one_set(tmp_path, shuffle):
    y = np.where(ROWS % 100 == 7, "", ROWS / 4)
    path = write_table(tmp_path / "t.csv", {"x": ROWS, "y": y})
    prepared = streamed(path, data__test=0.05, data__shuffle=shuffle)
    sets = {**prepared.sets, "train": training_rows(prepared)}
    found = np.concatenate([rows.X[:, 0] for rows in sets.values()]).tolist()
    assert sorted(found) == ROWS[ROWS % 100 != 7].tolist()
    assert (found == sorted(found)) != shuffle
    assert prepared.sizes == {name: len(rows) for name, rows in sets.items()}
    assert 280 < prepared.sizes["validation"] <= 300
    assert set(prepared.train.X[:, 0]) < set(sets["train"].X[:, 0])
    assert prepared.source.data.X[:, 0].tolist() == prepared.source.source_rows.tolist()
    assert prepared.warnings == ["Left out 30 rows with no y."]


def test_the_seed_chooses_the_rows_and_a_setting_reads_nothing_again(tmp_path):
    path = write_table(tmp_path / "t.csv", {"x": ROWS, "y": ROWS / 4})
    first = streamed(path)
    assert streamed(path, optimizer__learning_rate=0.1).source is first.source
    other, again = (streamed(path, **keys).sets["validation"].y for keys in ({"seed": 1}, {}))
    assert again.tolist() == first.sets["validation"].y.tolist() != other.tolist()


@pytest.mark.parametrize("form", ["gzip", "parquet", "ipc", "ndjson"])
def test_every_format_gives_the_same_rows(tmp_path, form):
    columns = sorted_columns(N) | {"town": np.where(ROWS < 2800, "Rome", "Oslo")}
    plain, path = write_table(tmp_path / "t.csv", columns), tmp_path / "other"
    if form == "gzip":
        path.write_bytes(gzip.compress(plain.read_bytes(), 1))
    else:
        getattr(pl.DataFrame(columns), f"write_{form}")(path)
    ours, theirs = (training_rows(streamed(each, data__target="sold")) for each in (path, plain))
    assert (ours.columns, ours.X.tolist()) == (theirs.columns, theirs.X.tolist())


def test_words_and_derived_columns_come_from_the_whole_file(tmp_path):
    notes = [f"{'win win cash' if row >= 2000 else 'see you'} tag{row}" for row in ROWS]
    path = write_table(tmp_path / "t.csv", {"x": ROWS, "note": notes, "y": ROWS // 2000})
    prepared = streamed(path, data__text=["note"], data__derive={"half": "x / 2"})
    rows = training_rows(prepared)
    cells = dict(zip((column.name for column in rows.columns), rows.X.T, strict=True))
    assert cells["note:win"].tolist() == (2 * rows.y).tolist()
    assert cells["half"].tolist() == (cells["x"] / 2).tolist()
    assert not {f"note:tag{x:.0f}" for x in prepared.sets["validation"].X[:, 0]} & cells.keys()


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [("a", "12x4", "is not a number"), ("w", "-1", "weight"), ("price", "0", "has no logarithm")],
)
def test_a_bad_cell_far_down_is_named_by_its_line(tmp_path, column, cell, message):
    columns = {name: cells.astype(str) for name, cells in sorted_columns(N).items()}
    columns[column][2776] = cell
    keys = {"data__target": "price", "data__weights": "w", "data__target_transform": "log"}
    with pytest.raises(InputError, match=f"Line 2,778, column {column}: .*{message}"):
        streamed(write_table(tmp_path / "t.csv", columns), **keys)


@pytest.mark.parametrize("rows", [[2776], range(2000, N)], ids=["unsampled", "sampled"])
def test_a_bad_weight_in_parquet_is_named_by_its_row(tmp_path, rows):
    weights = np.where(np.isin(ROWS, rows), -1.5, 1.5)
    pl.DataFrame({"x": ROWS % 7, "w": weights, "y": ROWS / 4}).write_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match=r"Row 2,\d{3}, column w: the weight"):
        streamed(tmp_path / "t.parquet", data__weights="w")


def test_the_notes_count_every_row_and_not_the_sample(tmp_path):
    columns = {"Left out (time)": [f"{row % 9} min" for row in ROWS], "note": ["see you"] * N}
    columns |= {"x": np.where(ROWS % 10, ROWS % 7, ""), "w": ROWS % 3, "y": ROWS / 4}
    path = write_table(tmp_path / "t.csv", columns)
    source = streamed(path, data__text=["note"], data__weights="w").source
    _, unit, words, missing, _ = source.notes
    assert unit.startswith("Left out (time) ")
    assert words.startswith("note is read as counts of the 2 most frequent words")
    assert missing.endswith(": x (200).")
    assert source.warnings == ("Left out 1,000 rows with no y or a weight of 0.",)


def test_settings_that_suit_no_task_are_refused_for_their_own_fault_before_reading(tmp_path):
    for model in ("linear", "logistic"):
        with pytest.raises(InputError, match="lbfgs needs every row in memory"):
            streamed(tmp_path / "absent.csv", model__name=model, optimizer__name="lbfgs")


def test_the_spool_has_no_name_and_a_full_disk_gets_a_message(tmp_path, monkeypatch):
    path = write_table(tmp_path / "t.csv", {"x": ROWS, "y": ROWS / 4})
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert len(training_rows(streamed(path))) == 2700
    assert list(tmp_path.iterdir()) == [path]

    full = Mock(write=Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **keys: full)
    with pytest.raises(InputError, match=r"No space left on device.*set TMPDIR"):
        streamed(path, seed=1)


def test_memory_does_not_grow_with_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 30_000)
    monkeypatch.setattr(content.Content.pieces, "__defaults__", (30_000,))
    monkeypatch.setattr(recognition, "_MIN_PROBED_CELLS", 4000)

    def peak(n_rows):
        path = write_table(tmp_path / f"{n_rows}.csv", sorted_columns(n_rows))
        loading._last.clear()
        gc.disable()  # no chunk may have to wait for it
        tracemalloc.start()
        try:
            streamed(path, stop__max_steps=1).start().finish()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
            gc.enable()

    streamed(write_table(tmp_path / "t.csv", sorted_columns(N)), stop__max_steps=1).start().finish()
    assert peak(20_000) < 1.25 * peak(2000)
