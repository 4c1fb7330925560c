"""The data keys that control how a file is read."""

from fitscope.solvers.common.parameters import Parameter

READING = (
    Parameter(
        "separator",
        "text",
        "auto",
        "What separates the cells: one character, tab or space.",
        advanced=True,
    ),
    Parameter(
        "quote",
        "text",
        "auto",
        "What encloses a cell: one character, double, single, or none if quotes are text.",
        advanced=True,
    ),
    Parameter(
        "header",
        "int",
        "auto",
        "The line that names the columns, or none.",
        low=1,
        words=("auto", "none"),
        advanced=True,
    ),
    Parameter(
        "names", "texts", (), "The columns' names, for a file without a header.", advanced=True
    ),
    Parameter(
        "decimal",
        "choice",
        "auto",
        "The decimal mark: 1,234.5 has a point and 1.234,5 a comma.",
        words=("auto", "point", "comma"),
        advanced=True,
    ),
    Parameter(
        "dates",
        "choice",
        "auto",
        "Whether 01/02/2024 is in February or in January.",
        words=("auto", "day-first", "month-first"),
        advanced=True,
    ),
    Parameter("missing", "texts", (), "More words that mean a missing value.", advanced=True),
    Parameter(
        "categories",
        "texts",
        (),
        "Columns to read as categories, each label as written.",
        advanced=True,
    ),
    Parameter("encoding", "text", "auto", "The text's encoding, such as cp1252.", advanced=True),
    Parameter("sheet", "text", "", "A workbook's sheet, by name or from 1.", advanced=True),
    Parameter("member", "text", "", "The file to read in a zip or tar archive.", advanced=True),
)
