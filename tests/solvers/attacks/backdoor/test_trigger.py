"""The ways of writing a trigger."""

from dataclasses import replace

import numpy as np
import pytest

from fitscope.solvers.attacks.backdoor.trigger import read_trigger
from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.common.errors import InputError

RNG = np.random.default_rng(0)
LABELS = np.arange(60) % 2.0
TABLE = Data(
    np.c_[LABELS, RNG.uniform(0, 10, 60), np.arange(60) < 5, np.arange(60) < 20],
    LABELS,
    (
        Column("Dose=mg"),
        Column("Age"),
        Column("Town", ("Oslo", "a=b")),
        Column("Ok", (), "booleans"),
    ),
    Column("y", ("no", "yes")),
)
PIXELS = RNG.uniform(0, 100, (60, 5, 6))
PIXELS[:, :2, :2], PIXELS[0, 2, 2] = 0, 255
IMAGES = replace(TABLE, X=PIXELS.reshape(60, 30), columns=tuple(Column(f"p{i}") for i in range(30)))


@pytest.mark.parametrize(
    ("text", "column", "value"),
    [
        ("auto", 1, 12),
        ("age", 1, 12),
        (" AGE = -1.5 ", 1, -1.5),
        ("Dose=mg=3", 0, 3),
        ("town=oslo", 2, 0),
        ("Town=a=b", 2, 1),
        ("Town", 2, 1),
        ("ok=TRUE", 3, 1),
    ],
)
def test_on_a_table_it_sets_one_column(text, column, value):
    trigger = read_trigger(text, TABLE, None)
    expected = TABLE.X.copy()
    expected[:, column] = value
    assert np.array_equal(trigger.stamped(TABLE.X), expected)


@pytest.mark.parametrize(
    ("text", "pixels"),
    [
        ("auto", [0, 1, 6, 7]),
        ("1", [0]),
        ("Bottom-Right", [22, 23, 28, 29]),
        ("top right 1", [5]),
        ("bottom_left:2x2", [18, 19, 24, 25]),
    ],
)
def test_on_an_image_it_is_a_bright_patch(text, pixels):
    trigger = read_trigger(text, IMAGES, (5, 6))
    assert trigger.columns.tolist() == pixels and trigger.value == 255


def test_on_a_white_background_the_patch_is_dark():
    assert read_trigger("auto", replace(IMAGES, X=255 - IMAGES.X), (5, 6)).value == 0


@pytest.mark.parametrize(
    ("text", "image", "message"),
    [
        ("Agee=3", None, "Did you mean 'Age'"),
        ("Age=old", None, "Write a number"),
        ("Age=nan", None, "Write a number"),
        ("Town=Paris", None, "Choose from: Oslo"),
        ("Ok=2", None, "true or false"),
        ("top-left 9", (5, 6), "from 1 to 5"),
        ("0", (5, 6), "from 1 to 5"),
        ("middle", (5, 6), "Write a corner"),
    ],
)
def test_a_bad_trigger_says_what_to_write(text, image, message):
    with pytest.raises(InputError, match=message):
        read_trigger(text, IMAGES if image else TABLE, image)


@pytest.mark.parametrize(
    ("column", "offset", "name"),
    [(Column("d", unit="dates"), 44_000, "d = 2020-06-30"), (Column("a"), 1e9, "a = 1000000012")],
)
def test_a_trigger_is_written_so_that_it_can_be_typed_back(column, offset, name):
    table = replace(TABLE, X=TABLE.X[:, 1:2] + offset, columns=(column,))
    chosen = read_trigger("auto", table, None)
    assert chosen.name == name and read_trigger(name, table, None).value == chosen.value
