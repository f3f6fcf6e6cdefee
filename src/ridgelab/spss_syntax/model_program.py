"""MODEL PROGRAM: the transformations that define a nonlinear model, folded into one expression."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import folded
from ridgelab.fitting.nonlinear.specification import MAX_NODES
from ridgelab.model.formula.evaluate import check, evaluate
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Sum, check_nesting, walk
from ridgelab.spss_syntax.dataset import Cases, Dataset, check_new_name
from ridgelab.spss_syntax.expressions import LOGICAL, check_logical, shared_function
from ridgelab.spss_syntax.grammar import unexpected
from ridgelab.spss_syntax.keywords import is_text, items_of, required, runs, spelled

_UNDEFINED = Call("/", (Number(0.0), Number(0.0)))


@dataclass
class ModelProgram:
    start: dict[str, float]
    defined: dict[str, Expression] = field(default_factory=dict)
    """What each of the program's own names stands for, by folded name."""
    in_derivatives: bool = False

    @staticmethod
    def of(text: str) -> "ModelProgram":
        start = {}
        for words, value in runs(items_of(text)):
            if len(words) != 1 or not isinstance(words[0], Name) or not isinstance(value, Number):
                raise unexpected(spelled(*words, *([value] if value else [])))
            check_new_name(words[0].name)
            start[words[0].name] = value.value
        if not start:
            raise required("a=1 b=0.5 …")
        return ModelProgram(start, {folded(name): Name(name) for name in start})

    def define(self, dataset: Dataset, target: str, value: Expression, test: Expression | None) -> None:
        """COMPUTE, or IF with its `test`. Derivatives are passed over, since the fit finds them exactly."""
        if self.in_derivatives:
            return
        value = self._resolved(value, dataset)
        if test is not None:
            column = dataset.lookup(target)
            otherwise = self.defined.get(folded(target), Name(column) if column else _UNDEFINED)
            value = Call("ifelse", (self._resolved(test, dataset), value, otherwise))
        if next(islice(walk(value), MAX_NODES, None), None):
            template = N_(
                "The model has more than {limit} names, numbers and operations. Write it more simply."
            )
            raise LimitError("model_too_large", template, limit=MAX_NODES)
        check_nesting(value)
        self.defined[folded(target)] = value

    def check_conditions(self, model: Expression, cases: Cases) -> None:
        """The test of each IF, and the operands of AND, OR and NOT, are logical at the starting values."""
        check(model, [name for name, values in cases.values.items() if is_text(values)])
        for node in walk(model):
            if isinstance(node, Call) and node.function in ("ifelse", *LOGICAL):
                for operand in node.arguments[: 1 if node.function == "ifelse" else None]:
                    check_logical(np.atleast_1d(evaluate(operand, {**cases.values, **self.start})))

    def _resolved(self, node: Expression, dataset: Dataset) -> Expression:
        if isinstance(node, Name):
            return self.defined.get(folded(node.name)) or Name(dataset.find(node.name))
        if not isinstance(node, Sum | Call):
            return node
        if isinstance(node, Call):
            extreme = node.function in ("MIN", "MAX")
            node = replace(node, function=node.function.lower() if extreme else shared_function(node))
        return replace(node, arguments=tuple(self._resolved(each, dataset) for each in node.arguments))
