"""Arithmetic on columns, parsed into a tree of listed operations and never run as code."""

import ast
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.errors import InputError, unknown

from .names import find_name

MAX_LENGTH, MAX_DEPTH = 5000, 200

Operation = Callable[..., Any]


def _comparison(compare: Operation) -> Operation:
    """A comparison is 1 or 0, and is missing if either side is."""
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b))


FUNCTIONS: dict[str, Operation] = {
    name: getattr(np, name)
    for name in (
        *("log", "log1p", "log2", "log10", "exp", "sqrt", "abs"),
        *("sin", "cos", "tan", "tanh", "floor", "ceil", "round"),
    )
}
REDUCTIONS: dict[str, Operation] = {
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}
_OPERATORS: dict[type[ast.AST], Operation] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: _comparison(np.less),
    ast.LtE: _comparison(np.less_equal),
    ast.Gt: _comparison(np.greater),
    ast.GtE: _comparison(np.greater_equal),
    ast.Eq: _comparison(np.equal),
    ast.NotEq: _comparison(np.not_equal),
}
_SYMBOLS = {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">="}
_TOKENS = (
    r"(?P<quoted>`[^`]+`|\"[^\"]+\"|'[^']+')",
    r"(?P<number>(?a:\d+\.?\d*|\.\d+)(?a:[eE][-+]?\d+)?(?![\w.]))",
    r"(?P<function>\w+(?=\s*\())",
    r"(?P<word>[\w.]+)",
    rf"(?P<symbol>\*\*|//|[<>=!]=|[-+*/%(),<>{re.escape(''.join(_SYMBOLS))}])",
    r"(?P<other>\S)",
)
_SYNTAX = "Use column names, numbers, + - * / ^ %, comparisons and functions such as log(x)."


@dataclass(frozen=True)
class Call:
    operation: Operation
    arguments: tuple["Expression", ...]


Expression = Call | str | float
"""An operation on other expressions, a column's name, or a number."""


def parse_expression(text: str, columns: Sequence[str]) -> Expression:
    """Parse an expression on these columns, or raise InputError.

    Example:
        >>> ratio = parse_expression("Rooms / households", ["rooms", "households"])
        >>> evaluate(ratio, {"rooms": np.array([6.0]), "households": np.array([2.0])})
        array([3.])
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"It is over {MAX_LENGTH:,} characters long. Derive it in several steps.")
    # Python's parser gives only the precedence: it sees placeholders for the user's words.
    leaves: dict[str, str | float] = {}
    pieces = []
    for token in _token_pattern(text, columns).finditer(text):
        kind, word = token.lastgroup, token[0]
        if kind == "symbol":
            pieces.append(_SYMBOLS.get(word, word))
        elif kind == "function":
            pieces.append(_function_name(word))
        else:
            pieces.append(placeholder := f"_{len(leaves)}")
            leaves[placeholder] = _leaf(kind, word, columns)
    try:
        return _convert(ast.parse(" ".join(pieces), mode="eval").body, leaves, MAX_DEPTH)
    except (SyntaxError, MemoryError, RecursionError):
        raise InputError(f"It is not a complete expression. {_SYNTAX}") from None


def columns_in(expression: Expression) -> list[str]:
    """Return the names of the columns that an expression reads, each once."""
    if isinstance(expression, Call):
        return list(dict.fromkeys(n for each in expression.arguments for n in columns_in(each)))
    return [expression] if isinstance(expression, str) else []


def rename_columns(text: str, new_names: Mapping[str, str]) -> str:
    """Rewrite an expression for renamed columns. `new_names` has every column that it may read.

    Example:
        >>> rename_columns("log(A) / b", {"a": "Sale Price", "b": "a"})
        'log(`Sale Price`) / a'
    """
    columns = list(new_names)

    def renamed(token: re.Match[str]) -> str:
        if token.lastgroup not in ("symbol", "function"):
            with suppress(InputError):  # a mistake stays, for the parser to report
                leaf = _leaf(token.lastgroup, token[0], columns)
                if isinstance(leaf, str) and (name := new_names[leaf]) != leaf:
                    quote = '"' if "`" in name else "`"
                    return name if re.fullmatch(r"[^\W\d]\w*", name) else quote + name + quote
        return token[0]

    return _token_pattern(text, columns).sub(renamed, text)


@np.errstate(all="ignore")
def evaluate(expression: Expression, columns: Mapping[str, Floats]) -> Any:
    """Compute an expression for every row. A step that has no finite result gives NaN."""
    if not isinstance(expression, Call):
        return columns[expression] if isinstance(expression, str) else expression
    values = expression.operation(*[evaluate(each, columns) for each in expression.arguments])
    return np.where(np.isfinite(values), values, np.nan)


def _token_pattern(text: str, columns: Sequence[str]) -> re.Pattern[str]:
    """A name such as capital-gain or Sale Price is one token where it is written in full."""
    lowered = text.lower()
    written = (name for name in columns if name.lower() in lowered)
    unusual = [name for name in written if re.search(r"[^\w.]", name) and re.search(r"\w", name)]
    names = "|".join(map(re.escape, sorted(unusual, key=len, reverse=True)))
    whole_name = [rf"(?P<name>(?i:{names})(?![\w.]))"] if unusual else []
    return re.compile("|".join([_TOKENS[0], *whole_name, *_TOKENS[1:]]))


def _function_name(word: str) -> str:
    name = {"ln": "log"}.get(word.lower(), word.lower())
    if name not in FUNCTIONS | REDUCTIONS:
        raise unknown("function", word, FUNCTIONS | REDUCTIONS)
    return name


def _leaf(kind: str | None, word: str, columns: Sequence[str]) -> str | float:
    if kind == "other":
        raise InputError(f"It holds {word!r}. {_SYNTAX}")
    if kind == "number":
        if word in columns and len(word) > 2:  # a year, say, where 2 is surely a number
            raise InputError(
                f"{word} is both a number and a column. Write `{word}` for the column, or "
                f"{float(word)!r} for the number."
            )
        return float(word)
    if word.lower() == "pi" and "pi" not in map(str.lower, columns):
        return math.pi
    return columns[find_name("column", word[1:-1] if kind == "quoted" else word, columns)]


def _convert(node: ast.AST, leaves: Mapping[str, str | float], depth: int) -> Expression:
    if not depth:
        raise InputError(f"It nests over {MAX_DEPTH} operations. Derive it in several steps.")
    arguments: Sequence[ast.AST]
    match node:
        case ast.Name(placeholder) if placeholder in leaves:
            return leaves[placeholder]
        case ast.UnaryOp(operator, operand):
            operation, arguments = _OPERATORS[type(operator)], [operand]
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            operation, arguments = _OPERATORS[type(operator)], [left, right]
        case ast.Compare():
            raise InputError("It chains comparisons. Multiply them instead: (1 < x) * (x < 5).")
        case ast.Call(ast.Name(name), arguments, []) if name not in leaves:
            if len(arguments) < 2 if name in REDUCTIONS else len(arguments) != 1:
                wanted = "two or more values" if name in REDUCTIONS else "one value"
                raise InputError(f"{name} takes {wanted} from each row, not {len(arguments)}.")
            operation = (FUNCTIONS | REDUCTIONS)[name]
        case _:
            raise SyntaxError
    return Call(operation, tuple(_convert(each, leaves, depth - 1) for each in arguments))
