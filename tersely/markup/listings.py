"""Find code, logs and tables in text that doesn't mark them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tersely.syntax.blocks import Reason, Verbatim, split_lines

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|FATAL|CRITICAL)"
_CLOCK = r"\d\d?:\d\d:\d\d"
_DATE = r"(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/]\w{2,3}[-/]\d{2,4}|[IWEF]\d{4})"
_LOG = re.compile(
    rf"""\[?{_DATE}[T :,_]+{_CLOCK}\S*\s
    | \[?(?:[A-Z][a-z]{{2}}\ +){{1,2}}\d\d?\ {_CLOCK}              # syslog
    | \[?{_CLOCK}\S*\s+(?:\S+\s+)?\[?{_LEVEL}\b                    # a time alone may be a transcript's
    | \[\ *(?:(?i:{_LEVEL})|\d+\.\d{{3,}})\ *\]
    | {_LEVEL}(?::\S|\s+[\[\d]|:?\s+[a-z]\w*[.:]\S)                # "WARNING: Do not" is prose
    | (?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL):?\s+\S*[a-z]
    | \d{{1,3}}(?:\.\d{{1,3}}){{3}}\ \S+\ \S+\ \[                  # a web server's
    | Traceback\ \(most\ recent | File\ "[^"]+",\ line\ \d | at\ [\w$.<>/]+\ ?\(\S+(?:\ \w+)?\)$
    | (?:Caused\ by:\ |Exception\ in\ thread\ \S+\ )?[\w.]*[a-zA-Z](?:Error|Exception|Warning)(?::|$)
    | [\w./\\-]+\.\w{{1,4}}:\d+(?::\d+)?:\s                        # a compiler's
    | npm\ (?:ERR!|WARN) | (?:panic|fatal|error(?:\[\w+\])?):\ [a-z]""",
    re.VERBOSE,
)
_STATEMENT = re.compile(
    r"""(?:\$|>>>|[\w.-]+@[\w.-]+:\S*[$\#])\ [a-z./] | \#!/        # prompts
    | \#\ ?(?:include\ ?[<"]|define\ [A-Z_]|ifn?def\ )
    | (?:async\ )?(?:def|fn|func|function)\ [\w.]+\( | class\ \w+(?:\(.*\))?:$ | @[\w.]+\(
    | import\ [\w.]+(?:\ as\ \w+|(?:,\ [\w.]+)*);?$ | from\ [\w.]+\ import\ [\w*(] | import\ .*\ from\ ['"]
    | (?:(?:const|let|var|export|local)\ )?                        # assignments
        [A-Za-z_$][\w.$\[\]'"]*(?:,\ \w+)*\ ?[-+*/|:]?=\ ?[^\s=](?:.*[^.?!])?$
    | (?:try|else|finally|except(?:\ [\w.]+|\ \(.*\))?(?:\ as\ \w+)?):$ | for\ \w+(?:,\ \w+)*\ in\ \S+:$
    | (?:if|elif|while|for|with)\ (?:not\ )?(?:\S+|.*(?:[=<>_\[]|\w[(.]\w|\ is\ (?:not\ )?None).*):$
    | (?:return|raise|yield|assert|del|await)
        \ (?:\S*[^\s.,?!]$|[\w.]+[(\[_]|.*\w[_.]\w+$|[(\['"].*[)\]'"]$)
    | [\w$][\w.$:>-]*\((?!\w+\)\ \w).*\);?$ | [\w.]+\($ | .*\w\(.*\);$  # calls, but not "file(s) are" ...
    | [\]})]+[;,]?$ | .*\{$
    | "[\w-]+"\ ?:\ ?(?:["\[{\d-]|true|false|null) | [\[{]+\ ?["'][\w-]+["']:  # JSON
    | <(?:[?!]\w|[\w:-]+\ [\w:-]+=).*>$ | (?:<[\w:-]+>.*)?</[\w:-]+>$
    | SELECT\ (?:.*[*_,(]|.*\ FROM\ \S*[a-z]).*(?<![.?!])$ | UPDATE\ \S+\ SET\s
    | (?:INSERT\ INTO|DELETE\ FROM|CREATE\ (?:TABLE|INDEX|VIEW))\ \S*[a-z_]
    | (?:select\ .*\ from|insert\ into|delete\ from|create\ table)\ .*[*_=].*;$
    | (?:sudo|apt|apt-get|pip3?|npm|npx|conda|git|docker|kubectl|curl|wget|ssh|python3?
        |cd|ls|rm|mv|cp|mkdir|chmod|grep|tar)
        \ (?:-|\S*[/.]\w|(?:apt|apt-get|install|run|clone|commit|push|pull|get|apply|build)\ )
        (?:.*[^.?!]|.*\ \.)?$""",
    re.VERBOSE,
)
_LONGEST_STATEMENT = 300
# A chunk that prose seldom has: an operator, a brace, a call, snake_case or an option.
_SYNTAX = re.compile(
    r"(?<!\S)(?:--?[a-zA-Z]|\S*?(?:[={}]|[a-z]_[a-z]|\w\w[(\[][^\s)]{2}|\(\)|->|::|&&|\|\||</))\S*"
)
_HINT = re.compile(r"[={}_]|\w[(\[]|->|::|&&|</| --?[a-zA-Z]")
_SYNTAX_SHARE = 0.4
_SETTING = re.compile(r"(?:- )?[a-z_][\w.-]*:(?: +\S+)?$")
_BOXED = re.compile(r"[|+│┌├└].*[|+│┐┤┘]$")
_DELIMITERS = (re.compile(r"\t+"), re.compile(r"[,;](?! |\d{3}\b|$)"))  # not a pause, nor that of 1,000
_COMMENT = re.compile(r"#|//|/\*|\*/|--|;|\"\"\"|'''")
_FENCE = re.compile(r"(`{3,}|~{3,})[\w+#. -]*$")
_FINISHED = re.compile(r"""[.!?:…]["'”’)\]]*$""")
_PROSE = re.compile(r"""["'“‘(]?[^\W\d_]+(?:['’-]\w+)*[,;:]?(?: [^\W_][\w'’-]*[,;:]?){3}""")


@dataclass(slots=True)
class _Line:
    start: int
    end: int
    text: str  # stripped
    indent: int
    after_blank: bool


def find_listings(text: str) -> Iterator[Verbatim]:
    """Runs of lines that a program wrote or would read."""
    lines = list(_lines(text))
    at = done = 0
    unclosed: set[str] = set()
    while at < len(lines):
        reason: Reason | None = Reason.CODE
        if end := _fence_end(lines, at, unclosed):
            start = at
        elif end := _table_end(lines, at):
            start, reason = at, Reason.TABLE
        elif reason := classify_line(lines[at].text) or _settings(lines, at):
            start, end = _reach_back(lines, at, done), _reach_on(lines, at)
            if end - start == 1 and _is_in_sentence(lines, at):
                reason = None
        if reason:
            yield Verbatim(lines[start].start, lines[end - 1].end, reason)
            done = end
        at = max(at + 1, done)


def classify_line(line: str) -> Reason | None:
    """What a stripped line is, if it plainly isn't prose."""
    if _LOG.match(line[:_LONGEST_STATEMENT]):
        return Reason.LOG
    if len(line) <= _LONGEST_STATEMENT and _STATEMENT.match(line):
        return Reason.CODE
    opening = line[: 2 * _LONGEST_STATEMENT]
    if _HINT.search(opening):
        chunks = [chunk for chunk in opening.split() if "://" not in chunk]
        syntax = [chunk for chunk in chunks if _SYNTAX.match(chunk)]
        is_dense = len(syntax) >= max(_SYNTAX_SHARE * len(chunks), 2) or sum(map(len, syntax)) > 200
        if is_dense and syntax != ["="] * len(syntax) and not (line[0].isupper() and line[-1] in ".?!"):
            return Reason.CODE
    return None


def _lines(text: str) -> Iterator[_Line]:
    after_blank = True
    for block in split_lines(text):
        line = text[block.start : block.end]
        if stripped := line.strip():
            margin = line[: len(line) - len(line.lstrip())]
            start = block.start + len(margin)
            indent = len(margin.expandtabs(4))
            yield _Line(
                start, start + len(stripped), stripped.lstrip("\ufeff") or stripped, indent, after_blank
            )
        after_blank = not stripped


def _fence_end(lines: list[_Line], at: int, unclosed: set[str]) -> int:
    """The line after the fence that closes this one, or 0."""
    fence = _FENCE.match(lines[at].text)
    if not fence or fence[1] in unclosed or (fence[1][0] == "~" and len(fence[1]) > 4):  # that is a rule
        return 0
    for end in range(at + 1, len(lines)):
        if lines[end].text == fence[1]:
            return end + 1
    unclosed.add(fence[1])
    return 0


def _table_end(lines: list[_Line], at: int) -> int:
    """The line after a table that starts here, or 0. Its rows are boxed, or have as many cells each."""
    if not (shape := _row_shape(lines[at].text)):
        return 0
    end = at + 1
    while end < len(lines) and not lines[end].after_blank and _row_shape(lines[end].text) == shape:
        end += 1
    return end if end - at >= 3 else 0


def _row_shape(line: str) -> tuple[int, int] | None:
    if _BOXED.match(line):
        return 0, 0
    counts = enumerate(len(delimiter.findall(line)) for delimiter in _DELIMITERS)
    return next(((kind, count) for kind, count in counts if count >= 2), None)


def _settings(lines: list[_Line], at: int) -> Reason | None:
    """Three lines of `key: value`, as in YAML."""
    return Reason.CODE if sum(bool(_SETTING.match(line.text)) for line in lines[at : at + 3]) == 3 else None


def _is_sentence(line: str) -> bool:
    opening = line.lstrip("\"'“‘(-*• ")[:1]
    return bool(_PROSE.match(line) or (opening.isupper() and _FINISHED.search(line[-8:])))


def _reach_back(lines: list[_Line], at: int, done: int) -> int:
    while at > done and not lines[at].after_blank:
        above = lines[at - 1].text
        if not _COMMENT.match(above) and (_is_sentence(above) or above[-1] in ".?!"):
            break
        at -= 1
    return at


def _reach_on(lines: list[_Line], at: int) -> int:
    """A listing takes in its comments, and whatever is indented under it."""
    margin = lines[at].indent
    for end in range(at + 1, len(lines)):
        line = lines[end]
        if line.indent >= margin + 2:
            continue
        if _FENCE.match(line.text):
            return end
        if classify_line(line.text):
            margin = min(margin, line.indent)
            continue
        if line.after_blank or len(line.text) > _LONGEST_STATEMENT:
            return end
        if _is_sentence(line.text) and (line.text[0].isupper() or (end == at + 1 and line.text[0].islower())):
            return end
    return len(lines)


def _is_in_sentence(lines: list[_Line], at: int) -> bool:
    """A line of a wrapped paragraph may happen to hold little but a formula or a name."""
    follows = not lines[at].after_blank and not _FINISHED.search(lines[at - 1].text[-8:])
    below = lines[at + 1] if at + 1 < len(lines) else None
    return follows or bool(below and not below.after_blank and below.text[0].islower())
