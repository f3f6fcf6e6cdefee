"""The commands that a script may use. To add one, add a row to `COMMANDS`. Any other stops the run,
since a misspelt SELECT IF cannot be told from a command that changes nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ridgelab.spss_syntax import dictionary, opening, procedures, transformations
from ridgelab.spss_syntax.data_list import data_list
from ridgelab.spss_syntax.keywords import abbreviates, unsupported
from ridgelab.spss_syntax.logistic import logistic_regression
from ridgelab.spss_syntax.regression import regression
from ridgelab.spss_syntax.results import Analysis
from ridgelab.spss_syntax.script import QUOTED
from ridgelab.spss_syntax.session import Session
from ridgelab.spss_syntax.splitting import split_file


def _names(text: str) -> list[str]:
    return [" ".join(name.split()) for name in text.split(",")]


# The commands of SPSS that change no data, which a script may hold though they are not run.
_SETTINGS = _names(
    """FORMATS, PRINT FORMATS, WRITE FORMATS, VARIABLE LEVEL, VARIABLE WIDTH, VARIABLE ALIGNMENT,
    VARIABLE ROLE, VARIABLE ATTRIBUTE, DATAFILE ATTRIBUTE, MRSETS, FILE LABEL, FILE HANDLE, DOCUMENT,
    ADD DOCUMENT, DROP DOCUMENTS, TITLE, SUBTITLE, ECHO, PRINT, SHOW, TSHOW, DISPLAY, TDISPLAY, SYSFILE INFO,
    OUTPUT, OMS, OMSEND, OMSINFO, OMSLOG, PRESERVE, RESTORE, CACHE, DATASET CLOSE, DATASET DISPLAY,
    MODEL NAME, MODEL LIST, MODEL CLOSE, ERASE, PERMISSIONS"""
)
"""Labels, display and housekeeping."""

_WRITERS = _names("XSAVE, XEXPORT, WRITE, CSPLAN")
"""Unlike SAVE and EXPORT, these do not read the data themselves."""

_PROCEDURES = _names(
    """FREQUENCIES, LIST, EXAMINE, CROSSTABS, MEANS, SUMMARIZE, CODEBOOK, CTABLES, TABLES, REPORT, OLAP CUBES,
    MULT RESPONSE, RATIO STATISTICS, PROPORTIONS, COMPARE DATASETS, VALIDATEDATA, DETECTANOMALY, MVA, VERIFY,
    GRAPH, GGRAPH, IGRAPH, XGRAPH, PLOT, PPLOT, TSPLOT, CASEPLOT, SPCHART, ROC, ACF, PACF, CCF, SPECTRA, FIT,
    TSMODEL, TSAPPLY, TCM, T-TEST, ONEWAY, ANOVA, UNIANOVA, GLM, MANOVA, VARCOMP, MIXED, NPAR TESTS, NPTESTS,
    NONPAR CORR, PARTIAL CORR, WEIGHTED KAPPA, BAYES, META, POWER, LINEAR, LINEAR_RIDGE, LINEAR_LASSO,
    LINEAR_ELASTIC_NET, QUANTILE REGRESSION, NOMREG, PLUM, PROBIT, GENLIN, GENLINMIXED,
    GENLOG, LOGLINEAR, HILOGLINEAR, WLS, 2SLS, PLS, CATREG, KM, COXREG, SURVIVAL, SURVREG, RELIABILITY,
    FACTOR, CATPCA, PRINCALS, HOMALS, OVERALS, ANACOR, CORRESPONDENCE, MULTIPLE CORRESPONDENCE, ALSCAL,
    PROXSCAL, PREFSCAL, PROXIMITIES, CLUSTER, QUICK CLUSTER, TWOSTEP CLUSTER, DISCRIMINANT, TREE, KNN,
    MLP, RBF, NAIVEBAYES, OPTIMAL BINNING, CONJOINT, PLANCARDS, CSDESCRIPTIVES, CSTABULATE, CSGLM,
    CSLOGISTIC, CSORDINAL, CSCOXREG"""
)
"""They print tables and charts, and change data only where `_CHANGES_DATA` matches."""

_CHANGES_DATA = re.compile(r"/\s*SAVE?\b|\bOUT\w*[\s=(]*\*|/\s*OUTFILE\b[^/]*\(\s*\*", re.IGNORECASE)
"""New variables, or output that takes the place of the data."""

_OUTPUT = re.compile(r"\bOUT(F\w*)?\b", re.IGNORECASE)
_JOINT = re.compile(r"""['"]\s*\+\s*['"]""")


def files_written(text: str) -> list[str]:
    """The files that a skipped command may name for its output: the quoted texts after OUTFILE or OUT."""
    output = _OUTPUT.search(text)
    return [name[1:-1] for name in QUOTED.findall(_JOINT.sub("", text[output.end() :]))] if output else []


@dataclass(frozen=True)
class Meaning:
    run: Callable[[Session, str], list[Analysis] | None] | None = None
    """Is given the text after the name. None for a command that is skipped and listed."""
    passes: bool = False
    """Whether SPSS reads the data for it, which ends TEMPORARY."""
    by_group: bool = False
    """Whether it is an analysis, which reads the data once for each group of SPLIT FILE."""
    bare: bool = False
    """Whether it is its name alone."""
    within: tuple[str, ...] = ()
    """The structures that it may stand in: "DO IF", "MODEL PROGRAM"."""
    forbids: re.Pattern[str] | None = None
    """What would make a skipped command matter."""
    matches_text: bool = False
    """Whether its quoted texts are compared with the data."""


_ANYWHERE = ("DO IF", "MODEL PROGRAM")

