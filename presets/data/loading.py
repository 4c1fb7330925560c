"""The data section of a preset: its keys, and the rows that they describe."""

from dataclasses import replace
from functools import partial
from typing import Any

from fitscope.solvers.common.data import Data, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter, Section, read_section

from .. import size_caps
from .allowed_tables import check_tables
from .datasets import DATASETS, Dataset, Truth
from .edits import EDITS, apply_edits
from .keys import SELECTION, SPLIT, STREAM
from .loaded_data import LoadedData, Progress
from .names import find_name
from .painting import painted_rows
from .readers.keys import READING
from .selection import select

DEFAULT_DATASET = "moons"
_COMMON = (*SELECTION, EDITS, *SPLIT)
_FILE = Parameter("file", "text", "", "A table's path, or - for standard input.")


def data_parameters(given: Section) -> tuple[Parameter, ...]:
    """Return the keys that this section's data set or file takes, apart from name and file."""
    if "file" in given:
        return (*_COMMON, STREAM, *READING)
    return (*_dataset(given).parameters, *_COMMON)


def read_data_section(given: Section) -> dict[str, Any]:
    """Check the section and fill in its defaults. The result has either a name or a file."""
    if "file" in given and "name" in given:
        raise InputError("The data has both a name and a file. Remove data.name or data.file.")
    if "file" in given:
        origin = {"file": _FILE.read(given["file"], "data")}
    else:
        origin = {"name": _dataset(given).name}
    keys = {key: value for key, value in given.items() if key not in origin}
    if "name" in origin and STREAM.read(keys.pop(STREAM.name, False), "data"):
        raise InputError(
            f"data.stream is for files, and the data set {origin['name']} is already in memory. "
            "Remove data.stream, or name a file."
        )
    return origin | read_section("data", data_parameters(given), keys)


def image_size(section: Section) -> str:
    """Return a checked section's data.image, or else the size of its data set's own images."""
    if section["image"] or "file" in section or not (dataset := _dataset(section)).image:
        return str(section["image"])
    # A choice of some pixels, or of one for another role, makes an ordinary table.
    *pixels, target = (column.name for column in dataset.table(section, 0).columns)
    other_roles = (section[key] for key in ("weights", "exclude", "derive", "text", "id"))
    has_every_pixel = list(section["features"]) in ([], pixels) and not any(other_roles)
    return dataset.image if has_every_pixel and section["target"].lower() in ("", target) else ""


def load_data(section: Section, seed: int, progress: Progress | None = None) -> LoadedData:
    """Load the rows that a checked section describes."""
    check_tables({"data": section})
    if size_caps.are_enforced:
        size_caps.check_data_size(section)
    if section.get(STREAM.name):
        from .streaming.loading import load_streamed

        source = load_streamed(section, seed, progress)
    elif "file" in section:
        from .readers.reader import read_table  # built-in data needs none of its libraries

        source = select(read_table(section["file"], section, progress), section, seed)
    elif _dataset(section).limits:
        return painted_rows(_dataset(section), section)
    else:
        source = _built_in(_dataset(section), section, seed)
    source = apply_edits(source, section["edits"])
    if not section["test_file"]:
        return source
    from .held_out_file import with_test_file

    return with_test_file(source, section)


def _dataset(section: Section) -> Dataset:
    names = list(DATASETS)
    return DATASETS[names[find_name("data set", section.get("name", DEFAULT_DATASET), names)]]


def _built_in(dataset: Dataset, section: Section, seed: int) -> LoadedData:
    table = dataset.table(section, seed)
    source = select(table, {**section, "image": image_size(section)}, seed)
    if not dataset.generated:
        return source
    source = replace(source, draw=partial(_draw, dict(section)))
    chosen = {column.name: index for index, column in enumerate(source.data.columns)}
    inputs = [column.name for column in table.columns[:-1]]
    is_as_generated = chosen.keys() == set(inputs) and not section["derive"]
    if dataset.truth and source.data.task == "regression" and is_as_generated:
        truth = partial(_truth, dataset.truth, dict(section), [chosen[name] for name in inputs])
        source = replace(source, truth=truth, noise_variance=section["noise"] ** 2)
    return source


def _draw(section: Section, seed: int) -> Data:
    return select(_dataset(section).table(section, seed), section, seed).data


def _truth(truth: Truth, section: Section, order: list[int], X: Floats) -> Floats:
    return truth(section, X[:, order])
