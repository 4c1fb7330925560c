import re
from dataclasses import replace

import numpy as np
import pytest

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.images.image_chart import resized
from fitscope.tui.views.layout import arrange, panes_of
from fitscope.tui.views.panes import draw

pytestmark = pytest.mark.filterwarnings("ignore:X has no column names")

IMAGE_PANES = ("fit", "drawing", "weight-images", "mean-images")
REGRESSION = {"data.task": "regression"}


def every_row(context):
    """Turn the pages, and return the rows of the table in the order in which they are shown."""
    rows, selected = [], ()
    while True:
        options = replace(context.options, selected=selected)
        page = draw("fit", replace(context, options=options), 116, 32)
        if page.items[0][0] in rows:
            return rows
        rows += [row for (row,) in page.items]
        selected = page.moves["far down"]


@pytest.mark.parametrize("name", ["mlp", "linear-svm"])
def test_the_pages_hold_every_image_with_the_worst_mistakes_first(digits, name):
    context = digits({"model.name": name}, 20)
    rows, model = every_row(context), context.model
    assert sorted(rows) == context.prepared.rows["validation"].tolist()
    data = context.prepared.source.data.take(np.array(rows))
    truth, predicted = data.y.astype(int), model.predict(data.X).astype(int)
    by_class = (model.predict_proba if name == "mlp" else model.decision_function)(data.X)
    n_wrong = np.sum(truth != predicted)
    assert (truth != predicted)[:n_wrong].all() and n_wrong > 1
    for part in np.split(by_class[np.arange(len(rows)), truth], [n_wrong]):
        assert (np.diff(part) >= -1e-9).all()
    content = draw("fit", context, 76, 16)
    assert f"{n_wrong} mistakes first" in content.title
    expected = [(str(t), str(p)) for t, p in zip(truth, predicted, strict=True)][:n_wrong]
    assert re.findall(r"✗ (\d)→(\d)", content.text()) == expected[: len(content.items)]


def test_a_regression_shows_its_largest_residuals_first(digits):
    context = digits(REGRESSION)
    data = context.prepared.source.data.take(np.array(every_row(context)))
    assert (np.diff(np.abs(context.model.predict(data.X) - data.y)) <= 1e-9).all()


def test_the_chosen_image_is_shown_with_its_probabilities(digits):
    (row,) = draw("fit", digits(), 76, 16).items[1]
    context = digits(selected=(row,))
    data, text = context.prepared.source.data, draw("fit", context, 76, 16).text()
    probabilities = context.model.predict_proba(data.X[[row]])[0]
    assert f"Row {row + 1:,}: {data.y[row]:.0f}, predicted {probabilities.argmax()}" in text
    assert re.search(rf"✗ {probabilities.argmax()} +{probabilities.max():.0%}", text)


def test_nothing_is_predicted_before_training(digits):
    content = draw("fit", digits(steps=0, concealed=True), 76, 16)
    assert content.title.startswith("Data: validation images 1–15 of 359")
    assert not re.search("[✓✗%]|predicted", content.text() + content.caption)


def test_chosen_axes_give_the_usual_plot(digits):
    assert draw("fit", digits(axes=("pixel_3_3", "pixel_4_4")), 76, 16).region


def test_runs_side_by_side_each_have_a_gallery(digits):
    runs = ("early", digits(steps=1, is_panel=True)), ("late", digits(is_panel=True))
    content = draw("fit", replace(digits(), compared=runs), 76, 16)
    assert content.title == "Validation images, worst first (✗ true→predicted)"
    assert all(
        "✗" in half for line in content.text().splitlines()[7:8] for half in (line[:38], line[38:])
    )


def test_the_drawing_is_next_after_the_gallery_and_never_beside_it(digits):
    assert panes_of(digits(), "fit")[:2] == ("fit", "drawing")
    assert [box.pane for box in arrange(digits(), "fit", "auto", 90, 34)] == [
        "fit",
        "loss",
        "scores",
    ]
    assert [box.pane for box in arrange(digits(), "data", "auto", 80, 18)] == [
        "data",
        "mean-images",
    ]


def test_a_smaller_image_holds_the_means_of_the_pixels_that_it_covers():
    image = np.random.default_rng(0).random((28, 28))
    np.testing.assert_allclose(resized(image, (14, 14)), image.reshape(14, 2, 14, 2).mean((1, 3)))
    assert resized(image, (12, 12)).mean() == pytest.approx(image.mean())


@pytest.mark.parametrize("terminal", [TerminalStyle(), TerminalStyle(colours="none", ascii=True)])
@pytest.mark.parametrize("size", [(76, 9), (30, 5), (1, 1)])
def test_each_pane_keeps_to_its_room(digits, terminal, size):
    for pane in IMAGE_PANES:
        content = draw(pane, digits(terminal=terminal), *size)
        assert len(content.rows) <= size[1] and max(map(width_of, content.rows)) <= size[0]
        assert content.text().isascii() or not terminal.ascii


@pytest.mark.parametrize("pane", IMAGE_PANES[1:])
def test_other_data_gets_a_sentence(digits, pane):
    assert "data.image" in draw(pane, digits({"data.name": "moons"}, 0), 76, 16).text()


def test_a_narrow_gallerys_title_fits_its_border(digits):
    assert re.fullmatch(r"\d+ mistakes", draw("fit", digits(), 28, 16).title)