COMMANDS: dict[str, Meaning] = {
    "CORRELATIONS": Meaning(procedures.correlations, by_group=True),
    "PEARSON CORR": Meaning(procedures.correlations, by_group=True),
    "REGRESSION": Meaning(regression, by_group=True),
    "LOGISTIC REGRESSION": Meaning(logistic_regression, by_group=True),
    "RIDGEREG": Meaning(procedures.ridgereg, by_group=True),
    "CURVEFIT": Meaning(procedures.curvefit, by_group=True),
    "MODEL PROGRAM": Meaning(procedures.model_program),
    "DERIVATIVES": Meaning(procedures.derivatives, bare=True, within=("MODEL PROGRAM",)),
    "NLR": Meaning(procedures.nlr, by_group=True, within=("MODEL PROGRAM",)),
    "CNLR": Meaning(procedures.nlr, by_group=True, within=("MODEL PROGRAM",)),
    "DESCRIPTIVES": Meaning(transformations.descriptives, by_group=True),
    "GET DATA": Meaning(opening.get_data),
    "GET SAS DATA": Meaning(opening.get_file),
    "CD": Meaning(opening.change_folder),
    "GET STATA": Meaning(opening.get_file),
    "GET": Meaning(opening.get_file),
    "DATA LIST": Meaning(data_list),
    "NEW FILE": Meaning(opening.new_file, bare=True),
    "DATASET NAME": Meaning(opening.dataset_name),
    "DATASET COPY": Meaning(opening.dataset_copy, passes=True),
    "DATASET DECLARE": Meaning(opening.dataset_declare),
    "DATASET ACTIVATE": Meaning(opening.dataset_activate),
    "INCLUDE": Meaning(opening.include),
    "INSERT": Meaning(opening.include),
    "COMPUTE": Meaning(transformations.compute, within=_ANYWHERE, matches_text=True),
    "IF": Meaning(partial(transformations.compute, conditional=True), within=_ANYWHERE, matches_text=True),
    "RECODE": Meaning(transformations.recode, within=("DO IF",), matches_text=True),
    "DO IF": Meaning(transformations.do_if, within=("DO IF",), matches_text=True),
    "ELSE IF": Meaning(transformations.else_if, within=("DO IF",), matches_text=True),
    "ELSE": Meaning(transformations.else_, bare=True, within=("DO IF",)),
    "END IF": Meaning(transformations.end_if, bare=True, within=("DO IF",)),
    "EXECUTE": Meaning(transformations.execute, bare=True),
    "TEMPORARY": Meaning(transformations.temporary, bare=True),
    "SELECT IF": Meaning(transformations.select_if, matches_text=True),
    "SORT CASES": Meaning(transformations.sort_cases),
    "FILTER": Meaning(transformations.filter_),
    "USE ALL": Meaning(transformations.use_all, bare=True),
    "WEIGHT": Meaning(transformations.weight),
    "SPLIT FILE": Meaning(split_file),
    "AUTORECODE": Meaning(transformations.autorecode, passes=True),
    "MISSING VALUES": Meaning(dictionary.missing_values, matches_text=True),
    "VARIABLE LABELS": Meaning(dictionary.variable_labels, within=("DO IF",)),
    "VALUE LABELS": Meaning(dictionary.value_labels, within=_ANYWHERE),
    "ADD VALUE LABELS": Meaning(dictionary.value_labels, within=_ANYWHERE),
    "NUMERIC": Meaning(dictionary.numeric, within=("DO IF",)),
    "RENAME VARIABLES": Meaning(dictionary.rename_variables),
    "DELETE VARIABLES": Meaning(dictionary.delete_variables),
    "SET": Meaning(
        within=_ANYWHERE,
        forbids=re.compile(r"\b(BLA\w*|EPO\w*(?!\W+AUT)|FUZ\w*|DEC\w*\W+COM\w*)\b", re.IGNORECASE),
    ),
    "TSET": Meaning(forbids=re.compile(r"\b(INC|NOC)\w*", re.IGNORECASE)),
    "PREDICT THRU END": Meaning(),
    **dict.fromkeys(_WRITERS, Meaning(within=("DO IF",))),
    **dict.fromkeys(("SAVE", "EXPORT"), Meaning(passes=True)),
    **dict.fromkeys(_SETTINGS, Meaning(within=_ANYWHERE)),
    **dict.fromkeys(_PROCEDURES, Meaning(passes=True, forbids=_CHANGES_DATA)),
}

_WORD = re.compile(r"\s*(2?[A-Za-z][A-Za-z_-]*)(?![\w@#$])")
_LONGEST_NAME = 3
"""In words."""


def identify(text: str) -> tuple[str, str]:
    """The command's full name and the rest of its text. It must be one that can be run or skipped."""
    words: list[str] = []
    ends = [0]
    while len(words) < _LONGEST_NAME and (match := _WORD.match(text, ends[-1])):
        words.append(match[1])
        ends.append(match.end())
    fitting = [
        name
        for name in COMMANDS
        if len(parts := name.split()) <= len(words) and all(map(abbreviates, words, parts))
    ]
    if not fitting:
        raise unsupported(" ".join(text.split()[:2])[:40])
    first = words[0].upper()
    # What can be run comes first: `COMP data = 1` is no COMPARE DATASETS.
    name = max(fitting, key=lambda each: (bool(COMMANDS[each].run), each.count(" "), each == first))
    rest = text[ends[name.count(" ") + 1] :]
    if (forbids := COMMANDS[name].forbids) and (match := forbids.search(QUOTED.sub("''", rest))):
        raise unsupported(f"{name} {match[0]}")
    return name, rest
