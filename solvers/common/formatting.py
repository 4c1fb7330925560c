"""Format numbers and counts for messages."""

from collections.abc import Sequence


def number(value: float, digits: int = 4) -> str:
    """Format a number to `digits` significant digits, with an exponent only if it needs one."""
    if 10**digits <= abs(value) < 1e7:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def times(ratio: float) -> str:
    """Format a ratio to two significant digits: '1,800,000 times'."""
    rounded = float(f"{ratio:.2g}")
    return f"{rounded:,.0f} times" if 10 <= rounded < 1e9 else f"{number(ratio, 2)} times"


def count(amount: int, noun: str) -> str:
    """Format a count with its noun: '1 epoch', '1,200 epochs'."""
    if amount == 1:
        return f"1 {noun}"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{amount:,} {noun[:-1]}ies"
    return f"{amount:,} {noun}{'es' if noun.endswith('s') else 's'}"


def percent(fraction: float) -> str:
    """Format a fraction: '10%', '0.5%'."""
    return f"{number(100 * fraction, 3)}%"


def short_name(name: str, length: int = 30) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"


def name_list(names: Sequence[str], limit: int = 6) -> str:
    """Join names as in a sentence, 'a, b and c', with a count of those beyond the limit."""
    shown = [short_name(name) for name in names[:limit]]
    shown += [f"{len(names) - limit:,} more"] * (len(names) > limit)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def duration(seconds: float) -> str:
    return f"{number(seconds * 1000, 3)} ms" if seconds < 1 else f"{number(seconds, 3)} s"


def superscript(power: int) -> str:
    return str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
