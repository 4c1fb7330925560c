import numpy as np
from pytest import approx
from support.contexts import cell_size, context_of

from fitscope.tui.views.panes import draw


def test_each_ball_has_norm_one_on_equal_axes_and_the_runs_own_is_named():
    context = context_of("lasso", steps=0)
    content = draw("norms", context, 76, 17)
    lines = {m.style: m for m in content.charts[0][0].marks if hasattr(m, "dashed")}
    for index, order in enumerate((1, 2, np.inf)):
        line = lines[context.palette.colour(index)]
        assert np.linalg.norm([line.x, line.y], order, axis=0) == approx(1, abs=1e-5)
    across, up = cell_size(content.region)
    assert up == approx(2 * across)
    assert content.caption.endswith("lasso, which uses L1")
