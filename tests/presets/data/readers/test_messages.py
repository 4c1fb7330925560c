"""A file of messages alone, for a model whose only input is text."""

import pytest

from fitscope.presets.data.readers.chunks import matching_chunks
from fitscope.presets.data.readers.schema_matching import read_matching_rows
from fitscope.solvers.common.errors import InputError

READING = {"columns": ["label", "message"], "target": "label", "version": 2}
MESSAGES = ["Hi, how are you", "# 1 offer; call now", "so, yes, ok", "Total", "Source: me"]
LINES = "\n".join(MESSAGES) + "\n"


@pytest.fixture
def messages(written):
    def read(content):
        warnings = []
        rows = read_matching_rows(written(content), [], READING, warnings.append, ["message"])
        return rows.texts["message"], " ".join(warnings)

    return read


@pytest.mark.parametrize(
    "content",
    [
        f"message\n{LINES}",
        '"Message"\r\n' + "".join(f'"{message}"\r\n' for message in MESSAGES),
        ",message\n" + "".join(f'{row},"{message}"\n' for row, message in enumerate(MESSAGES)),
    ],
)
def test_under_their_name(messages, content):
    assert messages(content) == (MESSAGES, "")


@pytest.mark.parametrize("lines", [MESSAGES, ["call me"], ["Hi, you"], ["win £100,000 now"]])
def test_with_no_header_every_line_is_a_message(messages, lines):
    texts, warnings = messages("\n".join(lines))
    assert texts == lines and "is read as a message" in warnings


def test_quotes_enclose_cells_only_if_all_of_them_do(messages):
    assert messages('message\n"a\nb ""c"""\n""\nd\n') == (['a b "c"', "", "d"], "")
    texts, warnings = messages('message\n"Hi" she said\n"so\nwhat\n')
    assert texts == ['"Hi" she said', '"so', "what"] and "each line is one" in warnings


def test_a_title_above_the_name_is_skipped(messages):
    assert messages(f"Inbox, May\n\nmessage\n{LINES}")[0] == MESSAGES
    assert messages(f"```csv\nmessage\n{LINES}```\n")[0] == MESSAGES


def test_a_table_is_still_a_table(messages):
    assert messages("ham\tHi, you\nspam\tWin it\nham\tSo\n")[0] == ["Hi, you", "Win it", "So"]
    with pytest.raises(InputError, match="needs the column message"):
        messages("id,text\n1,Hi there\n2,So long\n")


def test_in_chunks(written):
    chunks = matching_chunks(written(f"message\n{LINES}"), [], READING, ["message"], max_cells=3)
    assert [chunk.texts["message"] for chunk in chunks] == [MESSAGES[:3], MESSAGES[3:]]
