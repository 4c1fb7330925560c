import csv
import io

import pytest
from support.streaming import shrink_limits, sorted_columns, write_table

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


def test_export_is_refused_with_the_reason(fitscope, table):
    assert "would load the whole table" in fitscope("export", *STREAM, status=2).stderr
