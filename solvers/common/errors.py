"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """An error in the user's input. Its message names the cause and the remedy.

    fitscope shows the message alone, with no traceback.

    Example:
        >>> isinstance(InputError("A count cannot be negative. Choose another target."), ValueError)
        True
    """


def unknown(what: str, name: object, valid: Iterable[str]) -> InputError:
    """Make the error for an unknown name, which suggests the closest valid one."""
    names = list(valid)
    folded = {option.casefold(): option for option in names}
    nearest = get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.5)
    hint = f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
    shown = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {shown}.")
