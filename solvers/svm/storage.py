"""Rebuild a saved kernel SVM, checking each array."""

from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .config import MAX_CLASSES, MAX_ROWS, SvmConfig
from .dual_problem import class_pairs
from .kernel_function import LinearKernel, make_kernel
from .predictor import SupportVectorMachine


def restore(reader: ArrayReader, settings: Settings) -> SupportVectorMachine:
    reader.require(reader.n_classes <= MAX_CLASSES, "it has too many classes")
    n_features, n_machines = len(reader.terms), len(class_pairs(reader.n_classes))
    gamma = float(reader.floats("gamma", (1,))[0])
    reader.require(gamma > 0, "gamma is not positive")
    config = SvmConfig.read(settings.model)
    kernel = make_kernel(config, gamma)
    rows = reader.ints("rows", (None,), 0, MAX_ROWS)
    by_other_class = len(rows), max(reader.n_classes - 1, 1)
    coefficients = sample_weight = None
    if isinstance(kernel, LinearKernel):
        coefficients = reader.floats("slopes", (n_machines, n_features))
    if "sample_weight" in reader:
        sample_weight = reader.floats("sample_weight", (len(rows),))
        reader.require((sample_weight > 0).all(), "a sample weight is not positive")
    return SupportVectorMachine(
        kernel,
        config,
        reader.n_classes,
        rows,
        reader.floats("vectors", (len(rows), n_features)),
        reader.floats("multipliers", by_other_class),
        reader.ints("machines", by_other_class, 0, n_machines),
        reader.floats("intercepts", (n_machines,)),
        coefficients,
        sample_weight,
    )
