"""Where a simple script sends a browser, found without running it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from ada_url import parse_url

MAX_SCRIPT_CHARACTERS = 30_000
_MAX_STATEMENT_CHARACTERS = 400

_STRING_OR_COMMENT = re.compile(
    r"""("(?:[^"\\\n]|\\.?)*+"?|'(?:[^'\\\n]|\\.?)*+'?|`[^`]*+`?)|(?:(?<!\\)//|<!--)[^\n]*|/\*.*?(?:\*/|\Z)""", re.S
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
# A line break ends a statement, unless a brace follows or the line is plainly unfinished.
_SOFT_BREAK = re.compile(r"(?<=[=+(,])\n|\n(?=[{+.])|(?<=\belse)\n")
_BOUNDARY = re.compile(r"([{};\n])")
_OWNER = r"(?<![\w$.])(?:(?:window|document|self|top|parent|this)\.){0,3}"
_VALUE = r"((?:[^,()]++|\([^()]*+\)|\()++)"
_LEAVE = re.compile(
    rf"(?<!var )(?<!let )(?<!const ){_OWNER}location(?:(?:\.href|\.pathname)? ?=(?!=)|\.(?:replace|assign) ?\(){_VALUE}"
    r"|(?:\$\(location\)\.(?:attr|prop)\(\"\d+\" ?,|window\.navigate ?\()([^,)]+)"
)
_VARIABLE = re.compile(r'(?<![\w$.])([A-Za-z_$][\w$]{0,40}) ?= ?("\d+"[^,]*)')
_OWN_PART = re.compile(rf"{_OWNER}location\.(protocol|host|hostname|origin|pathname|search|hash|href)")
_FUNCTION = re.compile(r"\bfunction\b|=>")
_METHOD = re.compile(
    r"(?:\A|, ?)(?:(?:async|static|get|set) )?(?!(?:if|for|while|switch|catch|with|function)\b)[\w$]+ ?\([^()]*\)\Z"
)
_HANDLER = re.compile(r"\.on(?!load)[a-z]+ ?=|addEventListener")
_PROPERTY = re.compile(r"""\[["'](location|href|replace|assign)["']\]""")
_PLACEHOLDER = re.compile(r"\$\{([\w$.]{1,60})\}")
_BRANCH = re.compile(r"[?:]")
_FUNCTION_NAME = re.compile(r"\bfunction ([\w$]+)|(?<![\w$.])([\w$]+) ?= ?(?:function\b|\([^()]*\) ?=>)")
_STARTS_ITSELF = re.compile(
    r"set(?:Timeout|Interval)|\bonload\b|\.(?:ready|load) ?\(|^ ?(?:\$|jQuery)?[(!] ?(?:fun|\()"
)
_CONDITION = re.compile(r"\b(?:if|else|switch|case|catch|while)\b|&&|\?")
_NAME = re.compile(r"[\w$]+")
# A delay of a minute or more, or a product such as 30 * 60 * 1000.
_LONG_DELAY = re.compile(r", ?(?:[6-9]\d{4}|\d{6,10}|\d{1,5} ?\* ?\d{1,5} ?\* ?\d{1,5}) ?\)")
_TIMED_CODE = re.compile(r'set(?:Timeout|Interval) ?\( ?"(\d+)"')


class Runs(IntEnum):
    ON_EVENT = 0
    MAYBE = 1
    ALWAYS = 2


@dataclass(frozen=True, slots=True)
class _Statement:
    code: str
    runs: Runs
    function: str | None  # The named function that it stands in.


def script_targets(source: str, page_url: str) -> list[tuple[str, Runs]]:
    """Each reference that the script assigns to `location`, and whether it does so as the page loads."""
    strings: list[str] = []
    code = _mask(_PROPERTY.sub(r".\1", source[:MAX_SCRIPT_CHARACTERS]), strings)
    code = _TIMED_CODE.sub(lambda match: f"setTimeout({_mask(_string(strings, match[1]), strings)}", code)
    statements = list(_statements(code, strings))
    called = _called(statements)
    variables: dict[str, str] = {}
    targets = []
    for statement in statements:
        for name, expression in _VARIABLE.findall(statement.code):
            if (value := _evaluate(expression, strings, variables, page_url)) is not None:
                variables[name] = value
        for match in _LEAVE.finditer(statement.code):
            first, *branches = _BRANCH.split(match[1] or match[2])
            for expression in branches or [first]:
                if target := _evaluate(expression, strings, variables, page_url):
                    reached = called.get(statement.function, Runs.ON_EVENT)
                    targets.append((target, min(statement.runs, reached)))
    return targets


