from ridgelab.report.trace import fit_figures as fit_figures
