"""Finding a command inside another, or inside a comment, where a period has been left out."""

import re

from ridgelab.spss_syntax.script import Command

# A first word alone is not enough, since lists hold variables named weight, sample or aggregate.
# A word in angle brackets may be cut short.
_SHAPES = (
    r"(<COMPUTE>|COUNT|CREATE|RMV)\s+[^\s=]+\s*=",
    r"(<SELECT>|DO|ELSE|END)\s+IF\b|IF\b.*=|<RECODE>.*\(.*=",
    r"(<WEIGHT>|<FILTER>)\s+(BY|OFF)\b|<TEMPORARY>\s*$",
    r"(<SPLIT>|MATCH|ADD|NEW)\s+<FILES>|(<SORT>|N\s+OF)\s+<CASES>",
    r"SAMPLE\s+[0-9.]+\s*(FROM\b|$)|USE\s+(ALL\s*$|[0-9]+\s+THRU\b)",
    r"<MISSING>\s+<VALUES>|(<RENAME>|<DELETE>|<DESCRIPTIVES>|<CORRELATIONS>|RANK|FLIP)[\s/]+<VARIABLES>",
    r"(GET|INCLUDE|INSERT)\s*(FILE\b|DATA\b|'')|AGGREGATE[\s/]+<OUTFILE>",
    r"DATA\s+LIST\b|DATASET\s+(<ACTIVATE>|NAME\b|COPY\b)|DO\s+<REPEAT>|MODEL\s+<PROGRAM>",
    r"(VARSTOCASES|CASESTOVARS|AUTORECODE|CURVEFIT|RIDGEREG|(?-i:CORRELATIONS|REGRESSION))\b",
    r"<REGRESSION>[\s/]+(<DEPENDENT>|<MISSING>|<VARIABLES>)|REGRESSION\s*$",
)


def _any_length(word: re.Match[str]) -> str:
    return rf"({'|'.join(word[1][:end] for end in range(3, len(word[1]) + 1))})\b"


_START = re.compile(re.sub(r"<(\w+)>", _any_length, "|".join(_SHAPES)), re.IGNORECASE)
QUOTED = re.compile("'[^']*'|\"[^\"]*\"")
_HEAD = 500


def swallowed(command: Command) -> int | None:
    """The first line of `command` on which another seems to start, at the line's head or after a period."""
    last = 1 if command.is_comment else None
    for number, text in command.lines:
        sentences = re.split(r"\.\s", QUOTED.sub("''", text))
        if any(_START.match(each.lstrip()[:_HEAD]) for each in sentences[number == command.line : last]):
            return number
    return None
