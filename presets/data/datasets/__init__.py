"""The built-in data sets: generators, small real tables, and blank ones to paint on."""

from .blank import BLANK
from .dataset import Dataset, Truth
from .generators import GENERATORS
from .real import REAL

__all__ = ["DATASETS", "Dataset", "Truth"]

DATASETS: dict[str, Dataset] = {dataset.name: dataset for dataset in (*GENERATORS, *REAL, *BLANK)}
