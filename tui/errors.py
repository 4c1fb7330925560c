"""Any failure as one message that gives its cause and what to do."""

import os

from fitscope.solvers.common.errors import InputError


def describe_error(error: Exception) -> str:
    """Return the message for an error. With FITSCOPE_DEBUG set, raise an unexpected one."""
    if isinstance(error, InputError):
        return str(error)
    if os.environ.get("FITSCOPE_DEBUG"):
        raise error
    if isinstance(error, MemoryError):
        return (
            "Out of memory. Use fewer rows or columns, a lower degree or a smaller model; "
            "or set data.stream = true."
        )
    return (
        f"fitscope or a plugin failed with {type(error).__name__}: {str(error).rstrip('.'):.300}. "
        "Set FITSCOPE_DEBUG=1 to see where."
    )
