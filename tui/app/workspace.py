"""The form and the plots side by side, and the keys that change what is looked at."""

from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.reactive import var
from textual.theme import Theme
from textual.widgets import Tabs

from fitscope.presets.view_section import TAB_OF_PANE

from ..plots.content import Item, TerminalStyle
from ..plots.palette import palette
from ..views.options import ViewOptions, options_of
from ..worker import messages
from . import attack_controls, keys, network_editor
from .dialogs.pickers import axes_dialog
from .dialogs.pictures import overlay_dialog, pane_dialog
from .form.editing import inputs_editor
from .form.field_list import FieldList
from .form.settings_form import SettingsForm
from .lesson_guide import highlight_setting
from .point_editor import PointEditor
from .state.session import Session
from .widgets.plot_area import CursorAction, PlotArea
from .widgets.timeline import Slider, Timeline
from .widgets.view_tabs import ViewTabs

MIN_WIDTH_FOR_FORM = 110  # on a narrower screen the form shows only while it has the focus
NETWORK_PANES = ("model", "neuron", "hidden")
POINT_STYLES = {
    "auto": "The points shrink to dots where they would hide the model.",
    "hidden": "The points are hidden. Press h for dots.",
    "dots": "The points are dots. Press h for markers.",
    "markers": "The points are markers.",
}


