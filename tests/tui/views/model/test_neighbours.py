import re

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from support.contexts import context_of

from fitscope.tui.plots.marks import Line
from fitscope.tui.views.model.neighbour_search import distance_shares, query_of
from fitscope.tui.views.panes import draw

WINE = {"data.name": "wine", "model.name": "knn"}
AXES = ("alcohol", "proline")


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("p", [1, 2, 3])
def test_the_neighbours_are_scikit_learns(scale, p):
    values = WINE | {"features.scale": scale, "model.p": p}
    context = context_of(values=values, axes=AXES, query=(13.0, 700.0))
    X = context.prepared.train.X
    row = X.mean(axis=0, keepdims=True)
    row[0, [context.model.terms.index(name) for name in AXES]] = 13, 700
    scaler = StandardScaler(with_std=scale == "standard").fit(X)
    peer = NearestNeighbors(n_neighbors=5, p=p).fit(scaler.transform(X))
    (distances,), (rows,) = peer.kneighbors(scaler.transform(row))
    found = query_of(context, context.model.predictor).found
    assert found.rows.tolist() == rows.tolist()
    assert found.distances == pytest.approx(distances)

    marks = draw("fit", context, 70, 20).charts[0][0].marks
    (joins,) = (mark for mark in marks if isinstance(mark, Line) and mark.y[0] == 700)
    assert joins.y[1::3].tolist() == X[rows, -1].tolist()


def test_tied_neighbours_are_the_ones_that_voted():
    context = context_of(values={"data.name": "tennis", "model.name": "knn", "model.k": 3})
    predictor, problem = context.model.predictor, context.run.problem
    means = [problem.y[predictor.neighbours(row).rows].mean() for row in problem.design]
    assert means == pytest.approx(predictor.predict(problem.design).probabilities[:, 1])


def test_shares_follow_the_power_of_the_distance():
    differences = np.array([[3.0, -4.0], [0.0, 0.0]])
    assert distance_shares(differences, 1) == pytest.approx([3 / 7, 4 / 7])
    assert distance_shares(differences, 2) == pytest.approx([9 / 25, 16 / 25])
    assert distance_shares(differences, np.inf) == pytest.approx([0, 1])


@pytest.mark.parametrize(("scale", "low", "high"), [("none", 90, 100), ("standard", 0, 30)])
def test_proline_makes_the_distance_until_it_is_scaled(scale, low, high):
    text = draw("model", context_of(values=WINE | {"features.scale": scale}), 34, 13).text()
    name, share = re.search(r"Distance share.*\n(\S+)\D+(\d+)%", text).groups()
    assert low <= int(share) <= high
    assert name == "proline" or scale == "standard"


def test_the_fit_view_joins_nothing_without_a_query():
    assert "neighbours" not in draw("fit", context_of("spirals-knn"), 90, 20).text()
    assert "neighbours" in draw("fit", context_of("spirals-knn", query=(0, 0)), 90, 20).text()
