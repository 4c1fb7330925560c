"""Any failure as one message that gives its cause and what to do."""

import os

from fitscope.presets import size_caps
from fitscope.presets.process_limits import memory_limit
from fitscope.solvers.common.errors import InputError


def describe_error(error: Exception) -> str:
    """Return the message for an error. With FITSCOPE_DEBUG set, raise an unexpected one."""
    if isinstance(error, InputError):
        return str(error)
    if os.environ.get("FITSCOPE_DEBUG"):
        raise error
    if isinstance(error, MemoryError):
        limit = f": the limit here is {megabytes:,.0f} MB" if (megabytes := memory_limit()) else ""
        streaming = "" if size_caps.are_enforced else "; or set data.stream = true"
        return (
            f"Out of memory{limit}. Use fewer rows or columns, a lower degree or a smaller "
            f"model{streaming}."
        )
    return (
        f"fitscope or a plugin failed with {type(error).__name__}: {str(error).rstrip('.'):.300}. "
        "Set FITSCOPE_DEBUG=1 to see where."
    )
