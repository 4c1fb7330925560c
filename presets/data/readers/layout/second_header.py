"""Recognise the rows that continue a header: a survey's question texts and answer types."""

from .rows import Row, unseen

_ANSWER_TYPES = {"response", "open-ended response"}


def count_survey_rows(rows: list[Row]) -> int:
    """Count the rows that Qualtrics or SurveyMonkey writes between the names and the data."""
    if len(rows) < 3:
        return 0
    if all(text.startswith('{"importid":') for text in rows[2].texts.values()):
        return 2
    second, *data = (set(row.texts.values()) for row in rows[1:])
    if not second & _ANSWER_TYPES or any(cells & _ANSWER_TYPES for cells in data):
        return 0
    # The row is blank under the respondent's details, which come first.
    return int(0 not in rows[1].texts or second <= _ANSWER_TYPES)


def could_continue_header(row: Row, below: list[Row]) -> bool:
    """Whether a first data row has no number, and most of its words never occur below it."""
    return not row.numbers and 2 * unseen(row, below) > max(len(row.words), 2)
