"""Name the text formats that are not delimited tables, so that a refusal gives the true cause."""

import re

from fitscope.solvers.common.errors import InputError

_SAMPLE_BYTES = 100_000
_JSON = re.compile(rb'\[\s*[\[{]|\{\s*"')
_MARKUP = re.compile(rb"<(\?xml|!doctype|html|table)\b", re.I)
_ARFF = re.compile(rb"^@relation\s", re.I | re.M)
_LIBSVM = re.compile(rb"(#.*\n)*[-+\d.,]+([ \t]+(qid|\d+):[-+\d.eE]+){2,}\s*(#|$)", re.M)
_TIME = re.compile(rb"\s\d\d?:[0-5]\d\b")


def format_name(content: bytes) -> str:
    """Return the name of the format that the text is in, or "" if it may be a delimited table."""
    start = content[:_SAMPLE_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    if _JSON.match(start) and content[-100:].rstrip().endswith((b"]", b"}")):
        return "JSON"
    if _MARKUP.match(start):
        return "HTML or XML"
    if (row := _LIBSVM.match(start)) and len(_TIME.findall(row[0])) < row[0].count(b":"):
        return "libsvm"
    return "ARFF" if _ARFF.search(start) else ""


def unsupported_format(name: str) -> InputError:
    return InputError(
        f"This looks like {name}, and fitscope reads only delimited text and workbooks. "
        "Save the table as CSV; if it is delimited text, set data.separator."
    )
