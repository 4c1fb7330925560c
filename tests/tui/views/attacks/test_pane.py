import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from rich.cells import cell_len
from sklearn.metrics import roc_auc_score
from support.contexts import context_of
from support.studies import studied

from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.marks import Boundaries, Label, Line, Points, Shading
from fitscope.tui.views.attacks.pane import draw_curves, draw_picture
from fitscope.tui.views.attacks.series import row_at
from fitscope.tui.views.study.table import study_table

CASES = {
    "moons": {"data.name": "moons", "data.rows": 150},
    "gradient": {"data.name": "moons", "attack.method": "gradient", "attack.fraction": 0.1},
    "trim": {"data.name": "moons", "study.grid": {"attack.defence": ["none", "trim"]}},
    "no poison": {
        "data.name": "moons",
        "attack.defence": "trim",
        "attack.fraction": 0,
        "attack.trim": 0.1,
    },
    "leaves": {
        "data.name": "moons",
        "model.name": "forest",
        "model.members": 10,
        "study.grid": {"model.min_leaf": [1, 60]},
    },
    "tree": {"data.name": "moons", "model.name": "tree"},
    "norms": {"data.name": "moons", "study.grid": {"attack.norm": ["1", "2", "inf"]}},
    "pgd": {"data.name": "moons", "data.rows": 100, "model.name": "svm"},
    "one feature": {"data.name": "iris", "data.features": ["petal_length"], "model.name": "tree"},
    "missing cells": {"data.name": "penguins", "model.name": "tree"},
    "no probabilities": {"data.name": "wine", "model.name": "linear-svm"},
    "regression": {"data.name": "correlated"},
    "curve": {"data.name": "noisy-line"},
    "diverged": {
        "data.name": "line",
        "optimizer.name": "batch-gd",
        "study.grid": {"optimizer.learning_rate": [1e6, 0.1]},
    },
    "digits": {
        "data.name": "digits",
        "data.validation": 0.8,
        "regularizer.name": "ridge",
        "attack.fraction": 0.1,
        "attack.queries": 65,
    },
}
FOR_NUMBERS = ("poisoning", "membership", "extraction")


@cache
def attacked(kind, case):
    return studied(kind, CASES[case]), context_of(None, CASES[case], steps=0)


def curves(kind, case):
    result, context = attacked(kind, case)
    return draw_curves(result, context.text_layout(76), 17)


def picture(kind, case, replayed=1.0, **options):
    result, context = attacked(kind, case)
    context = replace(context, options=replace(context.options, **options))
    return draw_picture(result, context, 76, 17, replayed)


def detail_of(kind, case, run=0):
    return attacked(kind, case)[0].curves[run].detail


def marks(content, kind, panel=0):
    return [mark for mark in content.charts[0][panel].marks if isinstance(mark, kind)]


def marked(content, marker, panel=0):
    own = [mark for mark in marks(content, Points, panel) if mark.marker == marker]
    return np.vstack([np.column_stack([mark.x, mark.y]) for mark in own])


def are_among(places, rows):
    return all((rows == place).all(axis=1).any() for place in places)


@pytest.mark.parametrize(
    ("kind", "case"),
    [
        *((k, c) for k in ATTACKS for c in ("one feature", "missing cells", "no probabilities")),
        *((k, c) for k in FOR_NUMBERS for c in ("regression", "curve", "diverged")),
        *((k, "digits") for k in ATTACKS if k != "membership"),
        ("backdoor", "trim"),
    ],
)
def test_every_pane_fits_any_terminal_on_any_data(kind, case):
    result, context = attacked(kind, case)
    for terminal, width, height in (
        (TerminalStyle(), 76, 17),
        (TerminalStyle(colours="none", ascii=True), 46, 12),
        (TerminalStyle(colours="16"), 8, 3),
    ):
        own = replace(context, options=replace(context.options, terminal=terminal))
        plots = [
            draw_curves(result, own.text_layout(width), height),
            draw_picture(result, own, width, height),
        ]
        assert all(plot.charts and len(plot.rows) <= height for plot in plots)
        assert width < 76 or all(0 < len(plot.caption) <= 74 for plot in plots[:1])
        for content in (*plots, study_table(result, terminal, width)):
            assert max(map(cell_len, content.text().splitlines())) <= width
            assert not terminal.ascii or (content.text() + content.caption).isascii()


