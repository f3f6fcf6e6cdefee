"""The claims of the simple regression, and of the summary's last block."""

import numpy as np
from claims.reading import claim, same
from claims.several import block, groups, table

import ridgelab as rl


def studies():
    x, z, noise = np.random.default_rng(2).normal(size=(3, 80))
    kind = np.resize(list("ab"), 80)
    model = rl.Model({"x": x, "z": z, "kind": kind, "y": x + z + noise}, "y ~ kind + x + z", time="none")
    return [rl.analyze(model), rl.analyze(model, blocks=["kind"]), rl.analyze(model, focus="x")]


@claim("The last block, {terms}, raises R² by {#gain}.")
def last_block(study, terms, gain):
    study.about["table"] = "steps"
    block(study, len(table(study)["models"]), terms, gain)


@claim("By itself, {term} accounts for {#share}% of the variance of y.")
def simple_regression(study, term, share):
    fit = study.json["steps"]["models"][0]
    assert groups(fit) == {term}
    assert same(share, 100 * fit["summary"]["r_squared"])
