import pytest

from fitscope.presets.lessons import load_lesson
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
        ("format = 2", "Upgrade fitscope"),
        ("[[steps]]\n[[steps]]\nqestion = 'Why?'", r"step 2: .*Did you mean 'steps\.question'"),
        ("[[steps]]\npreset = 'moon-svm'", "Did you mean 'moons-svm'"),
        ("[[steps]]\nset.model.name = 'tre'", "Did you mean 'tree'"),
    ],
)
def test_a_bad_lesson_is_refused_with_its_step(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        lesson(tmp_path, text)
