"""Full-width signs in names, and the places where a wrong guess of the encoding could change a number."""

import re

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.model.formula.spelling import NAME, as_ascii, is_plain
from ridgelab.spss_syntax.script import Command
from ridgelab.spss_syntax.session import Session


def with_wide_names(session: Session, text: str) -> str:
    """Put back the full-width signs of names such as 收入（万元）, which were read as ASCII."""
    words = {word.rstrip(".。") for word in re.findall(NAME, session.command.typed)}
    wide = {as_ascii(word): word for word in words if word and not is_plain(word) and as_ascii(word) in text}
    if not wide or (session.active is None and session.data is None):
        return text
    for narrow in sorted(wide, key=len, reverse=True):
        if session.dataset.lookup(wide[narrow]):
            text = re.sub(rf"(?<!\w){re.escape(narrow)}(?!\w)", wide[narrow], text)
    return text


def check_comment(session: Session, comment: Command) -> None:
    """For a comment that has swallowed a command. Its full-width period may have been misread."""
    if session.guessed and not comment.typed.isascii():
        template = N_(
            "Read as {encoding}, this comment has no period at its end, so it hides the next command. "
            "Add the period, or name the encoding with {option}."
        )
        raise OptionError(
            "encoding_in_doubt", template, encoding=session.guessed, option=Option("script_encoding")
        )


def check_texts(session: Session, text: str) -> None:
    """Some quoted text must be among the values of the command's variables, or it may have been misread."""
    quoted = [each[1:-1].rstrip() for each in re.findall("'[^']*'|\"[^\"]*\"", text) if not each.isascii()]
    if not session.guessed or not quoted:
        return
    dataset = session.dataset
    names = {name for word in re.findall(NAME, text) if (name := dataset.lookup(word))}
    texts = (dataset.stored(name) for name in names if dataset.variables[name].column.kind == "text")
    if all(set(quoted).isdisjoint(values) for values in texts):
        template = N_(
            "No case has the value '{text}', so the script may have been misread as {encoding}. "
            "Check the value, or name the encoding with {option}."
        )
        raise OptionError(
            "encoding_in_doubt",
            template,
            text=quoted[0],
            encoding=session.guessed,
            option=Option("script_encoding"),
        )