def test_until_a_model_is_attacked_both_panes_say_what_is_happening():
    result, context = attacked("poisoning", "moons")
    empty = replace(result.curves[0], rows=[], detail=None)
    result = replace(result, rows=[], curves=(empty,), message="Training the model to attack.")
    assert "Training" in draw_curves(result, context.text_layout(76), 17).text()
    assert "Training" in draw_picture(result, context, 76, 17).text()


def test_the_evasion_curve_gives_its_norm_and_whether_it_is_exact():
    assert curves("evasion", "moons").title.endswith("in L∞: exact")
    assert curves("evasion", "pgd").title.endswith("in L∞: upper bound")
    result, content = attacked("evasion", "norms")[0], curves("evasion", "norms")
    for marker, curve in zip("●▲■", result.curves, strict=True):
        accuracy = row_at(curve.rows, result.key, result.shown)["accuracy"]
        assert f"{marker} {curve.label}" in content.text()
        assert f"{marker} {accuracy:.3f}" in content.caption


def test_each_drawn_move_is_within_epsilon_and_changes_the_class():
    result, content = attacked("evasion", "moons")[0], picture("evasion", "moons")
    (moves,) = marks(content, Line)
    starts, ends = (np.column_stack([moves.x[end::3], moves.y[end::3]]) for end in (0, 1))
    model = detail_of("evasion", "moons").victim.model
    assert len(starts) > 5
    assert np.abs(ends - starts).max() <= result.shown
    assert (model.predict(starts) != model.predict(ends)).all()
    assert are_among(marked(content, "×"), ends)


def test_with_many_features_one_row_is_shown_and_the_arrows_choose_another():
    first = picture("evasion", "missing cells")
    before, after = re.match(r"One row: (\w+).* → (\w+)", first.title).groups()
    assert before != after
    assert re.search(r"island.*, unchanged", first.text())
    assert picture("evasion", "missing cells", selected=first.moves["right"]).text() != first.text()


def test_poisoned_and_trimmed_rows_have_marks_of_their_own():
    content, trim = picture("poisoning", "trim"), detail_of("poisoning", "trim", 1)
    assert are_among(marked(content, "×"), trim.rows.X[trim.poisoned])
    caught = np.intersect1d(trim.poisoned, trim.trimmed)
    assert are_among(marked(content, "⊗", panel=1), trim.rows.X[caught])
    assert "⊗ poisoned, trimmed" in content.text() + content.caption
    assert len(marks(content, Boundaries)) == 2


def test_the_caption_says_what_a_defence_costs():
    result = attacked("poisoning", "trim")[0]
    none, trim = (row_at(c.rows, result.key, 0.1)["clean.accuracy"] for c in result.curves)
    assert curves("poisoning", "trim").caption.endswith(f"▲ {none - trim:.2g} worse")


def test_a_cost_without_the_clean_scores_still_says_that_it_is_with_no_attack():
    result, context = attacked("poisoning", "trim")
    caption = draw_curves(result, context.text_layout(64), 17).caption
    assert re.search(r" · no poison: ▲ [\d.]+ worse$", caption)


def test_the_replay_goes_from_the_first_step_to_the_last():
    detail = detail_of("poisoning", "gradient")
    start, middle, end = (picture("poisoning", "gradient", part) for part in (0, 0.3, 1))
    assert are_among(marked(start, "×"), detail.steps[0].poison.X)
    assert are_among(marked(end, "×"), detail.rows.X[detail.poisoned])
    assert len({each.text() for each in (start, middle, end)}) == 3
    assert middle.caption.startswith("step ")
    assert "trail" in end.text()


def test_a_poisoned_image_has_its_true_and_its_false_label():
    detail = detail_of("poisoning", "digits")
    labels = [label.lines[0] for label in marks(picture("poisoning", "digits"), Label)]
    rows = detail.poisoned[: len(labels)]
    assert labels == [f"{detail.victim.train.y[r]:.0f} → {detail.rows.y[r]:.0f}" for r in rows]


def test_the_trigger_changes_the_answer_and_stands_out_in_the_weights():
    detail, content = detail_of("backdoor", "digits"), picture("backdoor", "digits")
    assert re.search(rf"✓ digit \d.*✗ digit {detail.target}", content.text())
    levels = marks(content, Shading)[0].levels
    shown = levels[levels.any(axis=1)][:, levels.any(axis=0)][::2, ::2]
    clean, backdoored = (image.ravel() for image in np.hsplit(shown, 4)[2:])
    assert backdoored[detail.trigger.columns].max() == backdoored.max()
    assert clean[detail.trigger.columns].max() < backdoored.max()