def _mask(source: str, strings: list[str]) -> str:
    """Drops comments, and puts each string's number in its place, so that neither is taken for code."""

    def replace(match: re.Match[str]) -> str:
        if not match[1]:
            return " "
        # A template is the sum of its text and the names in it.
        terms = _PLACEHOLDER.split(match[1][1:-1]) if match[1][0] == "`" else [match[1][1:-1]]
        for place in range(0, len(terms), 2):
            strings.append(terms[place])
            terms[place] = f'"{len(strings) - 1}"'
        return "+".join(terms)

    lines = (" ".join(line.split()) for line in _STRING_OR_COMMENT.sub(replace, source).splitlines())
    return _SOFT_BREAK.sub(" ", "\n".join(filter(None, lines)))


def _string(strings: list[str], number: str) -> str:
    if not (number.isascii() and number.isdigit() and len(number) < 9 and int(number) < len(strings)):
        return ""
    return _ESCAPE.sub(lambda match: match[3] or chr(int(match[1] or match[2], 16)), strings[int(number)])


def _statements(code: str, strings: list[str]) -> Iterator[_Statement]:
    scopes = [_Statement("", Runs.ALWAYS, None)]
    parts = _BOUNDARY.split(code + ";")
    under_condition = False
    waits_long = bool(_LONG_DELAY.search(code))
    for whole, boundary in zip(parts[::2], parts[1::2], strict=False):
        text = whole[:_MAX_STATEMENT_CHARACTERS].strip()
        runs, function = scopes[-1].runs, scopes[-1].function
        conditional = bool(_CONDITION.search(text))
        if conditional or under_condition or (waits_long and "setTimeout" in text):
            runs = min(runs, Runs.MAYBE)
        under_condition = conditional and boundary == "\n" and text.endswith(")")
        if _FUNCTION.search(text) and not _starts_itself(text, strings):
            if named := _FUNCTION_NAME.search(text):
                runs, function = Runs.ALWAYS, named[1] or named[2]
            else:
                runs = Runs.ON_EVENT
        elif (_HANDLER.search(text) or (boundary == "{" and _METHOD.search(text))) and not _starts_itself(
            text, strings
        ):
            runs = Runs.ON_EVENT
        statement = _Statement(text, runs, function)
        if text:
            yield statement
        if boundary == "{":
            scopes.append(statement)
        elif boundary == "}" and len(scopes) > 1:
            scopes.pop()


def _starts_itself(text: str, strings: list[str]) -> bool:
    if event := re.search(r'(?:addEventListener|\.on) ?\( ?"(\d+)"', text):
        return _string(strings, event[1]) in ("load", "DOMContentLoaded")
    return bool(_STARTS_ITSELF.search(text)) and not re.search(r"\.on(?!load)[a-z]+ ?=|\.click ?\(", text)


def _called(statements: list[_Statement]) -> dict[str | None, Runs]:
    """How surely each named function runs. The top level is None."""
    functions = {statement.function for statement in statements}
    calls = [
        (statement, name)
        for statement in statements
        for name in _NAME.findall(statement.code)
        if name in functions and name != statement.function
    ]
    called: dict[str | None, Runs] = {None: Runs.ALWAYS}
    for _ in range(3):
        for statement, name in calls:
            reached = min(statement.runs, called.get(statement.function, Runs.ON_EVENT))
            called[name] = max(called.get(name, Runs.ON_EVENT), reached)
    return called


def _evaluate(expression: str, strings: list[str], variables: dict[str, str], page_url: str) -> str | None:
    """The value of a sum of strings, known variables and parts of the page's own URL."""
    value = ""
    for term in (term.strip(" ()") for term in expression.split("+")):
        if len(term) > 2 and term[0] == term[-1] == '"' and term[1:-1].isdigit():
            value += _string(strings, term[1:-1])
        elif term in variables:
            value += variables[term]
        elif part := _OWN_PART.fullmatch(term):
            value += str(dict(parse_url(page_url))[part[1]])
        else:
            return None
    return value if len(value) <= 2_000 and "${" not in value else None
