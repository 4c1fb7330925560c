import pytest
from support.pilot import run_app

from fitscope.tui.app.dialogs.input import InputDialog
from fitscope.tui.app.form.field_list import LABEL_WIDTH, SLIDER_WIDTH

SGD = {"data.name": "line", "optimizer.name": "sgd"}


async def test_a_setting_is_nudged_typed_refused_undone_and_reset():
    async with run_app() as user:
        await user.go_to("model.C")
        await user.press("right")
        assert user.fields["model.C"].text == "15"
        await user.edit("model.C", "-3")
        assert isinstance(user.app.screen, InputDialog)
        await user.wait_for("model.C must be a number above 0")
        await user.type("", "backspace", "backspace", *"0.25", "enter")
        await user.wait_for(" 0.25")
        await user.press("u")
        assert user.setting("model.C") == 15
        await user.press("backspace")
        assert user.setting("model.C") is None


async def test_a_click_on_a_slider_nudges_it():
    async with run_app(size=(120, 40)) as user:
        field_list = user.workspace.form.field_list
        y = field_list.get_option_index("model.C")
        for x, value in ((SLIDER_WIDTH, 15), (1, 10), (1, 7)):
            await user.click(field_list, (field_list.gutter.left + LABEL_WIDTH + x, y))
            await user.wait_for(lambda value=value: user.setting("model.C") == value)


async def test_the_highlight_skips_headings_and_stays_on_its_field_when_others_come_and_go():
    async with run_app() as user:
        field_list = user.workspace.form.field_list
        await user.go_to("features.degree")
        await user.press("up")
        assert field_list.field.key == "seed"
        await user.go_to("model.name")
        await user.press("right")
        assert user.setting("model.name") != "svm"
        assert field_list.field.key == "model.name"
        assert "stop.seconds" not in user.fields
        await user.edit("stop.seconds", "5")
        assert user.setting("stop.seconds") == 5


async def test_an_unavailable_choice_says_why_and_a_new_model_drops_what_it_cannot_use():
    async with run_app(SGD | {"regularizer.name": "ridge"}) as user:
        await user.edit("model.name", "logistic")
        assert "(unavailable)" in user.listed()[0]
        await user.wait_for("is for classification, and this is regression")
        await user.press("escape")
        await user.edit("model.name", "tree")
        await user.wait_for("Set aside ridge and sgd")
        await user.wait_for("data: line  model: tree")


async def test_data_of_another_task_gets_a_model_that_fits_it():
    async with run_app({"data.name": "moons", "model.name": "logistic"}) as user:
        await user.edit("data.name", "engel")
        await user.wait_for("data: engel  model: linear  optimizer: normal-equation")
        await user.wait_for("converged")


async def test_a_table_s_target_and_features_are_picked_and_its_names_are_not_markup(table):
    def roles():
        return {column.name: column.role for column in user.session.loaded.columns}

    async with run_app({"data.file": str(table)}, size=(120, 40)) as user:
        await user.wait_for("data: my [b]table.csv")
        await user.go_to("data.features")
        await user.press("enter")
        await user.wait_for("[x] [/b]won")
        await user.press("a", "enter")
        await user.wait_for("Tick at least one.")
        await user.press("a", "down", "space")
        await user.wait_for("[ ] aa")
        await user.press("enter")
        assert user.setting("data.features") == ["[/b]won", "bb"]
        await user.wait_for(lambda: roles()["aa"] == "ignored")
        await user.edit("data.target", "won")
        await user.wait_for(lambda: roles()["[/b]won"] == "target" and user.session.task.n_classes)
        await user.wait_for(" [/b]won")


async def test_the_quote_is_a_setting_of_a_table(tmp_path):
    path = tmp_path / "quoted.csv"
    path.write_text("name,y\n" + "".join(f'"{"ab"[i % 2]}",{i}.5\n' for i in range(20)))
    async with run_app({"data.file": str(path)}) as user:
        await user.edit("data.quote", "none")
        await user.wait_for(lambda: user.session.loaded.columns[0].detail == '"a", "b"')


async def test_the_weights_are_picked_from_the_table_s_columns(table):
    async with run_app({"data.file": str(table), "data.features": ["aa", "bb"]}) as user:
        await user.go_to("data.weights")
        await user.press("enter")
        names = [line.split()[0] for line in user.listed()]
        assert names[0] == "(none)" and "aa" in names and "cc" not in names
        await user.choose("aa")
        await user.wait_for_frame()
        assert (user.setting("data.weights"), user.setting("data.features")) == ("aa", ["bb"])
        await user.edit("data.weights", "(none)")
        assert user.setting("data.weights") is None


@pytest.mark.parametrize(
    ("settings", "changes"),
    [
        ({"data.name": "moons"}, {"model.class_weight": "balanced"}),
        ({"data.name": "line"}, {"model.loss": "huber", "model.delta": 0.5}),
        ({"data.name": "line"}, {"model.loss": "absolute"}),
    ],
)
async def test_a_declared_parameter_is_edited_and_runs(settings, changes):
    async with run_app(settings) as user:
        for key, value in changes.items():
            await user.edit(key, str(value))
            assert user.setting(key) == value
        await user.finish_run()
        assert user.status.status == "converged"
