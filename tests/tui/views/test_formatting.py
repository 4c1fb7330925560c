from support.contexts import context_of

from fitscope.solvers.common.data import Column
from fitscope.tui.views.formatting import cell_text, class_label, model_summary


def test_a_date_shows_its_time_only_if_it_has_one():
    column = Column("when", unit="dates")
    assert cell_text(45361, column) == "2024-03-10"
    assert cell_text(45361 + 1 / 24, column) == "2024-03-10 01:00"


def test_a_class_that_is_a_number_is_named_with_its_column():
    assert class_label(1, Column("survived", ("0", "1"))) == "survived 1"
    assert class_label(0, Column("y", ("-1", "1"))) == "class -1"
    assert class_label(0, Column("species", ("setosa", "virginica"))) == "setosa"


def test_a_summary_separates_thousands():
    context = context_of(None, {"data.name": "xor", "model.name": "mlp"}, steps=0)
    assert model_summary(context) == "layers 2-64-32-1, weights 2,305"
