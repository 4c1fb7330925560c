import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from support.tables import load, read_for

from fitscope.presets.data import words
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError

random = np.random.default_rng(0)
WORDS = ["Free", "PRIZE!", "café", "don't", "a", "see", "you", "at", "10pm", "x_y", "Ünï"]
TEXTS = [f"{' '.join(random.choice(WORDS, 7))} only{row}" for row in range(40)]


@pytest.fixture
def messages(tmp_path):
    path = tmp_path / "messages.tsv"
    rows = (f"{['ham', 'spam'][row % 2]}\t{text}\n" for row, text in enumerate(TEXTS))
    path.write_text("label\tmessage\n" + "".join(rows), encoding="utf-8")
    return str(path)


def test_counts_agree_with_scikit_learn_fitted_on_the_training_rows(messages):
    prepared = prepare(Experiment({"data": {"file": messages, "text": ["Message"]}}))
    data = prepared.source.data
    vectorizer = CountVectorizer().fit([TEXTS[row] for row in prepared.rows["train"]])
    names = [column.counted_word[1] for column in data.columns]
    assert sorted(names) == vectorizer.get_feature_names_out().tolist()
    order = [vectorizer.vocabulary_[name] for name in names]
    np.testing.assert_array_equal(data.X, vectorizer.transform(TEXTS).toarray()[:, order])
    np.testing.assert_array_equal(read_for(prepared.source, messages), data.X)


def test_labelled_messages_need_no_key(messages):
    source = load(file=messages)
    assert source.data.target.name == "label"
    np.testing.assert_array_equal(source.data.X, load(file=messages, text=["message"]).data.X)


def test_the_cap_keeps_the_words_that_are_in_the_most_rows(messages):
    every = load(file=messages, validation=0).data
    capped = load(file=messages, validation=0, words=4)
    frequencies = sorted((every.X > 0).sum(axis=0), reverse=True)
    assert (capped.data.X > 0).sum(axis=0).tolist() == frequencies[:4]
    assert "the 4 most frequent of its 50 words" in capped.notes[-1]


def test_a_long_table_gets_fewer_words_or_a_refusal(messages, monkeypatch):
    monkeypatch.setattr(words, "DEFAULT_CELLS", 40 * 12)
    monkeypatch.setattr(words, "MAX_CELLS", 40 * 20)
    assert load(file=messages).data.X.shape == (40, 12)
    with pytest.raises(InputError, match=r"Lower data\.words"):
        load(file=messages, words=21)


def test_text_stands_beside_other_columns_and_rows_without_a_target_are_skipped(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text('size,note,stars\n1.5,"good,\ngood",4.5\n2.5,lost,\n3.5,,1.5\n4.5,bad,2.5\n')
    data = load(file=str(path), text=["note"], validation=0).data
    assert [column.name for column in data.columns] == ["size", "note:bad", "note:good"]
    assert data.X.tolist() == [[1.5, 0, 2], [3.5, 0, 0], [4.5, 1, 0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cafe\u0301 CAFÉ", ["café"]),
        ("好吃ok", ["ok", "吃", "好"]),
        ("हिंदी भाषा।", ["भाषा", "हिंदी"]),
    ],
)
def test_other_scripts_are_split_into_their_words(text, expected):
    assert words.tokenise([text]).words == expected


def test_a_column_with_no_word_is_refused(tmp_path):
    (tmp_path / "grades.csv").write_text("grade,score\n" + "A,9.5\nB,7.5\n" * 5)
    with pytest.raises(InputError, match="grade has no word"):
        load(file=str(tmp_path / "grades.csv"), text=["grade"])
