import numpy as np
from support.contexts import context_of, places_of

from fitscope.tui.views.fit.feature_slice import feature_slice_of
from fitscope.tui.views.fit.splits import splits_of
from fitscope.tui.views.panes import draw


def test_the_class_changes_across_each_side_of_a_full_trees_boxes():
    context = context_of(values={"data.name": "moons", "data.noise": 0.3, "model.name": "tree"})
    slice_ = feature_slice_of(context)
    splits = splits_of(context.chart(76, 17, *slice_.axes[:2]), context, slice_)
    sides = splits.between_classes
    across = 1e-7 * (sides[..., 0] == sides[..., 1])
    one, other = (context.model.predict(sides.mean(axis=2) + step) for step in (across, -across))
    assert len(splits.every) == context.model.predictor.summary()["leaves"] - 1
    assert len(sides) > 20
    assert np.all(one != other)


def test_dots_do_not_break_a_ruled_split():
    values = {"data.name": "moons", "data.rows": 500, "model.name": "tree"}
    content = draw("fit", context_of(values=values, steps=1, points="dots"), 76, 13)
    assert len(places_of(content, lambda c, _: c == "─")) == content.region.width
