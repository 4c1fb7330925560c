import os
from pathlib import Path

import pytest

from fitscope.presets.assignments.submissions import find_submissions, read_submission
from fitscope.presets.files import BUILTIN, MAX_BYTES
from fitscope.solvers.common.errors import InputError


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def test_a_learning_platform_s_folder_has_each_file_graded_or_named():
    touch("in/Ada/HW.TOML", "in/Ada/plots/a.png", "in/bob/report.pdf", "in/cy.toml.txt")
    touch("in/dee.zip", "in/.eve.toml", "in/__MACOSX/._cy.toml", "in/._cy.toml", "in/teacher.toml")
    Path("in/elsewhere").symlink_to(BUILTIN)
    search = find_submissions(["in"], ["in/teacher.toml"])
    assert [(each.name, each.problem) for each in search.submissions] == [
        ("in/.eve.toml", ""),
        ("in/Ada/HW.TOML", ""),
        ("in/bob", "The folder holds no .toml file, only report.pdf."),
        ("in/cy.toml.txt", ""),
    ]
    assert search.notes == [
        "in/teacher.toml is the assignment's own file.",
        "In in, these do not end in .toml: dee.zip, elsewhere.",
        "In in/Ada/plots, these do not end in .toml: a.png.",
    ]


def test_a_folder_too_deep_fails_alone():
    touch("in/a.toml", "in/" + "b/" * 30 + "b.toml")
    assert ["folders deep" in s.problem for s in find_submissions(["in"], []).submissions] == [0, 1]


def test_a_folder_without_submissions_is_bad_input():
    touch("in/all.zip")
    with pytest.raises(InputError, match=r"no submissions in in\. .* only all\.zip"):
        find_submissions(["in"], [])


def test_a_file_takes_priority_over_a_preset_of_its_name():
    touch("lasso")
    found = find_submissions(["lasso", "ridge"], []).submissions
    assert [each.path for each in found] == [Path("lasso").absolute(), BUILTIN / "ridge.toml"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(BUILTIN / "ridge.toml"), "It is a link"),
        (lambda path: path.write_bytes(b"\xff\x00\xfe"), "not UTF-8"),
        (lambda path: path.write_bytes(b"#" * (MAX_BYTES + 1)), r"^a\.toml is over the limit"),
        (lambda path: path.write_text("seed = " + "[" * 5000), "not valid TOML"),
    ],
)
def test_what_is_no_preset_is_refused(make, message):
    make(Path("a.toml"))
    with pytest.raises(InputError, match=message):
        read_submission(Path("a.toml"))


def test_a_submission_may_be_empty():
    touch("a.toml")
    assert read_submission(Path("a.toml")).tables == {}
