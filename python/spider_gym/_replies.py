"""What a language model's reply chooses. Nothing is guessed: a reply is plain, or it is refused."""

import re

#: Of a long reply, only the end is read.
MAX_REPLY = 20_000
MAX_ANSWER = 400
MOST_MARKS = 10

_NOT_ONE = "the answer must name just one choice"
_MARK = r"\banswer\"?[ \t]*:|<answer>|\\boxed\s*\{"
_MARKED = re.compile(
    r"\banswer\"?[ \t]*:\s*(?=(.*))"
    r"|<answer>(?=((?s:.*?))(?:</answer>|\Z))"
    r"|\\boxed\s*\{(?=((?:[^{}]|\{[^{}]*\})*)\})"
)
_COLUMN = r"(?:col(?:umn)?\.? ?)?#?([0-9]{1,3})"
_ARROW = r"(?:[-=]*>|\u2192|(?:on|in)?to)"
_SHIFT = (
    rf"(?:move )?(?:([0-9]{{1,2}}) cards? )?(?:from )?{_COLUMN} ?{_ARROW} ?{_COLUMN}"
    r"(?: ?: ?([0-9]{1,2})| \(([0-9]{1,2}) cards?\))?"
)
_PLAN = r"(?:(?:plan|option)(?: number)? ?:? ?)?#?([0-9]{1,4})"
_DEAL = r"deal(?: (?:a new row|the stock|from the stock|cards))?"
_LEAD = r"(?:(?:move|action) ?: ?|i(?: will|['\u2019]ll)? )?(?:(?:choose|pick|play) )?"
_CHOICE = re.compile(
    rf"{_LEAD}(?:(?P<shift>{_SHIFT})|(?P<plan>{_PLAN})|(?P<deal>{_DEAL})|resign|give up)"
    r"[.!]?(?P<remark>(?:,? (?:because|since) | \(| [-\u2013\u2014]+>? |(?<=[.!]) ).*)?"
)
#: A remark with one of these may name another choice, or take the first one back.
_DOUBT = re.compile(
    r"\b(?:plans?|options?|deal|resign|give up|or|no|not|never|but|instead|unless|actually|wait)\b"
    r"|n['\u2019]t\b|\?|(?<!column )\b[0-9]+\b(?! (?:cards?|runs?)\b)"
)


def without_thinking(reply: str) -> str:
    """A reply less what is in `<think>`. Some servers leave the opening tag out."""
    return re.split("<think>", re.split("</think>", reply, flags=re.I)[-1], flags=re.I)[0].strip()


def choice_in(reply: str) -> int | str:
    """A plan's number, a move, "deal" or "resign". A `ValueError` says why there is none."""
    text = without_thinking(reply)[-MAX_REPLY:].lower().replace("&gt;", ">")
    text = re.sub(r"```\w*|[*`_]", "", text).strip()
    if not (marks := [mark.start() for mark in re.finditer(_MARK, text)]):
        return _choice(text.rpartition("\n")[2], is_marked=False)
    # The last line with a mark counts. A mark that holds another is only its wrapping.
    line = text.rfind("\n", 0, marks[-1])
    marked = [_MARKED.match(text, at) for at in marks[-MOST_MARKS:] if at > line]
    answers = ["".join(mark.groups("")) if mark else "" for mark in marked]
    choices = {_choice(own, is_marked=True) for own in answers if not re.search(_MARK, own)}
    if len(choices) != 1:
        raise ValueError(_NOT_ONE)
    return choices.pop()


def _choice(answer: str, *, is_marked: bool) -> int | str:
    choice = _CHOICE.fullmatch(_bare(answer)) if len(answer) <= MAX_ANSWER else None
    if not choice or (choice["remark"] and (not is_marked or _DOUBT.search(choice["remark"]))):
        raise ValueError(_NOT_ONE if is_marked else 'it must end in a line such as "Answer: ..."')
    if choice["shift"]:
        count, source, target, *counts = choice.groups()[1:6]
        if len(given := {int(own) for own in [count, *counts] if own}) > 1:
            raise ValueError("the answer gives two numbers of cards")
        return f"{source}>{target}" + "".join(f":{own}" for own in given)
    if choice["plan"]:
        return int(choice.groups()[7])
    return "deal" if choice["deal"] else "resign"


def _bare(answer: str) -> str:
    """Without the signs of LaTeX and JSON, and with single spaces."""
    answer = re.sub(r"\\(?:to|rightarrow)\b", ">", answer)
    return " ".join(re.sub(r"\\(?:text\w*|mathrm|[ ()\[\]])|[{}\"$]", " ", answer).split())
