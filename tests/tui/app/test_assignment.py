import json
import subprocess

from support.pilot import run_app
from support.terminal import FITSCOPE

from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.files import BUILTIN, load_preset

MARKED_UP = {
    "title": "[b]Week 1",
    "data.name": "moons",
    "data.rows": 80,
    "model.name": "knn",
    "assignment.task": "Use [/red] few neighbours.",
    "assignment.free": ["model.k"],
    "assignment.expect": ["model.k<=3", "test.accuracy>=0.9"],
}


def grade(assignment, submission):
    done = subprocess.run(
        [FITSCOPE, "grade", assignment, submission, "--json"], capture_output=True
    )
    return json.loads(done.stdout)


async def test_a_student_meets_the_goal_and_the_grader_agrees_on_another_seed(tmp_path):
    async with run_app("assignment-spirals") as user:
        await user.finish_run()
        await user.wait_for("✗ validation accuracy ≥ 0.95")
        assert "Choose and tune a model" in user.text and "0 of 1 check met" in user.text
        await user.edit("model.name", "knn")
        await user.finish_run()
        await user.wait_for("1 of 1 check met")
        accuracy = user.status.result["metrics"]["validation"]["accuracy"]
        await user.press("s")
        await user.choose("cv")  # which no check needs, and which is not handed in
        await user.press("e", "enter")
        await user.choose("ada")
        await user.wait_for("Saved the submission")

    assert grade("assignment-spirals", "ada.toml")["checks"][0]["value"] == accuracy
    handout = (BUILTIN / "assignment-spirals.toml").read_text()
    (tmp_path / "teacher.toml").write_text(handout.replace("seed = 7", "seed = 8"))
    assert grade("teacher.toml", "ada.toml")["passed"]
    reopened = assignment_in(load_preset("ada.toml"))
    assert reopened.task == assignment_in(load_preset("assignment-spirals")).task
    assert reopened.experiment.get("model.name") == "knn"


async def test_no_key_field_or_painting_changes_a_fixed_setting():
    async with run_app(MARKED_UP) as user:
        before = user.session.experiment
        assert "[b]Week 1" in user.text and "Use [/red] few neighbours." in user.text
        assert "✗ model k ≤ 3: 5" in user.text and "checked when graded" in user.text
        await user.click_plot(0.5, 0.5)
        for key, fixed in (("d", "data.edits"), ("R", "seed"), ("]", "model.threshold")):
            await user.press(key)
            await user.wait_for(f"The assignment fixes {fixed}. You may change: model.k.")
        for setting in ("data.name", "data.validation", "model.name"):
            await user.go_to(setting)
            for key in ("right", "enter", "backspace"):
                await user.press(key)
                assert f"The assignment fixes {setting}." in user.text
        assert user.session.experiment == before

        await user.edit("model.k", "3")
        await user.wait_for("✓ model k ≤ 3: 3")
        await user.press("p")
        await user.choose("first-fit")
        await user.wait_for("You have left the assignment")
        assert "Week 1" not in user.text
        await user.press("u", "R")
        await user.wait_for("The assignment fixes seed")
        assert "✓ model k ≤ 3: 3" in user.text


async def test_a_check_of_a_study_waits_for_it_and_then_stays():
    settings = MARKED_UP | {"study.kind": "cv"}
    settings["assignment.expect"] = ["study.validation.accuracy>=0.5"]
    async with run_app(settings) as user:
        await user.wait_for("press 5 to run")
        await user.press("5")
        await user.wait_for("1 of 1 check met")
        await user.press("1")
        await user.wait_for_frame()
        assert "1 of 1 check met" in user.text
        await user.press("s")
        await user.choose("search")
        assert "The assignment fixes study.kind" in user.text
        await user.press("escape")
        await user.edit("model.k", "7")
        await user.wait_for("press 5 to run")


async def test_a_table_s_assignment_refuses_what_the_grader_would_and_keeps_the_work(
    table, tmp_path
):
    settings = {"data.file": str(table), "data.target": "cc", "data.features": ["aa", "bb"]}
    settings |= {"assignment.task": "Fit it.", "assignment.free": ["data.derive"]}
    settings |= {"assignment.expect": ["train.r2>0"], "assignment.seconds": 1e-9}
    async with run_app(settings) as user:
        await user.wait_for("✗ time ≤ 1e-09 s")
        await user.edit("data.derive", "cc = cc * 2")
        await user.wait_for("Leave the target, cc, as it is")
        await user.edit("data.derive", "aa = log(aa)")
        await user.wait_for("✓ training R² > 0")
        await user.press("q")
        await user.wait_for("Your answer is not saved")
        await user.press("g")
        await user.choose("svm")
        await user.press("u")
        await user.wait_for("Fit it.")
        await user.press("e", "enter")
        await user.choose("handed-in/ada")
        await user.press("q")
        await user.pilot.pause()
        assert user.app.return_code == 0
    assert 'file = "../my [b]table.csv"' in (tmp_path / "handed-in" / "ada.toml").read_text()
    assert load_preset("handed-in/ada.toml").get("data.derive") == {"aa": "log(aa)"}
