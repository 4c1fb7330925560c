"""The groups by which the hidden pane marks rows and regions: classes, or thirds of the target."""

from dataclasses import dataclass, replace

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.common.formatting import number

from ..context import ViewContext
from ..formatting import MAX_TARGET_NAME, class_label


@dataclass(frozen=True, eq=False)
class Groups:
    labels: tuple[str, ...]
    markers: tuple[str, ...]
    of_rows: Ints
    predicted: Ints
    """The groups that `scores` has, in its order."""
    cuts: Floats
    """Where one output passes from each group to the next. It is empty with many outputs."""

    def scores(self, sums: Floats) -> Floats:
        """Turn the output layer's sums into groups by rows, of which the highest is predicted."""
        if sums.shape[1] > 1:
            return sums.T
        # Each group's score passes the one before it at their cut, and wins a tie there.
        leads = sums[:, 0] - self.cuts[:, None] + 1e-300
        return np.cumsum([np.zeros(len(sums)), *leads], axis=0)


def groups_of(context: ViewContext, y: Floats) -> Groups:
    model, palette = context.model, context.palette
    if names := model.target.categories:
        threshold = model.settings.threshold if len(names) == 2 else 0.5
        cuts = np.log([threshold]) - np.log([1 - threshold])
        # With more classes than shapes, a name of one letter or digit is the clearest marker.
        is_short = len(names) > 5 and all(
            len(n) == 1 and n.isascii() and n.isalnum() for n in names
        )
        markers = names if is_short else tuple(map(palette.marker, range(len(names))))
        labels = tuple(class_label(code, model.target) for code in range(len(names)))
        trained = np.array(model.trained_classes, np.int64)
        return Groups(labels, markers, y.astype(np.int64), trained, np.clip(cuts, -1e3, 1e3))
    cuts = np.unique(np.quantile(y, [1 / 3, 2 / 3]))
    digits = next((n for n in range(2, 12) if len({number(c, n) for c in cuts}) == len(cuts)), 12)
    texts = [number(cut, digits) for cut in cuts]
    name = model.target.name if len(model.target.name) <= MAX_TARGET_NAME else "target"
    name = replace(model.target, name=name).as_fitted.name
    labels = (f"{name} under {texts[0]}", *["between"] * (len(cuts) - 1), f"over {texts[-1]}")
    markers = tuple(palette.marker(index) for index in (4, 0, 1)[:: 3 - len(cuts)])
    return Groups(labels, markers, np.digitize(y, cuts), np.arange(len(labels)), cuts)
