import pytest
from click.shell_completion import ShellComplete

from fitscope.tui.cli import main


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        (["--model"], "fo", "forest"),
        (["study", "cv", "--data"], "pen", "penguins"),
        (["--preset"], "line-ex", "line-exact"),
        (["--preset"], "./", "./"),
        (["study", "cv"], "--fig", "--figure"),
        (["--figure"], "sli", "sli"),
        (["--set"], "optimizer.learn", "optimizer.learning_rate="),
        (["study"], "bi", "bias-variance"),
    ],
)
def test_completion_offers_names(before, typed, offered):
    items = ShellComplete(main, {}, "fitscope", "").get_completions(before, typed)
    assert offered in [item.value for item in items]
