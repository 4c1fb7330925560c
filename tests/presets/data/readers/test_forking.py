"""A forked process that inherited polars must not call it, since that would never return."""

import pytest
from support.tables import columns_of

from fitscope.presets.data.readers import forking, regular_blocks
from fitscope.solvers.common.errors import InputError


def test_text_is_read_without_polars_and_other_formats_say_what_to_do(
    read, small_blocks, monkeypatch
):
    monkeypatch.setattr(forking, "_inherited", [True])
    monkeypatch.setattr(regular_blocks, "split_block", pytest.fail)
    small_blocks()
    assert columns_of(read("x,y\n" + "1,2\n3,5\n" * 200))["x"] == [1, 3] * 200
    with pytest.raises(InputError, match=r"JSON cannot be read in a forked process.*spawn"):
        read('[{"x": 1, "y": 2}]')
