"""From a formula's text to a list of arithmetic steps. The text is parsed, never run."""

import ast
import math
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from labreport.errors import UserError

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_LITERAL = 20
# The name a user types, and numpy's name for it.
FUNCTIONS = {
    name: name
    for name in "exp log log10 log2 sqrt abs sin cos tan arcsin arccos arctan sinh cosh tanh erf".split()  # noqa: SIM905
} | {"ln": "log", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
OPERATORS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power"}
SPELLINGS = str.maketrans(
    {"^": "**", "²": "**2 ", "³": "**3 ", "−": "-", "·": "*", "×": "*", "[": "(", "]": ")"}
)
TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d]\w*)|(?P<sign>\*\*|[-+*/()])|\S"
)


class Step(NamedTuple):
    operation: str  # "x", "parameter", "number", an operator or a function
    inputs: tuple[int, ...] = ()  # earlier steps
    number: float = 0.0  # a number's value, or a parameter's index
    uses: frozenset[int] = frozenset()  # the parameters that it depends on; -1 is x


Steps = tuple[Step, ...]  # the last one gives the result


@lru_cache(maxsize=1024)
def names_in(text: str) -> tuple[str, ...]:
    """The names in a formula, in order of appearance."""
    return tuple(dict.fromkeys(m["name"] for m in TOKEN.finditer(text.translate(SPELLINGS)) if m["name"]))


def replaced(text: str, words: Mapping[str, str]) -> str:
    """The formula with other text in place of some of its names and signs."""
    return TOKEN.sub(lambda match: words.get(match[0], match[0]), text.translate(SPELLINGS))


def displayed(text: str, words: Mapping[str, str] | None = None) -> str:
    """As a reader sees it: "4·π²/slope"."""
    text = replaced(" ".join(text.split()), {"pi": "π", "*": "·", "-": "−", "**": "^", **(words or {})})
    text = re.sub(r"\s*\^\s*", "^", text)
    text = re.sub(r"\^([23])(?![\w.^])", lambda match: "²³"[int(match[1]) - 2], text)
    text = re.sub(r"\babs\(([^()]*)\)", r"|\1|", re.sub(r"\bsqrt\((\w+)\)", r"√\1", text))
    return re.sub(r"(?<=[²³]) (?=[·/)]|$| )", "", text.replace("sqrt(", "√("))


@lru_cache(maxsize=256)
def parse(text: str, parameters: tuple[str, ...], internal: tuple[str, ...] = ()) -> Steps:
    """`internal` names the functions that only built-in models may use."""
    tree, words = _tree(text)
    functions = FUNCTIONS | {name: name for name in internal}
    steps: dict[Step, int] = {}  # a repeated part is worked out once

    def add(operation: str, *inputs: int) -> int:
        known = list(steps)
        return keep(Step(operation, inputs, uses=frozenset().union(*(known[i].uses for i in inputs))))

    def keep(step: Step) -> int:
        return steps.setdefault(step, len(steps))

    def visit(node: ast.expr, depth: int) -> int:
        if depth > MAX_DEPTH:
            raise UserError(f"the formula is nested more than {MAX_DEPTH} deep")
        match node:
            case ast.Name(id=key):
                return keep(_leaf(words[key], parameters))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return visit(operand, depth + 1)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return add("negative", visit(operand, depth + 1))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                return add(OPERATORS[type(op)], visit(left, depth + 1), visit(right, depth + 1))
            case ast.Call(func=ast.Name(id=key), args=[argument], keywords=[]) if words[key] in functions:
                return add(functions[words[key]], visit(argument, depth + 1))
            case ast.Call(func=ast.Name(id=key)) if words[key] not in functions:
                raise UserError(
                    f"{words[key]!r} is not a function that a formula can use ({', '.join(FUNCTIONS)}); "
                    "to multiply, write *"
                )
        raise _unreadable(text)

    visit(tree, 0)
    return tuple(steps)


def _tree(text: str) -> tuple[ast.expr, dict[str, str]]:
    """Python's parser sees only signs and placeholders, so `lambda` is a name like any other."""
    if len(text) > MAX_LENGTH:
        raise UserError(f"the formula is longer than {MAX_LENGTH} characters")
    words: dict[str, str] = {}
    source = []
    for match in TOKEN.finditer(text.translate(SPELLINGS)):
        if not match.lastgroup:
            raise UserError(
                f"a formula cannot hold {match[0]!r}: use numbers, names, + - * / ^, brackets "
                "and functions of one argument, as in a*exp(-x/2.5)"
            )
        source.append(match["sign"] or f"w{len(words)}")
        if not match["sign"]:
            words[source[-1]] = match[0]
    try:
        return ast.parse(" ".join(source), mode="eval").body, words
    except (SyntaxError, RecursionError, MemoryError):
        raise _unreadable(text) from None


def _unreadable(text: str) -> UserError:
    start = text if len(text) <= 80 else text[:80] + "…"
    return UserError(f"the formula {start!r} cannot be read: check its brackets, and write * in each product")


def _leaf(word: str, parameters: tuple[str, ...]) -> Step:
    if word in parameters:
        index = parameters.index(word)
        return Step("parameter", number=index, uses=frozenset({index}))
    if word == "x":
        return Step("x", uses=frozenset({-1}))
    if word in CONSTANTS:
        return Step("number", number=CONSTANTS[word])
    if word[0] in ".0123456789":
        return Step("number", number=float(word))
    if word in FUNCTIONS:
        raise UserError(f"{word} needs brackets, as in {word}(x)")
    raise UserError(
        f"the formula's {word!r} has no value: add it to `start`, as in start: {{{word}: 1}}, "
        "or write x if it is the variable"
    )


@lru_cache(maxsize=1024)
def linear_parameters(steps: Steps, free: tuple[int, ...]) -> tuple[int, ...]:
    """Free parameters in which the formula is linear all together, so that algebra finds their values."""
    linear: tuple[int, ...] = ()
    for index in free:
        if _is_linear(steps, {*linear, index}):
            linear += (index,)
    return linear


def _is_linear(steps: Steps, parameters: Collection[int]) -> bool:
    for step in steps:
        involved = [not steps[i].uses.isdisjoint(parameters) for i in step.inputs]
        if any(involved) and not (
            step.operation in ("add", "subtract", "negative")
            or (step.operation == "multiply" and not all(involved))
            or (step.operation == "divide" and not involved[1])
        ):
            return False
    return True


def literal(steps: Steps, index: int) -> float | None:
    """The value of a step that is a small number as written, such as 2, -1 or 3/2."""
    operation, inputs, number, _ = steps[index]
    parts = [literal(steps, i) for i in inputs] if operation in ("negative", "divide") else []
    match operation, *parts:
        case ("number",) if abs(number) <= MAX_LITERAL:
            return number
        case "negative", float(value):
            return -value
        case "divide", float(above), float(below) if below:
            return above / below
    return None
