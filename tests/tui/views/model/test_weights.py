from support.contexts import pane_text


def test_the_equation_has_the_textbook_numbers():
    assert "y = 1.7813 + 0.93367·x + 0.56456·x²" in pane_text(
        "model", "quadratic", {"data.validation": 0}
    )


def test_zeros_are_marked():
    text = pane_text("model", "lasso")
    assert text.count("│ zero") == 16
    assert "16 of 20 weights are exactly zero" in text
