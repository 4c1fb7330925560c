"""The moves of a lesson, with the requests recorded in place of a worker."""

from types import SimpleNamespace

import pytest

from fitscope.presets.lessons import lesson_paths, load_lesson
from fitscope.presets.lessons.finished import finished_lessons
from fitscope.solvers.common.errors import InputError
from fitscope.tui.app.state.lesson_progress import LessonProgress
from fitscope.tui.app.state.session import Session
from fitscope.tui.worker import messages

ASKED = 'question = "Is it?"\n'
GOAL = 'goal = "Fit it"\nexpect = ["validation.mse<1.2"]\n'


def begin(lesson, **flags):
    requests = []
    connection = SimpleNamespace(send=requests.append, record_reply=lambda _: None, kiosk=None)
    session = Session(lesson.steps[0].experiment, connection, lambda _: None)
    progress = LessonProgress(lesson, session, **flags)
    progress.begin()
    return progress, requests


def written(folder, keys):
    (folder / "mine.toml").write_text(f'format = 2\n[[steps]]\npreset = "first-fit"\n{keys}')
    return load_lesson(str(folder / "mine.toml"))


def finish(progress, requests, mse, status="converged"):
    """Deliver the last frame of the latest run, and return the verdict on it."""
    result = {"metrics": {"validation": {"mse": mse}}, "status": status}
    run_status = messages.RunStatus(status, 1, 1, 1, "epoch", 0.0, result=result)
    frame = messages.FrameReady(requests[-1].run_id, messages.View(), (), run_status)
    progress.session.handle_reply(frame)
    progress.check_goal()
    return progress.attempt.text


def test_a_frame_that_would_give_the_answer_away_is_not_shown(tmp_path):
    progress, requests = begin(written(tmp_path, ASKED))
    assert requests[-1].paused
    status = messages.RunStatus("paused", 0, 9, 9, "epoch", 0.0)
    frame = messages.FrameReady(requests[-1].run_id, messages.View(), (), status)
    progress.session.handle_reply(frame)
    assert progress.session.frame is None
    progress.leave()
    progress.session.handle_reply(frame)
    assert progress.session.frame is frame


def test_a_played_step_reveals_its_view_without_running_again(tmp_path):
    progress, requests = begin(written(tmp_path, f'{ASKED}play = true\nreveal.view.pane = "loss"'))
    start = requests[-1]
    assert (start.at_end, start.paused, progress.session.conceals_outcome) == (True, False, False)
    progress.advance()
    assert requests[-1] is start
    assert progress.session.view["pane"] == "loss"


def test_a_revealed_change_plays_beside_the_run_before_it(tmp_path):
    progress, requests = begin(written(tmp_path, f"{ASKED}play = true\nreveal.features.degree = 3"))
    progress.advance()
    start = requests[-1]
    assert start.experiment.get("features.degree") == 3
    assert not (start.at_end or start.new_experiment or progress.is_modified)


def test_a_goal_is_met_only_by_the_latest_run_within_the_rules(tmp_path):
    progress, requests = begin(written(tmp_path, GOAL))
    session = progress.session
    assert "1.2001 (goal: under 1.2)" in finish(progress, requests, 1.2001)
    assert "it diverged" in finish(progress, requests, 0.5, "diverged")
    session.change({"data.noise": 0.1})
    assert "you changed data.noise" in finish(progress, requests, 0.5)
    session.undo()
    assert not progress.check_goal()  # the frame is still that of the run with less noise
    session.change({"seed": session.experiment.seed, "features.degree": 2})
    assert "Goal met" in finish(progress, requests, 0.5)
    assert progress.revealed
    assert not progress.is_modified


def test_a_free_choice_may_drop_the_settings_that_it_rules_out(tmp_path):
    progress, requests = begin(written(tmp_path, f'{GOAL}free = ["model"]'))
    progress.session.change({"optimizer.learning_rate": 0.1})
    assert "optimizer.learning_rate" in finish(progress, requests, 0.5)
    progress.session.change({"model.name": "tree"})
    assert "Goal met" in finish(progress, requests, 0.5)


def test_undo_returns_from_the_solution_to_the_learner_s_attempt(tmp_path):
    progress, _ = begin(written(tmp_path, f"{GOAL}reveal.features.degree = 2"))
    progress.session.change({"features.degree": 7})
    progress.advance()
    assert progress.session.experiment.get("features.degree") == 2
    progress.session.undo()
    assert progress.session.experiment.get("features.degree") == 7


@pytest.mark.parametrize("keys", ["set.features.degree = -1", f"{ASKED}reveal.view.pane = 'x'"])
def test_a_bad_value_in_a_later_step_is_reported_at_the_start(tmp_path, keys):
    with pytest.raises(InputError, match=r"mine\.toml, step 2: "):
        begin(written(tmp_path, f"[[steps]]\n{keys}"))


@pytest.mark.parametrize("autoplay", [False, True])
def test_a_lesson_counts_as_finished_unless_it_played_by_itself(autoplay):
    name = next(iter(lesson_paths()))
    progress, _ = begin(load_lesson(name), autoplay=autoplay)
    while not progress.is_finished:
        assert not finished_lessons()
        progress.advance()
    assert finished_lessons() == (set() if autoplay else {name})
    assert progress.advance() == autoplay
