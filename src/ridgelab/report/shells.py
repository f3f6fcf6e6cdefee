"""One word of a command, quoted for a shell."""

import re
import shlex

_BARE = re.compile(r"[\w.+=:/-]+")
_UNSAFE = re.compile(r'["`“”„\n]|\$(?![\s)/]|\Z)|![^\s=]|!\Z|\\[\\$]|\\\Z|%\w+%')
"""What a POSIX shell, PowerShell or the Windows command prompt acts on between double quotes."""


def for_any(text: str) -> str | None:
    """As all three shells read it, if they agree."""
    if _BARE.fullmatch(text):
        return text
    return None if _UNSAFE.search(text) else f'"{text}"'


def for_posix(text: str) -> str:
    return for_any(text) or shlex.quote(text)


def for_command_prompt(text: str) -> str:
    """It expands %name% even between quotes, but not %"n"ame%. A line break would end the command."""
    return for_any(text) or re.sub(r"%(\w)(?=\w*%)", r'%"\1"', _for_a_program(text.replace("\n", " ")))


def for_powershell(text: str) -> str:
    """It takes curly quotes for straight ones. See `needs_legacy` for the inner quotes."""
    passed = _for_a_program(text) if needs_legacy(text) else text
    return for_any(text) or "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", passed) + "'"


def needs_legacy(text: str) -> bool:
    """Whether PowerShell before 7.3 would garble `text` as it passes it on, unless it is quoted again.

    The later versions must then be told to pass it on in the old way, as `in_legacy_mode` does.
    """
    return '"' in text or (" " in text and text.endswith("\\"))


def in_legacy_mode(command: str) -> str:
    return f"& {{ $PSNativeCommandArgumentPassing = 'Legacy'; {command} }}"


def _for_a_program(text: str) -> str:
    """As a Windows program splits its line. Unlike \\", a doubled quote exposes nothing to a shell."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'
