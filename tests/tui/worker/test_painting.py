from support.worker import AppStandIn, texts

from fitscope.presets.files import load_preset
from fitscope.tui.worker import messages


def stroke(row, action="add", class_index=0):
    return messages.PlotAction(action, tuple((x, row) for x in range(20, 40, 2)), class_index)


class Painter(AppStandIn):
    """Starts a new run for each change that the worker asks for, as the app does."""

    def __init__(self, preset):
        super().__init__()
        self.experiment, self.seen = load_preset(preset), 0
        self.frame = self.ask(messages.Start(0, self.experiment, at_end=True))

    def paint(self, *actions):
        self.send(*actions)
        while changes := [r for r in self.replies if isinstance(r, messages.SettingsChanged)][
            self.seen :
        ]:
            self.seen += 1
            self.experiment = self.experiment.with_values(changes[0].values)
            self.send(messages.Start(self.seen, self.experiment))
        self.frame = self.ask()
        return self.experiment.get("data.edits")


def test_a_model_is_fitted_once_two_classes_are_painted_and_goes_when_one_is_erased():
    painter = Painter("paint")
    assert "Click or drag" in texts(painter.frame)["fit"]
    painter.paint(stroke(5))
    assert painter.frame.run_status.status == "no model yet"
    assert texts(painter.frame)["fit"].count("●") == 1 + 10
    edits = painter.paint(stroke(20, class_index=1))
    assert [edit["target"] for edit in edits] == ["0"] * 10 + ["1"] * 10
    assert painter.frame.run_status.status == "converged"
    edits = painter.paint(stroke(20, "remove"))
    assert [edit["remove"] for edit in edits[20:]] == list(range(19, 9, -1))
    assert painter.frame.run_status.status == "no model yet"


def test_strokes_that_arrive_together_are_all_kept():
    assert len(Painter("line-exact").paint(stroke(3), stroke(4), stroke(5))) == 30


def test_the_previous_run_can_stand_beside_this_one():
    app = AppStandIn()
    app.run("overfitting", features__degree=1)
    app.run("overfitting")
    app.send(messages.CompareKept())
    (change,) = (reply for reply in app.replies if isinstance(reply, messages.SettingsChanged))
    entries = change.values["view.compare"]
    assert entries == [{"label": "degree 1", "features.degree": 1}, {"label": "this run"}]
    text = texts(app.ask(messages.View("fit", 80, 18, compare=tuple(entries))))["fit"]
    assert "degree 1" in text
    assert "this run" in text


def test_an_open_question_hides_how_long_the_run_will_be():
    app = AppStandIn()
    view = messages.View("fit", 120, 40, options=messages.ViewOptions(concealed=True))
    frame = app.ask(view, messages.Start(1, load_preset("line-diverges"), paused=True))
    status = frame.run_status
    assert (status.furthest_step, status.final_step, status.diagnosis) == (0, None, None)
    assert list(texts(frame)) == ["fit"]


def test_a_canvas_that_is_erased_can_be_painted_again():
    painter = Painter("paint")
    painter.paint(stroke(5))
    assert not painter.paint(stroke(5, "remove"))
    assert "Click or drag" in texts(painter.frame)["fit"]
    assert len(painter.paint(stroke(6))) == 10


def test_a_canvas_says_why_it_has_no_model_while_the_cursor_takes_the_message_line():
    frame = Painter("paint").ask(messages.View("fit", 80, 18, cursor=(20, 5)))
    assert frame.panes[0][1].caption.startswith("Paint one class")
