from textual.app import App
from textual.geometry import Region

from fitscope.tui.app.widgets.line_view import LineView


async def test_only_the_cells_that_changed_are_repainted():
    view, repainted = LineView(), []
    async with App().run_test(size=(20, 3)) as pilot:
        await pilot.app.mount(view)
        view.update([(("same", ""),), (("ab", ""), ("cd", "bold"), ("ef", ""))])
        await pilot.pause()
        view.refresh = lambda *regions, **_: repainted.extend(regions)
        view.update([(("same", ""),), (("ab", ""), ("XY", "bold"), ("ef", ""))])
        assert repainted == [Region(2, 1, 2, 1)]
        assert view.render_line(1).text == "abXYef".ljust(20)
