"""libsvm files, in which a feature that is left out is 0."""

import io

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from support.tables import columns_of, load, read_for

from fitscope.solvers.common.errors import InputError

TRAINING = "+1 1:0.5 3:2\n-1 2:1.234\n+1\n-1 1:4 2:1 3:7\n"


@pytest.mark.parametrize("zero_based", [True, False])
def test_what_scikit_learn_writes_is_the_table_that_csv_gives(read, written, zero_based):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 4)).round(5) * (random.random((30, 4)) < 0.5), np.arange(30) % 3
    stream = io.BytesIO()
    dump_svmlight_file(X, y, stream, zero_based=zero_based, comment="A test", query_id=y + 1)
    plain = "".join(",".join(map(str, row)) + "\n" for row in np.column_stack([X, y]).tolist())
    source, expected = read(stream.getvalue()), read(f"a,b,c,d,y\n{plain}")
    assert (source.data.X == X).all() and source.data.target.categories == ("0", "1", "2")
    assert (read_for(expected, written(stream.getvalue())) == X).all()
    assert (read_for(source, written(plain)) == X).all()


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("1 1:3\n", [[3, 0, 0]]),
        ("1 1:1 9:5 # a remark\n0 3:2\n", [[1, 0, 0], [0, 0, 2]]),
        ("2:3 3:1\n1:1\n", [[0, 3, 1], [1, 0, 0]]),
    ],
)
def test_a_file_to_predict_may_have_fewer_or_more_features(read, written, content, rows):
    assert read_for(read(TRAINING), written(content)).tolist() == rows


def test_a_file_that_counts_from_another_index_is_refused(read, written):
    with pytest.raises(InputError, match="from 0 to 2, and in training from 1 to 3"):
        read_for(read(TRAINING), written("1 0:1 2:5\n"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 4000000000:1", "past the limit of 20,000 columns"),
        ("1 2:x", "not index:value"),
        ("1 2", "not index:value"),
        ("1 2:1 2:3", "occurs twice"),
        ("1,2 2:1", "not one number"),
    ],
)
def test_mistakes(read, line, message):
    with pytest.raises(InputError, match=f"Line 5: .*{message}"):
        read(f"{TRAINING}{line}\n")


def test_the_heart_data_agree_with_scikit_learn(public_data):
    path = str(public_data / "jobs" / "heart_scale")
    source, (X, y) = load(file=path), load_svmlight_file(path)
    assert (X.toarray() == source.data.X).all()
    assert list(map(float, columns_of(source)["label"])) == y.tolist()


@pytest.mark.parametrize("n_empty", [0, 300])
def test_neither_pairs_like_clock_times_nor_empty_rows_hide_the_format(read, n_empty):
    X = np.vstack([np.zeros((n_empty, 2)), [[37, 58], [12, 40], [25, 11]]])
    dump_svmlight_file(X, np.arange(len(X)) % 2, stream := io.BytesIO())
    assert read(stream.getvalue()).data.X.tolist() == X.tolist()
