from support.contexts import context_of, pane_text


def test_support_vectors_members_and_densities_are_shown():
    context = context_of("moons-svm")
    assert f"{len(context.model.predictor.support().rows)} of 240 rows" in pane_text(
        "model", "moons-svm"
    )
    assert "Feature importance" in pane_text("model", "wine-forest")
    assert "Gentoo 36%" in pane_text("model", "penguins-bayes")
