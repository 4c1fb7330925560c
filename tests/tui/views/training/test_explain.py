from support.contexts import context_of

from fitscope.tui.views.panes import draw


def test_explain_works_through_the_step_and_names_the_scikit_learn_call():
    text = draw("explain", context_of("line-descent", steps=2), 90, 40).text()
    assert "Epoch 2" in text
    assert "LinearRegression" in text


def test_explain_says_that_its_numbers_are_logarithms():
    keys = {"data.name": "engel", "data.target_transform": "log", "model.name": "knn"}
    assert "are all of log(" in draw("explain", context_of(None, keys), 90, 40).text()
