import re

import pytest
from support.contexts import context_of

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.model.layout import arrange_model
from fitscope.tui.views.model.report import model_report
from fitscope.tui.views.model.telling_terms import ratio_text
from fitscope.tui.views.panes import draw


@pytest.fixture
def topics(tmp_path):
    """Texts in which each class has a word of its own, beside a number."""

    def context(n_classes, **options):
        rows = [f"topic{i % n_classes},{i % 7},the own{i % n_classes}x again" for i in range(200)]
        (path := tmp_path / "topics.csv").write_text("\n".join(["label,size,text", *rows]))
        keys = {"file": str(path), "target": "label", "text": ["text"], "validation": 0}
        values = {f"data.{key}": value for key, value in keys.items()}
        return context_of(values=values | {"model.name": "naive-bayes"}, **options)

    return context


def test_two_classes_have_a_list_each_and_the_whole_view(topics):
    context = topics(2)
    text = draw("model", context, 76, 15).text()
    assert re.search(r"own0x +×101 .* own1x +×101", text)
    assert "as frequent in topic1 as in topic0" in text
    assert "text:" not in text
    assert "again" not in text
    assert [box.pane for box in arrange_model(context, 120, 35)] == ["model"]


def test_twenty_classes_are_paged_and_the_other_features_follow(topics):
    pages = [draw("model", topics(20, selected=(page,)), 76, 15) for page in range(3)]
    assert pages[0].items == ((0,), (1,), (2,))
    assert pages[2].title == "Likelihood p(size | class)"
    for text in (pages[0].text() + pages[1].text(), model_report(topics(20), 80).text()):
        assert all(re.search(rf"topic{i} +own{i}x ×11", text) for i in range(20))


@pytest.mark.parametrize("steps", [0, 20, None])
def test_counted_pixels_fit_any_size_in_ascii(steps):
    values = {"data.name": "digits", "model.name": "naive-bayes", "model.distribution": "bernoulli"}
    context = context_of(
        values=values, steps=steps, terminal=TerminalStyle(colours="none", ascii=True)
    )
    for size in ((5, 3), (36, 13), (76, 15), (116, 33)):
        content = draw("model", context, *size)
        assert content.text().strip()
        assert content.text().isascii()
        assert max(map(width_of, content.rows)) <= size[0]
    assert content.title == "Most telling features"


def test_a_ratio_has_two_digits_or_is_whole():
    assert [*map(ratio_text, (1.44, 9.96, 48.2, 1234.5))] == ["×1.4", "×10", "×48", "×1,234"]
