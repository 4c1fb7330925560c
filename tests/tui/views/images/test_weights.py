import numpy as np

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.views.images.pixels import as_image
from fitscope.tui.views.panes import draw

PLAIN = TerminalStyle(colours="none")


def test_a_weight_is_drawn_where_its_pixel_lies_with_its_sign(digits):
    values = {"data.positive": "0", "regularizer.name": "ridge"}
    context = digits(values, terminal=PLAIN)
    weights = context.model.coefficients.reshape(8, 8)
    lines = draw("weight-images", context, 16, 10).text().splitlines()
    signs = np.array([[(c in "+#") - (c in "-=") for c in line[::2]] for line in lines[:8]])
    is_large = np.abs(weights) > np.abs(weights).max() / 5
    assert is_large.sum() > 10
    np.testing.assert_array_equal(signs[is_large], np.sign(weights[is_large]))


def test_a_first_layer_is_paged(digits):
    content = draw("weight-images", digits(selected=(1, 63)), 76, 16)
    assert content.caption == "49–64 of 64" and "unit 64" in content.text()
    assert content.moves["far up"] == (1, 39)


def test_a_model_without_weights_says_so(digits):
    assert (
        "no weight" in draw("weight-images", digits({"model.name": "naive-bayes"}), 76, 16).text()
    )


def test_powers_and_products_are_left_out_of_an_image(digits):
    context = digits({"model.name": "mlp", "features.degree": 2}, 0)
    values = np.arange(len(context.model.terms), dtype=float)
    np.testing.assert_array_equal(as_image(context, values).ravel(), np.arange(64))
    assert as_image(context, values[:32]) is None


def test_chosen_inputs_lie_at_their_own_pixels(digits):
    context = digits({"model.name": "mlp", "model.inputs": ("pixel_5_2", "x9^2", "x2")}, 0)
    expected = np.zeros((8, 8))
    expected[5, 2], expected[0, 1] = 1, 3
    np.testing.assert_array_equal(as_image(context, np.array([1.0, 2.0, 3.0])), expected)


def test_rarely_lit_pixels_do_not_make_the_images_blank(digits):
    context = digits({"model.name": "logistic"}, terminal=PLAIN)
    content, sizes = draw("weight-images", context, 76, 16), np.abs(context.model.coefficients)
    assert sizes.max() > 30 * np.median(sizes)
    assert content.caption == "rarely lit pixels are clipped"
    images = [line for line in content.text().splitlines()[:-1] if "digit" not in line]
    assert sum(character in "=-+#" for character in "".join(images)) > 100  # of 320 cells
    assert [line.count("digit") for line in content.text().splitlines() if "digit" in line] == [
        5,
        5,
    ]
