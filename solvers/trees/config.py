"""The typed settings of a decision tree, which the ensembles reuse."""

from dataclasses import dataclass

from ..common.config import Config, declare
from ..common.parameters import Parameter
from ..core.specs import Invariance

AUTO_BINS = 256
AUTO_BINS_THRESHOLD = 10_000  # rows


CRITERION = Parameter(
    "criterion",
    "choice",
    "gini",
    "The impurity measure: Gini, or entropy for information gain.",
    words=("gini", "entropy"),
    when={"task": ("classification",)},
)
MAX_DEPTH = Parameter(
    "max_depth",
    "int",
    "none",
    "The most tests on the way to a leaf.",
    low=1,
    words=("none",),
    usual=(1, 12),
)
MIN_LEAF = Parameter(
    "min_leaf", "int", 1, "The fewest rows in a leaf.", low=1, usual=(1, 100), log=True
)
MAX_LEAVES = Parameter(
    "max_leaves",
    "int",
    "none",
    "The most leaves; the best splits are made first.",
    low=2,
    words=("none",),
    usual=(2, 100),
    log=True,
)
PRUNING = Parameter(
    "pruning",
    "float",
    0.0,
    "Cost-complexity α: the impurity that a leaf must remove to stay.",
    low=0,
    usual=(1e-4, 0.1),
    log=True,
)
CATEGORIES = Parameter(
    "categories",
    "choice",
    "each",
    "Split a category column into a branch for each value (ID3), or into two groups.",
    words=("each", "two-way"),
    advanced=True,
)
BINS = Parameter(
    "bins",
    "int",
    "none",
    f"Cut only between this many quantiles; auto is {AUTO_BINS} from {AUTO_BINS_THRESHOLD:,} rows.",
    low=2,
    high=4096,
    words=("auto", "none"),
    usual=(4, 256),
    log=True,
    advanced=True,
)


@dataclass(frozen=True)
class TreeConfig(Config):
    criterion: str = declare(CRITERION)
    max_depth: int | str = declare(MAX_DEPTH)
    min_leaf: int = declare(MIN_LEAF)
    max_leaves: int | str = declare(MAX_LEAVES)
    pruning: float = declare(PRUNING)
    categories: str = declare(CATEGORIES)
    bins: int | str = declare(BINS)

    def invariances(self) -> set[Invariance]:
        """What a tree ignores. The columns' order is not among it, as it settles tied splits."""
        found: set[Invariance] = {"column offset", "column unit", "target offset", "row order"}
        if not self.pruning:  # α is in the target's units, squared
            found.add("target unit")
        if self.max_leaves == "none":  # otherwise the order of the branches settles tied leaves
            found |= {"category names", "class names"}
        return found

    def n_bins(self, n_samples: float) -> int:
        """The number of bins for so many rows, or 0 to try every threshold."""
        if isinstance(self.bins, int):
            return self.bins
        return AUTO_BINS if self.bins == "auto" and n_samples >= AUTO_BINS_THRESHOLD else 0
