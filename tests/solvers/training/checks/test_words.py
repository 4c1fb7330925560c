"""The checks on word counts, whose columns are many, sparse and far from independent."""

from dataclasses import replace

import numpy as np
import pytest

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.training.checks.findings import DataChecks
from fitscope.solvers.training.problem import make_problem


def messages(n_rows=500, length=12, n_words=200):
    random = np.random.default_rng(0)
    frequencies = 1 / np.arange(1, n_words + 1)
    X = random.multinomial(length, frequencies / frequencies.sum(), n_rows).astype(float)
    columns = tuple(Column(f"text:w{j}", unit="words") for j in range(n_words))
    return Data(X, 1.0 * random.integers(2, size=n_rows), columns, Column("y", ("ham", "spam")))


def with_numbers(data, **columns):
    X = np.column_stack([*columns.values(), data.X])
    return replace(data, X=X, columns=(*map(Column, columns), *data.columns))


def findings(data):
    settings = resolve({"model": "logistic"}, "classification", 2)
    train, held_out = map(data.take, np.split(np.arange(len(data)), [len(data) * 4 // 5]))
    return DataChecks(
        settings, make_problem(settings, train).preprocessor, train, [held_out]
    ).findings


def test_words_that_come_together_are_no_fault_but_numbers_are():
    data = messages()
    data.X[:, 1] = data.X[:, 0]
    assert not findings(data).warnings
    x = np.random.default_rng(1).normal(size=len(data))
    assert "a and b are linearly dependent." in findings(with_numbers(data, a=x, b=2 * x)).collinear


def test_repeated_messages_are_counted():
    found = findings(messages().take(np.r_[:480, :20]))
    assert found.repeats.startswith("20% of the held-out rows repeat")


@pytest.mark.parametrize(("length", "n_words"), [(1, 200), (2, 200), (6, 5)])
def test_short_messages_repeat_by_chance(length, n_words):
    assert not findings(messages(length=length, n_words=n_words)).repeats


def test_copied_rows_with_a_short_text_are_noticed_by_their_numbers():
    data = with_numbers(messages(length=1), x=np.random.default_rng(1).normal(size=500))
    assert not findings(data).repeats
    assert findings(data.take(np.r_[:470, :30])).repeats.startswith("30%")


def test_many_words_do_not_hide_an_extreme_number():
    x = np.r_[1e20, np.arange(2599) % 50]
    assert "x holds 1e20" in findings(with_numbers(messages(2600, n_words=500), x=x)).extreme


def test_a_word_that_gives_the_class_away_is_a_leak_in_the_text():
    data = messages(n_words=20)
    data.X[:, 7] = data.y
    leak = findings(data).leak
    assert "text:w7 alone predicts y almost perfectly. Leave it out of the text" in leak.message
    assert not leak.remedy