class Workspace(Horizontal):
    """Tells the worker what to draw, whenever the tab, the size, the zoom or the cursor changes."""

    BINDINGS: ClassVar[list[BindingType]] = [
        keys.OPEN_FORM,
        keys.CANCEL_STUDY,
        *keys.NETWORK,
        *keys.VIEW,
        *keys.POINTS,
        *keys.ATTACK,
    ]

    zoom: var[int | None] = var(None, init=False)
    """The index of the pane that fills the plot area."""
    options: var[ViewOptions] = var(ViewOptions, init=False)

    class Changed(Message):
        """The view, the focus or the class to add has changed."""

    def __init__(self, session: Session, terminal: TerminalStyle) -> None:
        super().__init__()
        self.session = session
        self.form, self.plots, self.timeline = SettingsForm(session), PlotArea(), Timeline()
        self._tabs = ViewTabs(self.tab)
        self.requested_view = messages.View()
        self._picture: object = None
        self.editor = PointEditor(session, self.plots, self._prepare_to_edit)
        self.set_reactive(Workspace.options, ViewOptions(terminal))

    def compose(self) -> ComposeResult:
        yield self.form
        yield Vertical(self._tabs, self.plots, self.timeline)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, self._follow_theme)
        self._focus(form=self._is_wide)

    @property
    def tab(self) -> str:
        return str(self.session.view["tab"])

    @property
    def _saved_picture(self) -> object:
        return tuple(self.session.view[key] for key in ("tab", "pane", "zoom", "select", "query"))

    def follow_session(self, *, replaced: bool) -> None:
        """Bring the form, the tabs and the worker's view up to date with the experiment."""
        view, picture = self.session.view, self._saved_picture
        if replaced or picture != self._picture:
            self._picture = picture
            self.plots.reset(view["select"])
            if view["pane"] == "drawing" and view["select"]:  # it names the image to start from
                self.plots.drawing = None
            self.zoom = 0 if view["zoom"] else None
            if view["zoom"]:
                self._focus(form=False)
        if replaced:
            self.options, self.editor.class_index = ViewOptions(self.options.terminal), 0
        with self.prevent(Tabs.TabActivated):
            self._tabs.active = self.tab
        self._request_view()
        self.editor.set_brush(palette(self.options.terminal))
        had_attack = "attack.epsilon" in self.form.field_list.fields
        self.form.update_fields()
        if self.shows_attack and not (had_attack or replaced or self.form.has_focus_within):
            highlight_setting(self.form, "attack")  # the last group, and so far down

    # Focus and layout -----------------------------------------------------------------------------

    @property
    def _is_wide(self) -> bool:
        return self.app.size.width >= MIN_WIDTH_FOR_FORM

    def _focus(self, *, form: bool) -> None:
        self.screen.set_focus(self.form.field_list if form else self.plots, scroll_visible=False)
        self._fold_form()

    def _fold_form(self) -> None:
        self.form.display = self.form.has_focus_within or (self._is_wide and self.zoom is None)

    def on_descendant_focus(self) -> None:
        self._fold_form()
        self.post_message(self.Changed())

    def on_descendant_blur(self, event: events.DescendantBlur) -> None:
        if self.screen.focused is None:  # these bindings need the focus to be inside
            self._focus(form=event.widget is self.form.field_list)

    def on_resize(self) -> None:
        self._fold_form()

    def on_field_list_left(self, _: FieldList.Left) -> None:
        self._focus(form=False)

    def action_focus_form(self) -> None:
        self._focus(form=True)

    # The view -------------------------------------------------------------------------------------

    def _request_view(self) -> None:
        saved, plots = self.session.view, self.plots
        options = replace(
            options_of(saved, self.options.terminal),
            show_objective=self.options.show_objective,
            selected=plots.selected,
            drawing=plots.drawing,
            query=plots.cursor_values or saved["query"],
            concealed=self.session.conceals_outcome,
            attack=self.session.experiment.section("attack"),
            n_replays=self.options.n_replays,
        )
        view = messages.View(
            *(self.tab, *plots.size, self.zoom, options, plots.cursor),
            pane=saved["pane"],
            compare=saved["compare"],
            with_result=self.session.wants_result or self.session.assignment is not None,
        )
        if view != self.requested_view:
            self.requested_view = view
            self.session.send(view)
            self.post_message(self.Changed())

    def _follow_theme(self, theme: Theme) -> None:
        terminal = replace(self.options.terminal, dark=theme.dark)
        self.options = replace(self.options, terminal=terminal)

    def watch_zoom(self) -> None:
        self._fold_form()
        self._request_view()

    def watch_options(self) -> None:
        self._request_view()

    def on_plot_area_changed(self) -> None:
        # The arrows' choice of an image to attack is saved, unless a newer one is on its way here.
        is_current = self.shows_attack and self._picture == self._saved_picture
        if is_current and self.plots.selected != self.session.view["select"]:
            self.session.set_view({"view.select": list(self.plots.selected) or None})
        self._request_view()

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        if event.tab.id and event.tab.id == self._tabs.active != self.tab:
            self.action_show_tab(event.tab.id)

    def on_slider_moved(self, event: Slider.Moved) -> None:
        self.session.send(messages.Seek(fraction=event.fraction))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cancel_study":
            return self.session.is_studying
        if action in ("change_units", "change_layers", "pick_inputs"):
            return network_editor.is_network(self.session)
        if action in ("nudge_epsilon", "next_norm", "leave_attack"):
            return self.shows_attack
        if action == "clear_choice":
            return self.shows_diagram and bool(self.plots.selected)
        return action != "leave_zoom" or self.zoom is not None

    def action_show_tab(self, tab: str) -> None:
        self._show({"view.tab": None if tab == "fit" else tab})

    def action_pick_pane(self) -> None:
        def show_pane(pane: str) -> None:
            self._show({"view.tab": TAB_OF_PANE[pane], "view.pane": pane})

        self.app.push_screen(pane_dialog(self.session, self.plots.main_pane, show_pane))

    def _show(self, values: dict[str, str | None]) -> None:
        self._picture = None  # so that choosing the same one again also starts it afresh
        self.session.set_view(dict.fromkeys(("view.pane", "view.zoom", "view.select")) | values)

    @property
    def next_zoom(self) -> int | None:
        """The pane that z goes to. One that already has the whole screen is passed over."""
        frame = self.session.frame
        if frame is None:
            return None
        is_alone = len(frame.panes) == 1 and not self.form.display
        index = int(is_alone) if self.zoom is None else self.zoom + 1
        return index if index < len(frame.pane_names) else None

    def action_zoom(self) -> None:
        self.plots.reset(self.plots.selected)
        self.zoom = self.next_zoom
        self._focus(form=False)

    def action_pick_overlay(self) -> None:
        self.app.push_screen(overlay_dialog(self.session))

    def action_next_point_style(self) -> None:
        styles = list(POINT_STYLES)
        style = styles[(styles.index(self.session.view["points"]) + 1) % len(styles)]
        self.session.set_view({"view.points": None if style == "auto" else style})
        self.session.notify(POINT_STYLES[style])

    def action_side_by_side(self) -> None:
        if self.session.view["compare"]:
            self.session.set_view({"view.compare": None})
        else:
            self.session.send(messages.CompareKept())

    def action_leave_zoom(self) -> None:
        self.zoom = None

    def action_cancel_study(self) -> None:
        self.session.send(messages.CancelStudy())

    def action_pick_axes(self) -> None:
        self.app.push_screen(axes_dialog(self.session, self._set_axes))

    def _set_axes(self, names: tuple[str, ...]) -> None:
        key = "view.weights" if self.tab == "surface" else "view.axes"
        self.session.set_view({key: list(names) or None})

    def action_toggle_log_loss(self) -> None:
        self.session.set_view({"view.log_loss": None if self.session.view["log_loss"] else True})

    def action_toggle_objective(self) -> None:
        self.options = replace(self.options, show_objective=not self.options.show_objective)

    def action_pin(self) -> None:
        self.session.send(messages.Pin(keep=True))
        self.session.notify("Pinned. Change a setting to compare with it.")

    def action_clear_pins(self) -> None:
        self.session.send(messages.Pin(keep=False))
        self.session.notify("Cleared the other runs.")

    # A network ------------------------------------------------------------------------------------

    @property
    def shows_diagram(self) -> bool:
        return self.plots.main_pane == "model" and network_editor.is_network(self.session)

    @property
    def _chosen_in_network(self) -> Item:
        """The selection, if it is one whose first number is a layer."""
        if self.plots.main_pane == "weight-images":
            return (1,)
        return self.plots.selected if self.plots.main_pane in NETWORK_PANES else ()

    def action_change_units(self, step: int) -> None:
        network_editor.change_units(self.session, self._chosen_in_network, step)

    def action_change_layers(self, step: int) -> None:
        network_editor.change_layers(self.session, self._chosen_in_network, step)

    def action_pick_inputs(self) -> None:
        self.app.push_screen(inputs_editor(self.session))

    def action_clear_choice(self) -> None:
        self.plots.reset()

    # An attack ------------------------------------------------------------------------------------

    @property
    def shows_attack(self) -> bool:
        return bool(self.session.view["pane"] == "attack") and not self.zoom

    def action_attack(self) -> None:
        self._prepare_to_edit()
        attack_controls.attack(self.session, self.plots)
        if self.shows_attack and not self.plots.cursor:
            self.options = replace(self.options, n_replays=self.options.n_replays + 1)
        self.plots.cursor = None  # which would cover the point

    def action_nudge_epsilon(self, direction: int) -> None:
        attack_controls.nudge_epsilon(self.session, direction)

    def action_next_norm(self) -> None:
        attack_controls.next_norm(self.session)

    def action_leave_attack(self) -> None:
        attack_controls.leave_attack(self.session)

    # At the cursor --------------------------------------------------------------------------------

    def on_plot_area_activated(self, event: PlotArea.Activated) -> None:
        with self.session.report_errors():
            if event.action == "attack":
                self.action_attack()
            else:
                self.editor.act(event.action, event.cells)

    def action_at_cursor(self, action: CursorAction) -> None:
        self.editor.act(action)

    def _prepare_to_edit(self) -> None:
        self._focus(form=False)
        self._request_view()

    def action_next_class(self) -> None:
        self.editor.class_index += 1
        self.editor.set_brush(palette(self.options.terminal))
        self.post_message(self.Changed())
