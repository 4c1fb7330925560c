"""The command palette: Textual's own, searching the key bindings that apply at the moment."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from textual.binding import ActiveBinding
from textual.command import (
    CommandList,
    CommandPalette,
    DiscoveryHit,
    Hit,
    Hits,
    Provider,
    SearchIcon,
)
from textual.content import Content
from textual.widgets import Input

from . import keys
from .widgets.text import literal

KEY_WIDTH = 10


class BindingsProvider(Provider):
    """Offers each active binding that has a tooltip, beside its key."""

    async def discover(self) -> Hits:
        for active in self._commands():
            prompt = self._prompt(active, literal(self.screen, active.tooltip))
            yield DiscoveryHit(prompt, self._runner(active), active.tooltip)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for active in self._commands():
            if score := matcher.match(active.tooltip):
                prompt = self._prompt(active, matcher.highlight(active.tooltip))
                yield Hit(score, prompt, self._runner(active), active.tooltip)

    def _commands(self) -> Iterator[ActiveBinding]:
        """Yield the first key of each command, in the order of the help."""
        active_by_tooltip: dict[str, ActiveBinding] = {}
        for active in self.screen.active_bindings.values():
            active_by_tooltip.setdefault(active.tooltip, active)
        for binding in chain(keys.NETWORK, *keys.HELP_SECTIONS.values()):
            if (
                binding.tooltip
                and binding.tooltip in active_by_tooltip
                and binding not in keys.FORM
            ):
                yield active_by_tooltip[binding.tooltip]

    def _prompt(self, active: ActiveBinding, text: Content) -> Content:
        key = self.app.get_key_display(active.binding)
        return literal(self.screen, (f"{key:>{KEY_WIDTH}}  ", "bold $primary")) + text

    def _runner(self, active: ActiveBinding) -> Callable[[], object]:
        return partial(self.app.run_action, active.binding.action, active.node)


class Palette(CommandPalette):
    """The palette without its emoji, and without the blinking that an idle screen would send."""

    def on_mount(self) -> None:
        box = self.query_one("#--container")
        box.border_title, box.border_subtitle = (
            "Commands",
            "type to search, enter runs, escape cancels",
        )
        self.query_one(SearchIcon).icon = ":"
        self.query_one(Input).cursor_blink = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # OptionList's paging raises KeyError while the list has no room on the screen.
        return action != "command_list" or bool(
            self.query_one(CommandList).scrollable_content_region
        )
