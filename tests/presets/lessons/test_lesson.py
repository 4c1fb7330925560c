import re
from pathlib import Path

import pytest

from fitscope.presets.lessons import load_lesson
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.solvers.common.errors import InputError


def lesson(folder, text):
    (folder / "mine.toml").write_text(text)
    return load_lesson(str(folder / "mine.toml"))


def test_a_step_builds_on_the_last_unless_it_starts_afresh(tmp_path):
    (tmp_path / "own.toml").write_text('data.file = "rows.csv"')
    first, second, third, fourth = lesson(
        tmp_path,
        """
        [[steps]]
        preset = "moons-svm"
        [[steps]]
        set.model.C = 1
        [[steps]]
        fresh = true
        set = { "data.file" = "mine.csv" }
        [[steps]]
        preset = "own.toml"
        """,
    ).steps
    assert second.experiment == first.experiment.with_values({"model.C": 1})
    assert third.experiment.flat() == {"data.file": str(tmp_path / "mine.csv")}
    assert fourth.experiment.flat() == {"data.file": str(tmp_path / "rows.csv")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('title = "Empty"', "has 0 steps"),
        ("format = 3", "Upgrade fitscope"),
        ("[[steps]]\n[[steps]]\nqestion = 'Why?'", r"step 2: .*Did you mean 'steps\.question'"),
        ("[[steps]]\npreset = 'moon-svm'", "Did you mean 'moons-svm'"),
        ("[[steps]]\nset.model.name = 'tre'", "Did you mean 'tree'"),
    ],
)
def test_a_bad_lesson_is_refused_with_its_step(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        lesson(tmp_path, text)


YES, NO = (
    '{text = "Yes", feedback = "It is.", correct = true}',
    '{text = "No", feedback = "It is."}',
)
ASKED, GOAL = 'question = "Is it?"\n', 'goal = "Fit it"\nexpect = ["train.mse<1"]\n'


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (f"choices = [{YES}, {NO}]", "choices need a question"),
        (f"{ASKED}choices = []", "from 2 to 4 choices, not 0"),
        (f"{ASKED}choices = [{', '.join([YES] * 5)}]", "from 2 to 4 choices, not 5"),
        (f"{ASKED}choices = [{NO}, {NO}]", "No choice is correct"),
        (f"{ASKED}choices = [{YES}, {{text = 'No'}}]", "Choice b has no feedback"),
        (f"{ASKED}choices = [{YES}, {{txt = 'No'}}]", r"Did you mean 'choices\.text'"),
        (f"{ASKED}choices = ['Yes', 'No']", "must be a list of tables"),
        (f"{ASKED}reveal.modle.name = 'tree'", "Did you mean 'model'"),
        ("reveal.features.degree = 2", "reveal needs a question or a goal"),
        (ASKED + GOAL, "not both"),
        ('goal = "Fit it"', "A goal needs a check"),
        ('expect = ["train.mse<1"]', "expect needs a goal"),
        ('free = ["model"]', "free needs a goal"),
        ('goal = "Fit it"\nexpect = ["train.mse"]', "Cannot read expect 'train.mse'"),
        ('goal = "Fit it"\nexpect = ["train.mes<1"]', "Unknown expect name"),
        (f'{GOAL}free = ["features.degre"]', r"Did you mean 'features\.degree'"),
        (f"{GOAL}reveal.data.rows = 9", r"reveal changes data\.rows"),
    ],
)
def test_a_bad_step_of_format_2_is_refused_with_its_file_and_number(tmp_path, keys, words):
    with pytest.raises(InputError, match=rf"mine\.toml, step 2: .*{words}"):
        lesson(tmp_path, f"format = 2\n[[steps]]\n[[steps]]\n{keys}")


def test_a_newer_key_in_format_1_asks_for_format_2(tmp_path):
    with pytest.raises(InputError, match="step 1: play needs format 2"):
        lesson(tmp_path, "[[steps]]\nplay = true")


def test_a_step_inherits_what_was_revealed_but_not_the_last_picture(tmp_path):
    (tmp_path / "own.toml").write_text('view.pane = "profile"')
    first, second, third = lesson(
        tmp_path,
        """
        format = 2
        [[steps]]
        question = "Is it?"
        set.view = { pane = "loss", zoom = true, log_loss = true }
        reveal = { features.degree = 3, view.points = "hidden" }
        [[steps]]
        [[steps]]
        preset = "own.toml"
        set.view.tab = "model"
        """,
    ).steps
    assert first.experiment.get("features.degree") is None
    assert (first.revealed.get("view.pane"), first.revealed.get("view.points")) == (
        "loss",
        "hidden",
    )
    assert second.experiment.flat() == {"view.log_loss": True, "features.degree": 3}
    assert third.experiment.flat() == {"view.tab": "model"}


def test_the_manual_s_example_loads_and_only_its_solution_meets_its_goal(tmp_path):
    manual = (Path(__file__).parents[3] / "docs/lessons.md").read_text(encoding="utf-8")
    example = lesson(tmp_path, re.search(r"```toml\n(format.*?)```", manual, re.DOTALL)[1])
    (step,) = (step for step in example.steps if step.goal)
    for experiment, is_solution in ((step.experiment, False), (step.revealed, True)):
        prepared = prepare(experiment)
        run = prepared.start()
        run.advance()
        result = Result(prepared, run).as_json()
        assert all(each.evaluate(result).holds for each in step.goal.expectations) == is_solution
