"""The tabs above the plots."""

from textual.widgets import Tab, Tabs

from fitscope.presets.view_section import TABS

MIN_WIDTH_FOR_NAMES = 73


class ViewTabs(Tabs, can_focus=False):
    """One tab for each view, labelled with its key. If space is short, only one has its name."""

    def __init__(self, active: str) -> None:
        tabs = (Tab(_label(name, with_name=True), id=name) for name in TABS)
        super().__init__(*tabs, active=active)

    def on_resize(self) -> None:
        self._relabel()

    def watch_active(self, previously_active: str, active: str) -> None:
        self._relabel()
        super().watch_active(previously_active, active)

    def _relabel(self) -> None:
        is_narrow = 0 < self.size.width < MIN_WIDTH_FOR_NAMES
        for name, tab in zip(TABS, self.query(Tab), strict=False):
            label = _label(name, with_name=not is_narrow or name == self.active)
            if label != tab.label_text:
                tab.label = label


def _label(name: str, *, with_name: bool) -> str:
    key = TABS.index(name) + 1
    return f"{key} {name.title()}" if with_name else str(key)
