"""The app by keyboard and mouse, at 80×24."""

import base64
import json
import shlex
import subprocess
import sys

from support.terminal import FITSCOPE

TO_MODEL = ["tab", *["down"] * 7]  # in the form of generated data


def headless(*arguments, cwd=None):
    return json.loads(subprocess.check_output([FITSCOPE, *arguments, "--json"], cwd=cwd))


def test_it_opens_training_and_ends_with_the_headless_numbers(start):
    terminal = start()
    terminal.wait_for("▶ running")
    terminal.type("9")
    result = headless("--preset", "moons-svm")
    terminal.wait_for("✓ converged")
    terminal.wait_for(f"pair update {result['steps']} ")
    accuracy = (f"{result['metrics'][name]['accuracy']:.3f}" for name in ("train", "validation"))
    terminal.wait_for(f"accuracy  {'  '.join(accuracy)}")
    terminal.type("q")
    assert terminal.wait_for_exit() == 0


def test_stepping_and_rewinding(start):
    terminal = start("--preset", "line-descent", "--tui")
    terminal.wait_for("running")
    terminal.type("0", ".", ".", ".", ",")
    terminal.wait_for("epoch 2 ")
    terminal.wait_for("paused")
    terminal.type("+", "space")
    terminal.wait_for("running ×2")


def test_a_setting_is_nudged_typed_refused_and_undone(start):
    terminal = start()
    terminal.type(*TO_MODEL, "down", "down", "right")
    terminal.wait_for(lambda: "C " in terminal.line(13) and " 15 " in terminal.line(13))
    terminal.type("enter", "-3", "enter")
    terminal.wait_for("model.C must be a number above 0")
    terminal.type("backspace", "backspace", "0.25", "enter")
    terminal.wait_for(" 0.25 │")
    terminal.type("u")
    terminal.wait_for(" 15 │")


def test_an_unavailable_choice_says_why_and_a_new_model_sets_aside_what_it_cannot_use(start):
    terminal = start("--data", "line", "--regularizer", "ridge", "--optimizer", "sgd")
    terminal.type(*TO_MODEL, "enter", "logistic")
    terminal.wait_for("(unavailable)")
    terminal.wait_for("is for classification, and this is regression")
    terminal.type("escape", "enter", "tree", "enter")
    terminal.wait_for("Set aside ridge and sgd")
    terminal.wait_for("line · tree · greedy")


def test_data_of_another_task_gets_a_model_that_fits_it(start):
    terminal = start("--data", "moons", "--model", "logistic")
    terminal.type("tab", "enter", "engel", "enter")
    terminal.wait_for("engel · linear · normal-equation")
    terminal.wait_for("converged")


def test_one_key_mends_a_divergence(start):
    terminal = start("--preset", "line-diverges", "--tui")
    terminal.type("9")
    terminal.wait_for("✗ diverged")
    terminal.wait_for("η = 0.5 is above the stable limit 0.484")
    terminal.type("m", "9")
    terminal.wait_for("MSE  0.8066")


def test_the_threshold_moves_the_matrix(start):
    terminal = start("--preset", "cancer-threshold", "--tui")
    terminal.type("4", "9")
    terminal.wait_for("converged")
    terminal.type(*"[[[[[[")
    result = headless("--preset", "cancer-threshold", "--set", "model.threshold=0.2")
    missed, found = result["metrics"]["validation"]["confusion"][1]
    terminal.wait_for("Metrics at threshold 0.2")
    terminal.wait_for(lambda: f"malignant {missed} {found} " in " ".join(terminal.text.split()))


def test_a_search_s_winner_is_adopted(start):
    terminal = start("--preset", "find-alpha", "--tui")
    terminal.wait_for("m: set alpha")
    terminal.type("m", "c")
    alpha = headless("--preset", "find-alpha")["study"]["winner"]["regularizer.alpha"]
    terminal.wait_for(f"regularizer.alpha={alpha}")


def test_an_outlier_pulls_the_line_and_is_saved_with_the_preset(start):
    terminal = start("--preset", "line-exact", "--tui")
    terminal.wait_for("converged")
    terminal.click(42, 16)
    terminal.wait_for("predicts")
    terminal.type("a")
    terminal.wait_for("row 100")
    terminal.type("e", "preset", "enter", "mine", "enter")
    terminal.wait_for("Saved the preset")
    result = headless("--preset", "mine")
    assert result["data"]["rows"] == 101
    assert result["parameters"]["coefficients"][0] < 2.7
    terminal.type("d")
    terminal.wait_for("MSE  0.8066")
    terminal.type("p", "min")
    terminal.wait_for("mine ")


def test_a_point_is_relabelled_by_keyboard(start):
    terminal = start("--data", "moons", "--model", "knn")
    terminal.wait_for("converged")
    terminal.type("left", "t")
    terminal.wait_for("0 edits")
    terminal.type("c")
    terminal.wait_for("relabel=")


def test_a_click_on_a_field_comes_before_the_keys_typed_after_it(start):
    terminal = start(size=(120, 40))
    terminal.wait_for("gamma")
    row = next(y for y in range(40) if terminal.line(y).startswith("│ gamma"))
    click = f"\x1b[<0;4;{row + 1}M\x1b[<0;4;{row + 1}m"
    terminal.type("space", "space", click, "backspace", "2.5", "enter", "c")
    terminal.wait_for("model.gamma=2.5")


