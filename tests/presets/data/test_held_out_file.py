import numpy as np
import polars as pl
import pytest
from support.tables import columns_of

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError

TRAIN = "size,coat,n,kind\n" + "".join(
    f"{row % 7 + 0.5},{['long', 'short'][row % 2]},{1 + row % 4},{['cat', 'dog', 'fox'][row % 3]}\n"
    for row in range(30)
)


@pytest.fixture
def prepared(tmp_path):
    def with_test(text, **keys):
        (tmp_path / "train.csv").write_text(TRAIN)
        (tmp_path / "test.csv").write_text(text or "")
        files = {"file": tmp_path / "train.csv", "test_file": text and tmp_path / "test.csv"}
        data = {key: str(path) for key, path in files.items() if path}
        return prepare(Experiment({"data": data | keys}))

    return with_test


def last_rows(prepared):
    n_rows = len(prepared.rows["test"])
    return {name: cells[-n_rows:] for name, cells in columns_of(prepared.source).items()}


def test_the_file_is_read_as_training_was_and_changes_no_fit(prepared):
    both = prepared("Kind;N;Coat;Size\nDOG.;1;wiry;2,5\n;1;long;1,5\ncat;2; Short;\n")
    assert last_rows(both) == {
        "size": [2.5, None],
        "coat": ["(unseen)", "short"],
        "n": [1, 2],
        "kind": ["dog", "cat"],
    }
    assert both.source.source_rows[-2:].tolist() == [0, 2]
    assert "test.csv: Left out 1 row with no kind." in both.warnings
    alone = prepared(None)
    for name in ("train", "validation"):
        np.testing.assert_array_equal(both.rows[name], alone.rows[name])
    coefficients = [each.start().finish().coefficients for each in (both, alone)]
    np.testing.assert_array_equal(*coefficients)


def test_edits_and_one_class_against_the_rest_apply(prepared):
    text = "size,coat,n,kind\n1,long,1,fox\n2,long,1,dog\n3,long,1,cat\n"
    both = prepared(text, positive="dog", edits=[{"remove": 0}])
    assert last_rows(both)["kind"] == ["not dog", "dog", "not dog"]
    assert sorted(np.concatenate(list(both.rows.values()))) == list(range(32))


def test_its_weights_count_if_it_has_them(prepared):
    weighted = prepared("size,coat,n,kind\n1,long,3,fox\n2,long,0,dog\n", weights="n")
    assert weighted.sets["test"].sample_weight.tolist() == [3]
    plain = prepared("size,coat,kind\n1,long,fox\n", weights="n")
    assert plain.sets["test"].sample_weight.tolist() == [1]
    assert "every row counts once" in plain.warnings[0]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("size,coat,n\n1,long,2\n", {}, "no column kind to score against.*fitscope predict"),
        ("size,coat,n,kind\n1,long,2,\n", {}, "No row has a kind"),
        ("size,n,kind\n1,2,cat\n", {}, "needs the column coat"),
        (
            "size,coat,n,kind\n1,long,2,cat\n1,long,2,owl\n",
            {},
            "Line 3, column kind: .* not one of",
        ),
        ("size,coat,n,kind\n1,long,-2,cat\n", {"weights": "n"}, "Line 2, column n: .* is -2"),
        ("size,coat,n,kind\n1,long,x,cat\n", {"weights": "n"}, "Line 2, column n: 'x'"),
        ("size,coat,n,kind\n1,long,2,cat\n", {"test": 0.1}, "data.test = 0"),
    ],
)
def test_a_file_that_cannot_be_scored_says_why(prepared, text, keys, message):
    with pytest.raises(InputError, match=message):
        prepared(text, **keys)


def test_a_preset_finds_it_beside_itself(tmp_path):
    (tmp_path / "p.toml").write_text('[data]\nname = "iris"\ntest_file = "more.csv"\n')
    assert load_preset(str(tmp_path / "p.toml")).get("data.test_file") == str(tmp_path / "more.csv")


@pytest.mark.parametrize(("n", "kind", "column"), [(-2, "cat", "n"), (1, "owl", "kind")])
def test_a_fault_in_a_table_without_lines_is_named_by_its_row(prepared, tmp_path, n, kind, column):
    cells = {"size": [1.5, 2.5], "coat": ["long"] * 2, "n": [1, n], "kind": ["dog", kind]}
    pl.DataFrame(cells).write_parquet(path := tmp_path / "test.parquet")
    with pytest.raises(InputError, match=f"Row 2, column {column}: the "):
        prepared(None, test_file=str(path), weights="n")
