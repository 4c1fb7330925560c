"""data.names, and cells as they were written."""

import polars as pl
import pytest
from support.tables import columns_of, load, read_for

from fitscope.presets.data.loading import read_data_section
from fitscope.presets.data.readers.reader import read_table
from fitscope.presets.data.readers.schema_matching import read_matching_rows
from fitscope.solvers.common.errors import InputError

ROWS = "39, clerk, low\n50, chef, high\n38, clerk, low\n53, chef, high\n"
NAMES = ["age", "job", "pay"]
X = [[39, 1], [50, 0], [38, 1], [53, 0]]


@pytest.mark.parametrize(
    ("header", "said"),
    [("", "No header"), ("age,job,pay\n", "own header"), ("a,b,c\n", "replaces the file's own")],
)
def test_every_row_is_kept_and_no_header_is_a_row(read, written, header, said):
    source = read(header + ROWS, names=NAMES)
    assert list(columns_of(source)) == NAMES and source.data.X.tolist() == X
    assert said in " ".join(source.notes + source.warnings)
    unlabelled = "39,clerk\n50,chef\n38,clerk\n53,chef\n"
    remarked = "|1x3 Cross validator\n" + ROWS.replace("\n", ".\n")
    for content in (header + ROWS, ROWS, unlabelled, f"Age,Job\n{unlabelled}", remarked):
        assert read_for(source, written(content)).tolist() == X


def test_among_words_alone_the_first_line_is_data(read):
    rows = "".join(f"{'ham' if i % 3 else 'spam'}\tcall {i} now\n" for i in range(12))
    for header in ("", "label\ttext\n", "v1\tv2\n"):
        source = read(header + rows, names=["label", "text"], target="label", features=["text"])
        assert len(source.data) == 12


@pytest.mark.parametrize(
    ("names", "message"),
    [(NAMES[:2], "has 2 names, and the table has 3 columns"), (["a", "b", "a"], "'a' twice")],
)
def test_names_that_do_not_fit(read, names, message):
    with pytest.raises(InputError, match=message):
        read(ROWS, names=names)


def test_names_can_be_given_for_the_new_table_alone(read, written):
    source = read(f"age,job,pay\n{ROWS}")
    reading = {**source.reading, "names": ["job", "age"]}
    found = read_matching_rows(written("chef,7\nclerk,8\n"), source.data.columns, reading, print)
    assert found.X.tolist() == [[7, 0], [8, 1]]


def test_cells_as_written(written):
    ids = ["007", "12345678901234567890", ""]
    path = written("Id,x,y\n007 ,1.50,1\n12345678901234567890,2,3\n,4,7\n")
    table = read_table(path, read_data_section({"file": path}))
    assert [column.text() for column in table.columns[:2]] == [ids, ["1.50", "2", "4"]]
    found = read_matching_rows(path, [], {}, print, ["id"])
    assert (found.X.shape, found.texts, list(found.lines)) == ((3, 0), {"id": ids}, [2, 3, 4])
    frame = pl.DataFrame({"Id": ["007", "8"], "x": [1.5, 2.5]})
    assert read_matching_rows(frame, [], {}, print, ["id"]).texts == {"id": ["007", "8"]}


@pytest.mark.parametrize("names", [[], ["label", "message"]])
def test_the_text_messages_have_5574_rows(public_data, names):
    label, message = names or ["column_1", "column_2"]
    path = str(public_data / "jobs" / "sms.tsv")
    assert len(load(file=path, names=names, target=label, features=[message]).data) == 5574


def test_a_message_about_a_table_to_predict_uses_the_given_names(read, written):
    source = read("1.5,2,3\n2.5,4,7\n4.5,1,9\n", names=["rooms", "age", "price"])
    with pytest.raises(InputError, match="Line 2, column rooms: 'many'"):
        read_for(source, written("1.5,2\nmany,4\n3.5,1\n"))
