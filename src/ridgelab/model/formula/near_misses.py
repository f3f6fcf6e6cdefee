from ridgelab.model.formula.comparisons import SoughtTexts as SoughtTexts
