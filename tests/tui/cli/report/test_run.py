from pathlib import Path

import pytest
from rich.cells import cell_len

from fitscope.presets.view_section import TABS


def test_the_report_gives_the_textbooks_digits_and_plots(fitscope):
    report = fitscope("--preset", "line-descent").stdout
    assert "4.2150961" in report
    assert "2.7701133" in report
    assert "baseline" in report
    assert any("⠀" < character <= "⣿" for character in report)
    assert "\x1b" not in report


@pytest.mark.parametrize("width", [40, 80, 140])
@pytest.mark.parametrize("data", ["penguins", "correlated"])
def test_no_line_is_wider_than_the_terminal(fitscope, monkeypatch, data, width):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = fitscope("--data", data, "--headless").stdout.splitlines()
    assert max(cell_len(line) for line in lines if not line.startswith("Try")) == width


@pytest.mark.parametrize("tab", TABS)
def test_every_view_can_be_asked_for_in_ascii(fitscope, tab):
    flags = ("--data", "moons", "--optimizer", "batch-gd", "--headless", "--ascii")
    report = fitscope(*flags, "--set", f"view.tab={tab}").stdout
    assert report.isascii()
    assert (report.count("\n-- ") > fitscope(*flags).stdout.count("\n-- ")) == (
        tab not in ("fit", "study")
    )


def test_ascii_is_chosen_when_the_encoding_needs_it(fitscope):
    report = fitscope("--preset", "line-diverges", status=3, charset="latin-1").stdout
    assert report.isascii()
    assert "\\u" not in report


def test_it_says_what_was_understood_of_a_table(fitscope, pets):
    report = " ".join(fitscope("--data", pets, "--headless").stdout.split())
    assert "60 rows (48 train, 12 validation)" in report
    assert "weight (number); coat (category)" in report
    assert "Left out: id" in report
    assert "weight (1)" in report


def test_users_text_stays_text(fitscope, no_matplotlib):
    rows = "".join(f"{i * 7 % 11}.5,{['=1+1', '[red]b'][i % 2]}\n" for i in range(30))
    Path("odd.csv").write_text(f"[bold]x\x1b[2J,y\n{rows}")
    report = fitscope("--data", "odd.csv", "--set", "title=\x1b]0;hi\x07", "--out", "out").stdout
    assert "[bold]x" in report
    assert "[red]b" in report
    assert ",'=1+1," in Path("out/predictions.csv").read_text()
    texts = [path.read_text() for path in Path("out").iterdir() if path.suffix != ".fitscope"]
    assert not any("\x1b" in text or "\x07" in text for text in [report, *texts])


def test_a_warning_does_not_repeat_the_status(fitscope):
    report = " ".join(fitscope("--data", "wine", "--headless").stdout.split())
    assert report.count("larger weights always lower the loss") == 1


def test_a_weighted_report_shows_the_numbers_of_its_json(fitscope, result_of):
    rows = [f"{i * 7 % 11}.5,{0.25 + i % 3},{'ab'[i * 7 % 11 > 3 + i % 4]}" for i in range(60)]
    Path("t.csv").write_text("\n".join(["x,exposure,kind", *rows]))
    flags = ("--data", "t.csv", "--set", "data.weights=exposure")
    result, report = result_of(*flags), " ".join(fitscope(*flags, "--headless").stdout.split())
    scores = result["metrics"]["validation"]
    columns = result["metrics"]["train"], scores, result["baseline"]["validation"]
    assert "Sample weights: exposure, summing to 75" in report
    assert "accuracy " + " ".join(f"{column['accuracy']:.4f}" for column in columns) in report
    assert "b {:g} {:g}".format(*scores["confusion"][1]) in report


def test_a_networks_report_has_its_diagram_and_a_readable_count(fitscope):
    flags = ("--data", "xor", "--model", "mlp", "--set", "stop.max_steps=2", "--headless")
    report = fitscope(*flags, "--set", "view.tab=model").stdout
    assert report.count("Network 2-64-32-1") == 1 and "layer 2" in report
    assert "weights: 2,305" in report
