from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from fitscope.tui.plots.text import crop, in_ascii_cells, printable, to_ascii, width_of


def test_an_escape_code_is_spelled_out():
    assert printable("a\x1b[31m[bold]\tb\u202e") == "a\\x1b[31m[bold] b\\u202e"


def test_formulas_stay_readable_in_ascii():
    assert (
        to_ascii("θ ← θ − η·g, x¹² ≤ 10⁻³, café") == "theta <- theta - eta*g, x^12 <= 10^-3, cafe"
    )


@given(st.text().map(printable))
def test_any_text_has_an_ascii_form(text):
    assert to_ascii(text).isascii()
    assert in_ascii_cells(text).isascii()


def test_laid_out_text_keeps_its_width():
    assert len(in_ascii_cells("╭─η日本─╮")) == cell_len("╭─η日本─╮")


def test_a_wide_character_is_never_cut_in_half():
    assert width_of(crop((("a", ""), ("日本", "bold")), 4)) == 4
