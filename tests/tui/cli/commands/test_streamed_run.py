import csv
import io
from functools import partial

import pytest
from support.scripts import executed
from support.streaming import shrink_limits, sorted_columns, write_table

from fitscope.presets.data.readers import chunks
from fitscope.presets.data.readers.limits import LIMITS
from fitscope.presets.export import predictions

STREAM = ["--data", "t.csv", "--set", "data.stream=true"]
TRAIN = [*STREAM, "--set", "data.features=a,b,c", "--set", "stop.max_steps=2"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    shrink_limits(monkeypatch)
    columns = sorted_columns()
    return write_table(tmp_path / "t.csv", {"ref": [f"{r:05}" for r in range(4000)], **columns})


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_counts_are_the_files_and_the_scored_rows_are_named(fitscope, result_of, table):
    result = result_of(*TRAIN, "--set", "data.test_file=t.csv")
    data, stream = result["data"], result["data"]["stream"]
    assert [data[key] for key in ("rows", "train", "validation", "test")] == [8000, 3700, 300, 4000]
    assert (result["steps"], stream["epochs"], stream["objective_rows"]) == (2, 2, 3700)
    for name, n_rows in stream["scored_rows"].items():
        assert sum(map(sum, result["metrics"][name]["confusion"])) == n_rows
    report = " ".join(fitscope(*TRAIN, "--headless").stdout.split())
    assert "4,000 rows (3,700 train, 300 validation)" in report
    assert f"on a sample of {stream['scored_rows']['train']} of them" in report


def test_the_written_files_agree_with_the_saved_model(fitscope, table, tmp_path, no_matplotlib):
    fitscope(*TRAIN, "--set", "data.id=ref", "--save", "m", "--out", "out")
    every = records(fitscope("predict", "m", "t.csv").stdout)
    scored = records((tmp_path / "out/predictions.csv").read_text())
    assert sum(row["set"] == "validation" for row in scored) == 300
    for row in scored:
        same = every[int(row["source_row"]) - 1]
        assert (row["ref"], row["row"]) == (same["ref"], row["source_row"])
        assert float(row["p(1)"]) == pytest.approx(float(same["p(1)"]))
    history = records((tmp_path / "out/history.csv").read_text())
    assert [float(row["step"]) for row in history] == [chunk / 6 for chunk in range(13)]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "knn"], "is not trained by gradient descent"),
        (["--optimizer", "lbfgs"], "needs every row in memory"),
        (["--optimizer", "batch-gd"], "needs every row in memory"),
        (["--set", "optimizer.batch_size=all"], "Set optimizer.batch_size to a number"),
        (["--set", "optimizer.starts=2"], "one start"),
        (["--set", "optimizer.step=update"], "Set optimizer.step to epoch"),
        (["--data", "iris"], "already in memory"),
        (["--data", "-"], "a pipe can be read only once"),
    ],
)
def test_what_cannot_stream_is_refused_before_the_file_is_read(fitscope, flags, message):
    assert message in fitscope(*STREAM, *flags, "--headless", status=2, stdin="x,y\n1,2\n").stderr


def test_the_exported_script_fits_the_sample_and_says_so(fitscope, result_of, table):
    script = fitscope("export", *TRAIN).stdout
    assert "fitscope streams 3,700 training rows" in " ".join(script.replace("#", "").split())
    theirs = executed(script)["accuracy"]
    assert theirs == pytest.approx(result_of(*TRAIN)["metrics"]["validation"]["accuracy"], abs=0.03)


def test_predicting_and_scoring_in_chunks_change_nothing(fitscope, result_of, table, monkeypatch):
    fitscope(*TRAIN, "--set", "data.id=ref", "--save", "m")
    whole, scores = fitscope("predict", "m", "t.csv"), result_of("score", "m", "t.csv")
    monkeypatch.setattr(predictions, "CHUNK_CELLS", 1000)
    monkeypatch.setattr(predictions, "CSV_ROWS", 700)
    monkeypatch.setattr(chunks, "matching_chunks", partial(chunks.matching_chunks, max_cells=5000))
    monkeypatch.setitem(LIMITS, "rows", 1000)
    assert "data.stream" in fitscope("predict", "m", "t.csv", status=2).stderr
    parts = fitscope("predict", "m", "t.csv", *STREAM[2:])
    assert parts.stderr == whole.stderr
    for ours, theirs in zip(records(parts.stdout), records(whole.stdout), strict=True):
        assert (ours["ref"], ours["prediction"]) == (theirs["ref"], theirs["prediction"])
    streamed = result_of("score", "m", "t.csv", *STREAM[2:])
    assert streamed["metrics"].pop("confusion") == scores["metrics"].pop("confusion")
    assert streamed["metrics"] == pytest.approx(scores["metrics"])