def test_a_second_click_adds_a_point_and_a_right_click_removes_it(start):
    terminal = start("--preset", "line-exact", "--tui")
    terminal.wait_for("MSE  0.8066")
    terminal.click(42, 16)
    terminal.click(42, 16)
    terminal.wait_for("row 100")
    terminal.wait_for(lambda: "MSE  0.8066" not in terminal.text)
    terminal.click(42, 16, button=2)
    terminal.wait_for("MSE  0.8066")


def test_a_click_on_the_surface_sets_the_start(start):
    terminal = start("--preset", "line-descent", "--tui")
    terminal.type("2")
    terminal.wait_for("★ optimum")
    terminal.click(15, 6)
    terminal.wait_for("weights")
    terminal.wait_for("init auto")
    terminal.type("c")
    terminal.wait_for("optimizer.init=given")


def test_what_is_taken_away_gives_the_same_numbers(start, tmp_path):
    terminal = start("--preset", "iris-softmax", "--tui")
    terminal.type("9")
    terminal.wait_for("converged")
    terminal.type("c")
    terminal.wait_for("clipboard")
    copied = base64.b64decode(terminal.output.split(b"\x1b]52;c;")[1].split(b"\a")[0]).decode()
    result = headless("--preset", "iris-softmax")
    assert headless(*shlex.split(copied)[1:])["parameters"] == result["parameters"]

    terminal.type("escape")
    for kind, name in (("model", "model.fitscope"), ("script", "experiment.py")):
        terminal.type("e", kind, "enter", "enter")
        terminal.wait_for((tmp_path / name).exists)
    terminal.type("e", "screenshot", "enter", "experiment.py", "enter")
    terminal.wait_for("exists. Press enter again")
    terminal.type("escape", "e", "screenshot", "enter", "enter")
    terminal.wait_for("Saved the screenshot")
    assert "petal_length" in (tmp_path / "fitscope.svg").read_text(encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "experiment.py"], cwd=tmp_path, text=True)
    assert f"{result['metrics']['validation']['accuracy']:.3f}"[:-1] in printed


def test_a_table_is_opened_and_its_target_features_and_axes_are_picked(start, tmp_path):
    rows = [f"{i % 2},{i * 7 % 11},{i % 5 + i % 2},{i * 3 % 13}.5" for i in range(60)]
    (tmp_path / "my [table].csv").write_text("\n".join(["[b]won,aa,bb,cc", *rows]))
    terminal = start()
    terminal.type("o", "my", "enter", "7")
    terminal.wait_for("The target is cc, for regression")
    terminal.type("tab", "down", "enter", "won", "enter")
    terminal.wait_for("The target is [b]won, for classification")
    terminal.type("tab", "1", "x", "cc", "enter", "aa", "enter")
    terminal.wait_for(lambda: "│ aa " in terminal.line(3) and "─ cc │" in terminal.text)
    terminal.type("tab", "down", "enter", "space", "enter", "7")
    terminal.wait_for("left out")


def test_a_bad_table_is_explained_and_undone(start, tmp_path):
    (tmp_path / "empty.csv").write_text("")
    terminal = start()
    terminal.type("o", "empty.csv", "enter")
    terminal.wait_for("This cannot run")
    terminal.type("u")
    terminal.wait_for("Decision regions")


def test_a_lesson_asks_reveals_and_takes_a_wanderer_back(start):
    terminal = start("lesson", "learning-rate")
    terminal.wait_for("Will it arrive?")
    terminal.wait_for("paused")
    assert "Not quite" not in terminal.text
    terminal.type("n")
    terminal.wait_for("Not quite")
    terminal.type("n", "R")
    terminal.wait_for("n back to the lesson")
    terminal.type("n")
    terminal.wait_for("n reveal")
    assert "2 of 4" in terminal.text


def test_a_teacher_s_lesson_plays_by_itself(start, tmp_path):
    steps = "".join(
        f'[[steps]]\ntext = "[b]{word}"\npreset = "line-exact"\n' for word in ("one", "two")
    )
    (tmp_path / "mine.toml").write_text(f"format = 1\n{steps}")
    terminal = start("lesson", "mine.toml", "--autoplay")
    terminal.wait_for("[b]one")
    terminal.wait_for("[b]two")


def test_help_the_palette_zoom_and_resizing(start):
    terminal = start()
    terminal.type("?")
    terminal.wait_for("Step back")
    terminal.type("escape", ":", "fill the", "enter")
    terminal.wait_for(lambda: "Decision regions" in terminal.text and "Scores" not in terminal.text)
    terminal.type("escape")
    terminal.resize(5, 3)
    terminal.watch(0.3)
    terminal.resize(130, 40)
    terminal.wait_for("Regularizer")
    terminal.wait_for("Scores")


def test_a_study_s_verdict_shows_before_its_cells_warnings(start):
    terminal = start("--preset", "classifiers-on-moons", "--tui")
    terminal.wait_for("m: set model bagging · i: 1 warning")
    assert "hinge" not in terminal.text
    terminal.type("i")
    terminal.wait_for("hinge")
