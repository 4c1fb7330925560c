"""A large file, which polars splits and parses, gives exactly what a small one does."""

import numpy as np
import pytest
from support.tables import columns_of

from fitscope.presets.data.readers import regular_blocks
from fitscope.solvers.common.errors import InputError

COLUMNS = [
    lambda random: repr(random.normal() * 10.0 ** random.integers(-9, 9)),
    lambda random: str(random.integers(-5, 500)),
    lambda random: f"{random.uniform(1, 99):.3f}",
    lambda random: f"{random.uniform(-9, 9):.2f}".replace(".", ","),
    lambda random: random.choice(["red", "Red", "a,b;c", 'say "hi"', "café", "?"]),
    lambda random: f"2024-0{random.integers(1, 9)}-2{random.integers(9)}",
    lambda random: f"2024-03-01T0{random.integers(9)}:30:1{random.integers(9)}.25",
    lambda random: f"{random.integers(9)} kg",
]
CELLS = ["", "NA", " 7 ", "-", "inf", "nan", "1,234", "1.5", "5,", "1e3", "1_0", "9" * 20, "x\ny"]
CELLS += ["-999", "2024-02-30", "# 3"]
LINES = ["", "# a note", "1", '"open', 'a"b', "{header}", "{row}{gap}", "{row}{gap}9", "{empty}"]


def untidy_table(random):
    gap, end = str(random.choice([",", ";", "\t", ", "])), random.choice(["\n", "\r\n"])
    makers = [*random.choice(COLUMNS, 3), COLUMNS[0]]
    rows = [[make(random) for make in makers] for _ in range(220)]
    for _ in range(random.integers(3)):
        rows[random.integers(220)][random.integers(4)] = random.choice(CELLS)

    def quoted(cell):
        needs_quotes = any(mark in cell for mark in (gap[0], '"', "\n"))
        return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell

    lines = [gap.join("abcy"), *(gap.join(map(quoted, row)) for row in rows)]
    for _ in range(random.integers(3)):
        line = random.choice(LINES).format(header=lines[0], row=lines[1], gap=gap, empty=gap * 3)
        lines.insert(random.integers(90, 220), line)
    title = ["Monthly figures", ""] * random.integers(2)
    footer = ["", "Source: our own survey"] * random.integers(2)
    return end.join([*title, *lines, *footer]) + random.choice(["", end])


def outcome(read, content, **keys):
    try:
        source = read(content, **keys)
    except InputError as error:
        return str(error).split(".csv: ")[-1]
    return columns_of(source), source.columns, source.notes, source.warnings, source.reading


@pytest.mark.parametrize("seed", range(25))
def test_the_size_of_a_file_changes_no_value_and_no_message(read, small_blocks, seed):
    content = untidy_table(np.random.default_rng(seed))
    keys = {"missing": ["-999"]} if seed % 3 else {}
    expected = outcome(read, content, **keys)
    small_blocks()
    assert outcome(read, content, **keys) == expected


def test_polars_splits_all_but_the_surroundings_of_an_odd_line(read, small_blocks, monkeypatch):
    split, heights = regular_blocks.split_block, []

    def counting(*arguments):
        frame = split(*arguments)
        heights.append(0 if frame is None else frame.height)
        return frame

    monkeypatch.setattr(regular_blocks, "split_block", counting)
    small_blocks()
    rows = '"a;b";1,5;\r\nc;n/a;7\r\nc;2,5;9\r\n' * 500
    assert len(read(f"Title\r\n\r\nk;x;y\r\n{rows}# note\r\n{rows}").data) == 2000
    assert sum(heights) > 2800


def test_a_short_row_and_a_long_one_do_not_cancel_out(read, small_blocks):
    small_blocks()
    rows = "1,2,3\n4,5,6\n" * 100
    with pytest.raises(InputError, match="Line 202 has 2 cells"):
        read(f"a,b,y\n{rows}1,2\n1,2,3,\n{rows}")
