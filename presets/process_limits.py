"""Limits that the operating system holds a process to, with every process that it starts."""

import os
from contextlib import suppress

MEGABYTE = 10**6


def limit_memory(megabytes: float) -> None:
    """Make an allocation past this much writable memory fail. Only Linux enforces it.

    Core dumps are switched off too, since a library may abort where Python raises MemoryError.
    """
    if os.name != "posix":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit is in force already
        resource.setrlimit(resource.RLIMIT_DATA, (int(megabytes * MEGABYTE),) * 2)


def memory_limit() -> float | None:
    """Return the megabytes that this process is limited to, if it is."""
    if os.name != "posix":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_DATA)[0]
    return None if limit == resource.RLIM_INFINITY else limit / MEGABYTE
