import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from support.contexts import context_of

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.marks import Bars, Points
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.data.bins import bins_for
from fitscope.tui.views.data.layout import arrange_data, data_panes
from fitscope.tui.views.panes import draw

N_ROWS = 300


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    size = random.normal(50, 10, N_ROWS).round(2)
    return pd.DataFrame(
        {
            "id": np.arange(N_ROWS),
            "size": np.where(np.arange(N_ROWS) % 10 == 1, np.nan, size),
            "wild": np.append(random.random(N_ROWS - 1), 1e9),
            "day": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 900, N_ROWS), "D"),
            "town": random.choice(
                [f"[b]town {letter}" for letter in "abcdefghijklmnopqrst"], N_ROWS
            ),
            "kind": np.where(size + random.normal(0, 5, N_ROWS) > 55, "large", "small"),
            "price": (3 * size + random.normal(0, 20, N_ROWS)).round(1),
        }
    )


@pytest.fixture(scope="module")
def contexts(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "homes.csv"
    frame.to_csv(path, index=False)
    values = {"data.file": str(path), "model.name": "tree"}
    return {
        target: context_of(values=values | {"data.target": target}, steps=0)
        for target in ("price", "kind", "town")
    }


def drawn(pane, context, selected=(), size=(76, 17), terminal=None):
    options = replace(context.options, selected=selected, terminal=terminal or TerminalStyle())
    return draw(pane, replace(context, options=options), *size)


def marks_of(content, kind):
    return [mark for mark in content.charts[0][0].marks if isinstance(mark, kind)]


def test_the_summary_and_the_bars_agree_with_pandas(frame, contexts):
    content, size = drawn("histogram", contexts["price"], (1,)), frame["size"]
    expected = (
        f"mean {size.mean():.4g}",
        f"median {size.median():.4g}",
        f"sd {size.std():.4g}",
        f"quartiles {size.quantile(0.25):.4g} to {size.quantile(0.75):.4g}",
        f"range {size.min():g} to {size.max():g}",
        "missing 30",
    )
    assert [text for text in expected if text not in content.text()] == []
    (bars,) = marks_of(content, Bars)
    counts, _ = np.histogram(size.dropna(), [*bars.x[:, 0], bars.x[-1, 1]])
    assert bars.y[:, 1].tolist() == counts.tolist()
    assert counts.sum() == size.count()


def test_each_class_has_its_own_histogram(frame, contexts):
    text = drawn("histogram", contexts["kind"], (1,)).text()
    assert re.findall(r"(\d+) rows", text) == list(map(str, frame.groupby("kind")["size"].count()))


def test_an_outlier_is_counted_and_does_not_squeeze_the_rest(contexts):
    content = drawn("histogram", contexts["price"], (2,))
    assert content.charts[0][0].x.high < 2
    assert "outliers not drawn 1" in content.text()
    assert "to 1000000000" in content.text()


def test_dates_are_dates(frame, contexts):
    content = drawn("histogram", contexts["price"], (3,))
    assert f"range {frame.day.min().date()} to {frame.day.max().date()}" in content.text()
    assert "2021-01" in content.text().splitlines()[-1]


def test_the_categories_that_do_not_fit_share_a_bar(frame, contexts):
    lines, counts = (
        drawn("histogram", contexts["price"], (4,)).text().splitlines(),
        frame.town.value_counts(),
    )
    assert [int(re.search(r" (\d+) \(", line)[1]) for line in lines[:15]] == [
        *counts[:14],
        counts[14:].sum(),
    ]
    assert "+6 more" in lines[14]


@pytest.mark.parametrize(
    "values",
    [[5.0], [0.1, 0.2, 0.3, 0.3, 0.7], [1e9, 1e9 + 0.001], [-1e300, 1e300], range(0, 1001, 10)],
)
def test_every_value_falls_in_a_bin(values):
    values = np.array(values, dtype=np.float64)
    bins = bins_for(values, 20)
    assert bins.counts(values).sum() == len(values)
    assert bins.count <= 21


def test_the_relations_agree_with_pandas(frame, contexts):
    scatter = drawn("relation", contexts["price"], (1,))
    assert f"r = {frame['size'].corr(frame.price):.3f}" in scatter.caption
    by_size = frame.dropna().sort_values("size").price
    assert marks_of(scatter, Points)[1].y[0] == pytest.approx(by_size[:22].mean())

    (means,) = marks_of(drawn("relation", contexts["price"], (5,)), Points)
    assert means.x == pytest.approx(frame.groupby("kind").price.mean().to_numpy())

    lines = drawn("relation", contexts["kind"], (4,), (76, 30)).text().splitlines()
    for town, fraction in (frame.kind == "small").groupby(frame.town).mean().items():
        assert next(line for line in lines if town in line).endswith(f"{fraction:.0%}")

    large, small = marks_of(drawn("relation", contexts["kind"], (1,)), Points)
    largest = frame.dropna().nlargest(23, "size").kind
    assert large.y[-1] == pytest.approx(100 * (largest == "large").mean())
    assert large.y + small.y == pytest.approx(100)


def test_the_list_starts_on_a_feature_and_says_why_a_column_is_left_out(contexts):
    content = drawn("data", contexts["price"])
    assert content.items == ((0,), (), (2,), (3,), (4,), (5,), (6,))
    lines = content.text().splitlines()
    assert [lines[top].lstrip("▸ ").split()[0] for _, top, *_ in content.targets][:2] == [
        "id",
        "size",
    ]
    assert "left out" in lines[content.targets[0][1]]
    assert "data.features" in drawn("histogram", contexts["price"], (0,)).text()


def test_the_rows_are_as_written_and_the_last_is_one_key_from_the_first(frame, contexts):
    context = contexts["price"]
    first = drawn("rows", context, size=(120, 10))
    assert "missing" in first.text().splitlines()[2]
    last = drawn("rows", context, first.moves["up"], (120, 10))
    row, is_held_out = frame.iloc[-1], N_ROWS - 1 in context.prepared.rows["validation"]
    assert re.split(r"\s\s+", last.text().splitlines()[-1])[:8] == [
        "▸300",
        "validation" if is_held_out else "train",
        *(f"{row['size']:g}", "1000000000", str(row.day.date())),
        *(row.town, row.kind, f"{row.price:g}"),
    ]
    assert {item[1] for *_, item in drawn("data", context, (2, 299)).targets} == {299}


def test_every_column_of_a_wide_table_can_be_reached():
    values = {"data.name": "correlated", "data.columns": 450, "data.rows": 20, "model.name": "tree"}
    context, selected = context_of(values=values, steps=0), ()
    for _ in range(30):
        selected = drawn("data", context, selected).moves["right"]
    listed = drawn("data", context, selected)
    assert listed.text().splitlines()[listed.focus_row].startswith("▸ y")
    assert len(listed.rows) < 120
    assert drawn("rows", context, selected).text().splitlines()[0].split()[-2:] == ["x450", "y"]


@pytest.mark.parametrize("target", ["price", "kind", "town"])
def test_every_column_fits_every_pane(contexts, target):
    context, plain = contexts[target], TerminalStyle(colours="none", ascii=True)
    for pane in data_panes(context):
        for index in range(8):
            width, height = ((38, 17), (76, 13), (3, 2))[index % 3]
            content = drawn(pane, context, (index,), (width, height), plain)
            assert all(width_of(row) <= width for row in content.rows)
            assert (content.text() + content.caption).isascii()
            assert len(content.rows) <= height or pane == "data"


@pytest.mark.parametrize(
    ("size", "panes"),
    [
        ((60, 19), ["data"]),
        ((80, 19), ["data", "rows", "histogram"]),
        ((86, 35), ["data", "rows", "histogram", "relation"]),
        ((200, 24), ["data", "rows", "histogram", "relation"]),
    ],
)
def test_a_table_of_two_columns_fills_the_view(size, panes):
    boxes = arrange_data(context_of(values={"data.name": "line"}, steps=0), *size)
    assert [box.pane for box in boxes] == panes
    assert sum(box.width * box.height for box in boxes) == size[0] * size[1]
    for a, b in combinations(boxes, 2):
        assert a.left + a.width <= b.left or a.top + a.height <= b.top
