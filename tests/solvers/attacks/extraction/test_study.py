"""Copies of a model, from its answers alone."""

import numpy as np
import pytest
from support.attacks import mixed_table
from support.studies import column, studied

from fitscope.solvers.common.errors import InputError


@pytest.mark.parametrize("regularizer", ["none", "ridge"])
def test_d_plus_one_probabilities_recover_a_logistic_model(regularizer):
    values = {"data.name": "breast-cancer", "regularizer.name": regularizer}
    enough, one_fewer = (studied("extraction", {**values, "attack.queries": n}) for n in (31, 30))
    detail = enough.curves[0].detail
    victim = detail.victim.model
    assert len(detail.queries) == 31 and enough.rows[0]["agreement"] == 1
    assert detail.copy.coefficients == pytest.approx(victim.coefficients, rel=1e-6)
    assert detail.copy.intercept == pytest.approx(victim.intercept, rel=1e-6)
    assert one_fewer.curves[0].detail.copy.coefficients != pytest.approx(victim.coefficients)


@pytest.mark.parametrize(
    ("n_classes", "extra"),
    [
        (2, {"features.degree": 2}),
        (2, {"model.threshold": 0.8, "features.scale": "none"}),
        (2, {"model.name": "linear-svm", "regularizer.name": "ridge"}),
        (4, {"regularizer.name": "ridge"}),
        (2, {"data.target": "income"}),
    ],
)
def test_one_more_query_than_terms_copies_any_linear_model(tmp_path, n_classes, extra):
    result = studied("extraction", mixed_table(tmp_path, n_classes=n_classes) | extra)
    detail = result.curves[0].detail
    victim, X = detail.victim.model, detail.victim.held_out.X
    assert len(detail.queries) == result.shown == len(victim.terms) + 1
    own, copied = (model.predict_encoded(X) for model in (victim, detail.copy))
    assert copied.values == pytest.approx(own.values)
    if own.probabilities is not None:
        assert copied.probabilities == pytest.approx(own.probabilities, abs=1e-6)
    assert column(result, "agreement")[0] < 0.9


@pytest.mark.parametrize("model", ["logistic", "knn", "tree"])
def test_labels_alone_take_many_more_queries(model):
    values = {"data.name": "moons", "model.name": model, "attack.method": "retrain"}
    result = studied("extraction", {**values, "study.grid": {"attack.queries": [1, 3, 2000]}})
    one, few, many = column(result, "agreement")
    detail = result.curves[0].detail
    own, copied = (
        m.predict_encoded(detail.victim.held_out.X).values
        for m in (detail.victim.model, detail.copy)
    )
    assert one < 0.7 and few < 0.95 <= many
    assert (
        np.mean(own == copied)
        == dict(zip([1, 3, 2000], [one, few, many], strict=True))[result.shown]
    )


def test_the_queries_are_valid_rows_and_none_is_a_training_row(tmp_path):
    result = studied("extraction", {**mixed_table(tmp_path), "model.name": "tree"})
    queries, train = result.curves[0].detail.queries.X, result.curves[0].detail.victim.train.X
    assert (queries >= np.nanmin(train, axis=0)).all() and (
        queries <= np.nanmax(train, axis=0)
    ).all()
    assert set(queries[:, 1]) == {0, 1, 2} and set(queries[:, 3]) == {0, 1}
    assert not (queries[:, None] == train).all(axis=2).any()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"data.name": "moons", "model.name": "svm", "attack.method": "equations"}, "to retrain"),
        ({"data.name": "digits", "attack.queries": 1_000_000}, "Lower attack.queries"),
    ],
)
def test_what_cannot_be_done_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        studied("extraction", values)


def test_saturated_answers_are_reported_and_made_up_for():
    values = {"data.name": "moons", "features.degree": 5}
    few, enough = (studied("extraction", values | keys) for keys in ({"attack.queries": 21}, {}))
    assert "rounds to 0" in few.warnings[-1] and few.rows[0]["agreement"] < 0.9
    assert enough.shown > 21 and enough.rows[-2]["agreement"] == 1


def test_the_limit_on_queries_counts_the_terms():
    values = {"data.name": "moons", "features.degree": 12, "regularizer.name": "ridge"}
    with pytest.raises(InputError, match="of 90 terms"):
        studied("extraction", {**values, "attack.queries": 1_000_000})
