from support.scenes import scene_of

from fitscope.tui.views.panes import draw


def model_text(*given, **options):
    return draw("model", scene_of(*given, **options), 90, 20).text()


def test_the_equation_has_the_textbook_s_numbers():
    assert "y = 1.7813 + 0.93367·x + 0.56456·x²" in model_text("quadratic", {"data.validation": 0})


def test_zeros_are_marked():
    text = model_text("lasso")
    assert text.count("│ zero") == 16
    assert "16 of 20 weights are exactly zero" in text


def test_the_selected_node_names_the_splits_that_it_beat():
    root = model_text("tennis-id3")
    assert "impurity 0.9403, gain 0.2467" in root
    assert "beat humidity? (gain 0.1518)" in root
    assert "5 rows, impurity 0.971, gain 0.971" in model_text("tennis-id3", selected=(1,))


def test_a_large_tree_unfolds_along_the_selection():
    values = {"data.name": "moons", "data.rows": 5000, "data.noise": 0.6, "model.name": "tree"}
    folded = draw("model", scene_of(values=values), 90, 20)
    assert len(folded.items) <= 120
    deeper = {
        item
        for route in sorted(folded.items, key=len)[-6:]
        for item in draw("model", scene_of(values=values, selected=route), 90, 20).items
    }
    assert deeper > set(folded.items)


def test_support_vectors_members_and_densities_are_shown():
    scene = scene_of("moons-svm")
    assert f"{len(scene.model.predictor.support().rows)} of 240 rows" in model_text("moons-svm")
    assert "Feature importance" in model_text("wine-forest")
    assert "Gentoo 36%" in model_text("penguins-bayes")


def test_metrics_stand_beside_the_baseline_and_undefined_ones_say_so():
    text = draw("metrics", scene_of("moons-svm"), 60, 30).text()
    precision = next(line for line in text.splitlines() if line.startswith("precision"))
    assert "baseline" in text
    assert precision.endswith("undefined")


def test_explain_works_the_step_and_names_the_scikit_learn_call():
    text = draw("explain", scene_of("line-descent", steps=2), 90, 40).text()
    assert "Epoch 2" in text
    assert "LinearRegression" in text
