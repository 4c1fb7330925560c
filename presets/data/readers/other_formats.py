"""Name the formats that fitscope does not read, so that a refusal gives the true cause."""

import re

from fitscope.solvers.common.errors import InputError

_SIGNATURES = {
    "a PDF document": rb"%PDF-\d",
    "a Python pickle, which could run code": rb"\x80([\x02\x03][\]}(c)]|[\x04\x05]\x95)",
    "a NumPy array (.npy)": rb"\x93NUMPY",
    "an R data file (.RData or .rds)": rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\0",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an HDF5 file": rb"\x89HDF\r\n",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC[\x00-\x08\x11]",
}
"""puremagic knows few formats of data, and is not asked about a file that could pass for text."""
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|!--|html|head|body|table|div|meta|svg)", re.I)
_REMEDY = (
    "fitscope reads delimited text, workbooks, Parquet, Arrow, JSON, ARFF and libsvm, also in a "
    "gzip, zip or tar file. Save the table as CSV"
)


def unsupported_format(name: str, advice: str = "") -> InputError:
    return InputError(f"This looks like {name}. {_REMEDY}{advice}.")


def refuse_known_format(start: bytes) -> None:
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start):
            raise unsupported_format(name)


def refuse_markup(start: str) -> None:
    if _MARKUP.match(start):
        raise unsupported_format("HTML or XML", "; if it is delimited text, set data.separator")


def unknown_format(start: bytes) -> InputError:
    """Make the error for a file that is no text, with the name of its format if that is known."""
    import puremagic

    try:
        found = [m for m in puremagic.magic_string(start) if len(m.byte_match.strip(b"\0")) > 1]
    except (puremagic.PureError, ValueError):
        found = []
    if found:
        extension = f" ({found[0].extension})" if found[0].extension else ""
        return unsupported_format(f"another format: {found[0].name}{extension}")
    return InputError(
        f"This is neither text nor a known format. {_REMEDY}; if it is text, set data.encoding."
    )