def test_on_a_table_the_trigger_carries_a_row_into_the_region_that_it_opened():
    detail, content = detail_of("backdoor", "tree"), picture("backdoor", "tree")
    (move,) = marks(content, Line)
    ends = np.column_stack([move.x[:2], move.y[:2]])[:, :: 1 - 2 * detail.trigger.columns[0]]
    assert (detail.model.predict_encoded(ends).values == detail.target).tolist() == [False, True]
    assert detail.victim.model.predict_encoded(ends).values[1] != detail.target


def test_the_drawn_roc_curve_has_the_area_that_scikit_learn_finds():
    detail, content = (f("membership", "missing cells") for f in (detail_of, curves))
    losses = np.concatenate([detail.member_losses, detail.other_losses])
    auc = roc_auc_score(np.arange(len(losses)) < len(detail.member_losses), -losses)
    line = marks(content, Line)[0]
    assert np.trapezoid(line.y, line.x) == pytest.approx(auc, abs=0.002)
    assert f"● {auc:.3f}" in content.caption
    assert [chart.x.log for chart in content.charts[0]] == [False, True]


def test_the_histograms_caption_counts_each_group_beyond_its_threshold():
    detail, content = (f("membership", "missing cells") for f in (detail_of, picture))
    threshold, members, others = re.findall(r"\d[\d.e-]*", content.caption)
    for losses, quoted in ((detail.member_losses, members), (detail.other_losses, others)):
        assert 100 * np.mean(losses > float(threshold)) == pytest.approx(float(quoted), abs=0.5)
    assert marks(content, Line)[0].y[1:-1:2].sum() == pytest.approx(100, abs=2)


def test_histograms_side_by_side_share_axes_that_losses_of_zero_do_not_stretch():
    assert detail_of("membership", "leaves").member_losses.min() < 1e-9
    left, right = picture("membership", "leaves").charts[0]
    assert (left.x, left.y) == (right.x, right.y)
    assert left.x.low > -3


def test_several_models_have_one_roc_curve_each():
    content = curves("membership", "leaves")
    labels = [entry.label for entry in content.legend]
    assert labels == ["min_leaf 1", "min_leaf 60", "guessing"]
    assert len(marks(content, Line)) == len(labels)


def test_a_table_has_room_for_the_privacy_budget_beside_a_grid():
    private = {"data.name": "moons", "optimizer.name": "dp-sgd", "attack.method": "loss"}
    result = studied("membership", private | {"study.grid": {"stop.max_steps": [2, 4]}})
    header = study_table(result, TerminalStyle(), 76).text().splitlines()[0]
    assert "val. accuracy" in header and "privacy ε" in header


def test_trimming_without_poison_is_not_called_an_attack():
    content = picture("poisoning", "no poison")
    assert content.title == "No row is poisoned"
    assert "poison" not in content.text() + content.caption


def test_a_backdoor_s_caption_counts_the_poison_that_trimming_caught():
    result, context = attacked("backdoor", "trim")
    detail, alone = result.curves[1].detail, replace(result, curves=result.curves[1:])
    n_caught = len(np.intersect1d(detail.poisoned, detail.trimmed))
    caption = draw_picture(alone, context, 76, 17).caption
    assert f"{n_caught} of {len(detail.poisoned)} caught" in caption


def test_an_exact_copy_coincides_with_the_model_and_both_show():
    content = picture("extraction", "moons")
    styles = {entry.label: entry.style for entry in content.charts[0][0].legend}
    used = {style.partition(" on ")[0] for row in content.rows[1:] for _, style in row}
    assert {styles["copy"], styles["model"]} <= used
    assert "they disagree" not in styles
    weights = marked(picture("extraction", "regression"), "●")
    assert weights[:, 1] == pytest.approx(weights[:, 0])


def test_runs_that_do_not_fit_abreast_are_reached_with_the_arrows():
    first = picture("evasion", "norms")
    assert first.title.endswith("(2 of 3 runs)")
    assert picture("evasion", "norms", selected=first.moves["down"]).title.startswith("norm inf")
