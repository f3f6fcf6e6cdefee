"""Plain text as LaTeX source, and which engine and fonts its characters need."""

import re
import unicodedata

from ridgelab.report import citations, inline
from ridgelab.report.render.text import is_wide, printable

_ASCII = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # After the \\ that ends a row, or after \item, these would be read as an option.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_SIGNS = (
    "Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ≤ leq ≥ geq ≠ neq "
    "≈ approx ∞ infty √ surd ∑ Sigma → rightarrow ← leftarrow ∈ in ‖ Vert ∗ ast ⋅ cdot ∂ partial"
)
_MATHS = {
    **{chr(ord("α") + index): "\\" + name for index, name in enumerate(_GREEK.split())},
    **{sign: "\\" + name for sign, name in zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True)},
    "ο": "o",
    "−": "-",
    "′": "'",
}
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}
_TOKEN = re.compile(r"(?s:.)[\u0302-\u0304]?")
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)")
_QUOTE = re.compile(r"(?<![A-Za-z])'|'(?![a-z])")  # TeX would curl an opening quote the wrong way.

# What both pdflatex's T1 encoding and Latin Modern can set, besides ASCII.
_LATIN = re.compile("(?![ĦħĸĿŀŉŦŧſ])[\xa0-\u017f–—‘’“”„†‡•…‰€™]")


def escape(text: str) -> str:
    """Source that sets `text` as typed."""
    if isinstance(text, inline.Typeset):
        return "".join(map(_stretch, inline.stretches(text.math)))
    composed = unicodedata.normalize("NFC", printable(text))
    source = _LIGATURE.sub("{}", _TOKEN.sub(lambda found: _token(found[0]), composed))
    return (
        _QUOTE.sub(r"\\textquotesingle{}", source)
        .replace(" = ", "~=~")
        .replace(" \\textless{} ", "~\\textless{}~")
    )


def prose(text: str) -> str:
    """As `escape`, with citations as cross-references."""
    return "".join(
        escape(piece) if isinstance(piece, str) else _reference(piece) for piece in citations.pieces(text)
    )


def anchor(target: citations.Citation) -> str:
    return f"{target.kind[:3]}:{target.report}:{target.number}"


def _reference(citation: citations.Citation) -> str:
    label = escape(citation.label).replace(" ", "~")
    return label.replace(str(citation.number), rf"\ref{{{anchor(citation)}}}")


def _stretch(stretch: inline.Stretch) -> str:
    command = "textit" if stretch.italic else stretch.script and f"text{stretch.script}script"
    return rf"\{command}{{{escape(stretch.text)}}}" if command else escape(stretch.text)


def _token(token: str) -> str:
    if len(token) == 2:
        return rf"\ensuremath{{\{_ACCENTS[token[1]]}{{\text{{{_token(token[0])}}}}}}}"
    if token.isascii():
        return _ASCII.get(token, token)
    if token in _MATHS:
        return rf"\ensuremath{{{_MATHS[token]}}}"
    if script := _SCRIPTS.get(unicodedata.decomposition(token).partition(" ")[0]):
        return rf"\{script}{{{escape(unicodedata.normalize('NFKC', token))}}}"
    if _LATIN.match(token) or is_east_asian(token):
        return token
    return rf"\otherscript{{{token}}}"


def is_east_asian(character: str) -> bool:
    """Whether `character` is set in the East Asian font. The preamble names the same ranges of symbols."""
    symbol = "\u2100" <= character <= "\u218f" or "\u2460" <= character <= "\u26ff"
    return symbol or is_wide(character) or unicodedata.east_asian_width(character) == "H"


def needs_xelatex(source: str) -> bool:
    """Whether escaped `source` has a character that pdflatex cannot set."""
    return any(not character.isascii() and not _LATIN.match(character) for character in set(source))
