"""A document as a LaTeX article that needs only packages and fonts of TeX Live."""

import re

from ridgelab.common.i18n import current_language, language
from ridgelab.report import citations
from ridgelab.report import document as doc
from ridgelab.report.document import Block, Document
from ridgelab.report.render import pages
from ridgelab.report.render.latex import formulas, tabular
from ridgelab.report.render.latex.characters import anchor, escape, is_east_asian, needs_xelatex, prose
from ridgelab.report.render.linked import FigureFiles
from ridgelab.report.render.text import leads_in

_PACKAGES = r"""\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,array,booktabs,dcolumn,float,graphicx,longtable}
\usepackage[font=small,labelfont=bf,labelsep=quad,justification=centering,skip=5pt]{caption}
\captionsetup[table]{position=top}
\makeatletter
\renewcommand{\section}{\@startsection{section}{1}{0pt}{-2ex plus -.5ex}{.3ex}{\normalfont\large\bfseries}}
\renewcommand{\subsection}{\@startsection{subsection}{2}{0pt}{-1.2ex plus -.5ex}{.1ex}{\normalfont\bfseries}}
\makeatother
\setlength{\intextsep}{6pt plus 2pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.4\baselineskip}
\setlength{\emergencystretch}{3em}
\renewcommand{\arraystretch}{1.05}
\allowdisplaybreaks[1]
\raggedbottom"""

_LATIN_FONTS = r"""\usepackage[T1]{fontenc}
\usepackage{lmodern}"""

_UNICODE_FONTS = r"""\usepackage{fontspec}
\IfFontExistsTF{DejaVuSans.ttf}{\newfontfamily\otherfont{DejaVuSans.ttf}[Scale=MatchLowercase]}{\let\otherfont\relax}
\DeclareRobustCommand{\otherscript}[1]{{\otherfont #1}}"""

# The regular and the bold font of each language. Each stands in for characters that the other lacks.
_CHINESE = ("FandolSong-Regular.otf", "FandolHei-Regular.otf")
_JAPANESE = ("HaranoAjiMincho-Regular.otf", "HaranoAjiGothic-Medium.otf")

# For prose alone: a \parindent would also shift the tables and their notes.
_INDENTS = {"zh": r"\hspace*{2em}", "ja": r"\hspace*{1em}"}


def render(document: Document) -> tuple[str, dict[str, bytes]]:
    """The source, and the figures that it includes."""
    files = FigureFiles(document.lang, ".pdf")
    with language(document.lang):
        report, numbered = pages.to_paste(document, counters=True)
        blocks = [_block(block, number, report, files) for number, block in numbered]
        names = [
            rf"\renewcommand{{\tablename}}{{{escape(citations.label('table', '').strip())}}}",
            rf"\renewcommand{{\figurename}}{{{escape(citations.label('figure', '').strip())}}}",
        ]
    title = rf"\begin{{center}}\Large\bfseries {escape(document.title)}\end{{center}}"
    body = "\n\n".join(["\n".join(names), r"\begin{document}", title, *blocks, r"\end{document}"])
    body = re.sub(r"\n(?=\n\\begin\{(align|equation)\})", "", body)  # A blank line would add an empty one.
    return f"{_preamble(body, document.lang)}\n{body}\n", files.contents


def _preamble(body: str, lang: str) -> str:
    unicode = lang != "en" or needs_xelatex(body)
    lines = [
        f"% !TEX program = {'xelatex' if unicode else 'pdflatex'}",
        r"\documentclass[10pt,a4paper]{article}",
        _UNICODE_FONTS if unicode else _LATIN_FONTS,
    ]
    if any(map(is_east_asian, set(body))):
        lines.append(_east_asian_fonts(lang))
    return "\n".join([*lines, _PACKAGES, *[r"\linespread{1.15}"] * (lang != "en")])


def _east_asian_fonts(lang: str) -> str:
    (regular, bold), (other, _) = (_JAPANESE, _CHINESE) if lang == "ja" else (_CHINESE, _JAPANESE)
    fallback = r"\setCJKfallbackfamilyfont{\CJKrmdefault}"
    return "\n".join(
        [
            r"\usepackage[AutoFallBack=true]{xeCJK}",
            r'\xeCJKDeclareCharClass{CJK}{"2100 -> "218F, "2460 -> "26FF}',
            *[r'\xeCJKDeclareCharClass{Default}{"B7, "2013, "2018, "2019, "201C, "201D, "2026}']
            * (lang == "en"),
            rf"\setCJKmainfont{{{regular}}}[BoldFont={bold}]",
            rf"\setCJKmonofont{{{regular}}}",
            rf"\IfFontExistsTF{{Noto Serif CJK SC}}{{{fallback}{{Noto Serif CJK SC}}}}",
            rf"  {{\IfFontExistsTF{{{other}}}{{{fallback}{{{other}}}}}{{}}}}",
            r"\renewcommand{\CJKttdefault}{\CJKrmdefault}",
        ]
    )


def _block(block: Block, number: int, report: str, files: FigureFiles) -> str:
    match block:
        case doc.Heading(text, level, role):
            command = rf"\{'sub' * (level - 1)}section{'*' * (role != 'section')}"
            title = escape(text).replace("  ", r"\quad ", 1)
            return r"\clearpage" * (role == "appendix") + f"{command}{{{title}}}"
        case doc.Paragraph(text):
            return _INDENTS.get(current_language(), "") + prose(text) + r"\nopagebreak" * leads_in(text)
        case doc.Bullets(items):
            lines = [rf"\item {prose(item)}" for item in items]
            return _environment("itemize", r"\setlength{\itemsep}{0pt}", *lines) if items else ""
        case doc.References(items):
            lines = [rf"\hangindent=2em {escape(item)}\par" for item in items]
            return "\n".join([r"{\small\setlength{\parskip}{2pt}", *lines, "}"])
        case doc.AuthorNotes(items):
            title, lead = map(escape, pages.notes_heading())
            heading = rf"\centering\textbf{{\large {title}}}\par {lead}"
            frame = rf"\fbox{{\parbox{{\dimexpr\linewidth-7pt}}{{{heading}}}}}"
            notes = _block(doc.Bullets(items), number, report, files)
            return "\n".join([r"\clearpage\thispagestyle{empty}", frame, notes]) if items else ""
        case doc.Code(text):
            return _environment(
                "flushleft", r"\small\ttfamily\frenchspacing", *map(_code_line, text.splitlines())
            )
        case doc.Table():
            return tabular.table(block, citations.Citation("table", number, report))
        case doc.Equation():
            lines = formulas.lines(block, escape)
            return _environment("align" if len(lines) > 1 else "equation", " \\notag\\\\\n".join(lines))
        case doc.Figure(caption=caption):
            picture = rf"\centering\includegraphics{{{files.add(block)}}}"
            target = citations.Citation("figure", number, report)
            label = rf"\caption{{{escape(caption)}}}\label{{{anchor(target)}}}"
            return "\n".join([r"\begin{figure}[H]", picture, label, r"\end{figure}"])


def _environment(name: str, *lines: str) -> str:
    return "\n".join([rf"\begin{{{name}}}", *lines, rf"\end{{{name}}}"])


def _code_line(line: str) -> str:
    """A long path may break after a slash."""
    source = escape(line).replace("/", r"/\allowbreak{}")
    return rf"\mbox{{}}{source}\par"
