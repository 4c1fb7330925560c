"""The form on the screen: the list of fields, and the help for the highlighted one."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.reactive import var
from textual.widgets import OptionList, Static

from ..state.session import Session
from ..widgets.text import literal
from . import editing
from .field_list import MORE, FieldList
from .fields import field_groups


class SettingsForm(Vertical):
    """Lists the fields that apply to the session's experiment, and applies their changes to it."""

    BORDER_TITLE = "Settings"

    show_advanced = var(False, init=False)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.field_list, self._help = FieldList(), Static(id="help")

    def compose(self) -> ComposeResult:
        yield self.field_list
        yield self._help

    def on_mount(self) -> None:
        # A watcher runs at once, so the help and the highlight are painted in the same frame.
        self.watch(self.field_list, "highlighted", self._update_help, init=False)

    def update_fields(self) -> None:
        session = self._session
        target = session.loaded.target.name if session.loaded else ""
        groups = field_groups(
            session.experiment, session.settings, target, self.show_advanced, session.assignment
        )
        self.field_list.show_groups(groups, self.show_advanced)
        self._update_help()

    def watch_show_advanced(self) -> None:
        self.update_fields()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if event.option_id == MORE:
            self.show_advanced = not self.show_advanced
        elif field := self.field_list.field:
            with self._session.report_errors():
                if dialog := editing.edit(self._session, field):
                    self.app.push_screen(dialog)

    def on_field_list_nudged(self, event: FieldList.Nudged) -> None:
        with self._session.report_errors():
            editing.nudge(self._session, event.field, event.direction)

    def on_field_list_reset(self, event: FieldList.Reset) -> None:
        with self._session.report_errors():
            editing.reset(self._session, event.field)

    def _update_help(self) -> None:
        field = self.field_list.field
        text = (
            field.parameter.help if field else "Show or hide the settings that are seldom needed."
        )
        if field and field.is_locked:
            text = f"Fixed by the assignment. {text}"
        if (content := literal(self, text)) != self._help.content:
            self._help.update(content, layout=False)
