"""The lessons on networks fit an 80×24 screen, and quote only numbers that can be relied on."""

import pytest
from support.contexts import context_of, pane_text
from support.screens import check_five_rows, numbers_in, settings_of, unsupported

from fitscope.presets.lessons import load_lesson
from fitscope.tui.app.state.attempt import solution
from fitscope.tui.views.panes import draw

GIVEN = {
    "neuron": (),
    "hidden-layers": (),
    "width-and-depth": (109, 3),  # the weights of both networks, and the deep one's layers
    "vanishing-gradients": (5, 1),  # the layers, and the slope of tanh and ReLU
    "weight-decay": (),
    "digits": (8,),  # the side of an image
}


def test_the_numbers_worked_by_hand_are_in_the_rows_that_the_lesson_leaves():
    first, second = (
        draw("explain", context_of("backpropagation", {"stop.max_steps": n}), 76, 14).text()
        for n in (1, 2)
    )
    forward, backward, update, switched_off, _ = load_lesson("backpropagation").steps
    for step, text in ((forward, first), (backward, first), (switched_off, second)):
        shown = "\n".join(text.splitlines()[:14])
        assert "x1→h1.1: ∂loss/∂w" in shown
        correct = next(choice for choice in step.choices if choice.correct)
        quoted = f"{step.text} {step.question} {step.answer} {correct.text} {correct.feedback}"
        assert not unsupported(quoted, shown)
    unit = tuple(map(int, update.revealed.get("view.select")))
    assert "h1.1 1.1 " in " ".join(pane_text("neuron", "backpropagation", selected=unit).split())


@pytest.mark.parametrize("name", GIVEN)
def test_the_other_lessons_quote_only_settings(name):
    """A long run's scores may differ in their last digits from one processor to another."""
    for step in load_lesson(name).steps:
        known = [*GIVEN[name], *settings_of(step.experiment), *settings_of(step.revealed)]
        choices = (f"{choice.text} {choice.feedback}" for choice in step.choices)
        assert not unsupported(
            " ".join([step.text, step.question, step.answer, *choices]), "", known
        )
        if step.goal:
            bounds = [expectation.bound for expectation in step.goal.expectations]
            assert list(map(float, numbers_in(step.goal.text))) == bounds


@pytest.mark.parametrize("name", [*GIVEN, "backpropagation"])
def test_every_state_of_a_step_fits_in_five_rows(name):
    check_five_rows(name)


def test_a_solution_lists_its_inputs_without_quotes():
    assert solution(load_lesson("neuron").steps[3]) == "inputs [x1, x2, x1^2, x2^2]"
