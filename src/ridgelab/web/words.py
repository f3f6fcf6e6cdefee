"""The page's own words. What is said about the data comes from `ridgelab.report`."""

from ridgelab.common.i18n import N_, _
from ridgelab.web.limits import upload_too_large

READING = {
    "sheet": N_("Sheet"),
    "encoding": N_("Encoding"),
    "transpose": N_("The variables are in rows: turn the table"),
    "separator": N_("Separator"),
    "decimal": N_("Decimal mark"),
    "header_row": N_("Line of the names"),
    "data_row": N_("First line of data"),
    "date_order": N_("Order of dates"),
    "totals": N_("Rows of totals"),
    "leave_out": N_("Lines to leave out"),
    "hidden": N_("Hidden rows"),
    "missing": N_("Codes for missing"),
    "names": N_("New column names"),
}
"""The reading options that have a field. `scheduler` has none: no request may make the server connect."""

ROWS = {
    "time": N_("Time"),
    "group": N_("Groups or panel units"),
    "weights": N_("Weights (inverse variances)"),
    "frequencies": N_("Frequencies (counts)"),
    "where": N_("Use only the rows where"),
}

OPTION_LABELS = {
    **READING,
    **ROWS,
    "log": N_("Log"),
    "category": N_("Category"),
    "signs": N_("Expected sign"),
    "keep": N_("Always keep"),
    "symbols": N_("Symbol"),
    "method": N_("Estimator"),
    "select": N_("Accept the suggested drops"),
    "penalty": N_("Penalty"),
    "components": N_("Number of components"),
    "bounds": N_("Bounds"),
    "criterion": N_("Criterion"),
    "p_enter": N_("p to enter"),
    "p_remove": N_("p to remove"),
    "f_enter": N_("F to enter"),
    "f_remove": N_("F to remove"),
    "max_vif": N_("Largest VIF"),
    "tolerance": N_("Tolerance"),
    "l1_ratio": N_("The lasso's share"),
    "rule": N_("Rule for the factor"),
    "root_cutoff": N_("Limit for the root"),
    "loading_cutoff": N_("Limit for the response's entry"),
    "seed": N_("Random seed"),
    "start": N_("Starting values"),
    "fixed": N_("Fixed parameters"),
    "refit": N_("Fit every family by least squares on the response itself"),
    "digits": N_("Significant digits"),
    "detail": N_("Length"),
    "scenarios": N_("Scenarios"),
    "holds": N_("Bare numbers are"),
    "anchor": N_("Paths start from"),
    "with_rows": N_("Saved fit with rows"),
}
"""What the control for each option is called. An estimator's option that is not here goes by its name."""

_KEEP_OR_DROP = {"keep": N_("Keep them"), "drop": N_("Leave them out")}

MENU_ENTRIES = {
    "decimal": {".": N_("Point"), ",": N_("Comma")},
    "date_order": {
        "dmy": N_("Day, month, year"),
        "mdy": N_("Month, day, year"),
        "ymd": N_("Year, month, day"),
    },
    "totals": {**_KEEP_OR_DROP, "certain": N_("Leave out only the certain ones")},
    "hidden": _KEEP_OR_DROP,
    "missing": {"none": N_("None: the values are real")},
    "time": {"none": N_("None: the rows are independent"), "rows": N_("The order of the rows")},
    "group": {"none": N_("Not used")},
    "frequencies": {"none": N_("Not used")},
    "holds": {
        "percents": N_("Growth in percent (5 is 5%)"),
        "fractions": N_("Growth as fractions (0.05 is 5%)"),
        "values": N_("Future values"),
    },
    "criterion": {"p": N_("p value"), "f": "F", "aic": "AIC", "bic": "BIC", "vif": "VIF"},
    "rule": {"james_stein": "James–Stein", "min_mse": N_("Least mean squared error")},
    "detail": {"full": N_("With every table")},
}

_WORDS = {
    **OPTION_LABELS,
    "language": N_("Language"),
    "steps": N_("Steps"),
    "working": N_("Working…"),
    "uploading": N_("Opening the file"),
    "unreachable": N_(
        "ridgelab is not answering. Save the study, start ridgelab serve again, and drop the saved study on "
        "its new page."
    ),
    "silent": N_("ridgelab has not answered for a while. It may be paused in its terminal."),
    "retry": N_("Try again"),
    "dismiss": N_("Close"),
    "undo": N_("Undo"),
    "redo": N_("Redo"),
    "save_study": N_("Save the study"),
    "headline": N_("Regression when the predictors move together"),
    "lead": N_("Diagnose collinearity, choose k on the ridge trace, and leave with a report for your paper."),
    # Data
    "data": N_("Data"),
    "drop_here": N_("Drop a data file or a saved study here"),
    "formats": N_("CSV, text, Excel, ODS, SPSS, Stata, SAS or Parquet. It stays on this computer."),
    "choose_file": N_("Choose a file"),
    "open_example": N_("Open the example"),
    "automatic": N_("Automatic"),
    "more_reading": N_("More ways to read the file"),
    "simplified": N_("Simplified Chinese (GBK, GB18030)"),
    "traditional": N_("Traditional Chinese (Big5)"),
    "japanese": N_("Japanese (Shift_JIS)"),
    "japanese_euc": N_("Japanese (EUC-JP)"),
    "korean": N_("Korean (EUC-KR)"),
    "western": N_("Western European (Windows-1252)"),
    "comma": N_("Comma"),
    "semicolon": N_("Semicolon"),
    "tab": N_("Tab"),
    "blank": N_("Spaces"),
    "point": N_("Point"),
    **MENU_ENTRIES["date_order"],
    "keep_rows": _KEEP_OR_DROP["keep"],
    "drop_rows": _KEEP_OR_DROP["drop"],
    "certain": MENU_ENTRIES["totals"]["certain"],
    "leave_line_out": N_("Leave out"),
    "line": N_("line {line}"),
    "leave_ticked": N_("Leave out the ticked rows"),
    "keep_doubtful": N_("They are all observations"),
    "not_sent": N_("The browser could not read {file}. Choose it again."),
    "not_opened": N_("{file} was not opened, and nothing has changed. {cause}"),
    "open_anyway": N_("Open it all the same"),
    "fresh_start": N_("This is another file, so the study starts afresh. Undo goes back."),
    "use_choices": N_("Use the choices made for {file}"),
    "choices_kept": N_("Your choices now apply to the new contents of {file}."),
    "reading_reset": N_(
        "The file has changed. Your choices are kept, but these may no longer suit it and were cleared: "
        "{fields}."
    ),
    "use_again": N_("Set them again"),
    "awaited": N_("This study was made with {file}. Choose that file, or drop it here, to go on."),
    "bad_study": N_("{file} is not a study that this version of ridgelab can open. Nothing has changed."),
    # Variables
    "variables": N_("Variables and diagnosis"),
    "response": N_("Response"),
    "choose": N_("Choose…"),
    "choose_response": N_("Choose the response, which is the column that you want to explain."),
    "predictors": N_("Predictors"),
    "find": N_("Find a column"),
    "all": N_("All"),
    "none": N_("None"),
    "ticked": N_("{count} of {total} chosen"),
    "first_only": N_("The first {shown} of {total} are listed. Type a name to find the others."),
    "text": N_("text"),
    "date": N_("date"),
    "more_variables": N_("Time, groups, weights and rows"),
    "no_time": MENU_ENTRIES["time"]["none"],
    "row_order": MENU_ENTRIES["time"]["rows"],
    "as_in_file": N_("As the file says: {column}"),
    "where_example": N_("year >= 1990 and region = East"),
    "no_longer_predictor": N_("{column} is no longer a predictor."),
    "products_gone": N_("These products went with their predictor: {terms}."),
    "instead_of": N_("In place of {column}"),
    "without_absent": N_("Go on without them"),
    "afresh": N_("Choose the variables afresh"),
    "forms": N_("Logs, squares, categories, products and more"),
    "forms_hint": N_(
        "The logarithm is taken first, then the mean is subtracted, then the square is added as a further "
        "term. A variable that is always kept is never dropped by selection."
    ),
    "variable": N_("Variable"),
    "square": N_("Square"),
    "centre": N_("Centre"),
    "log_all": N_("Take logs of all"),
    "log_none": N_("Take no logs"),
    "not_positive": N_("No logarithm was taken of these, because they reach 0 or below: {columns}."),
    "first_rows": N_("The first {shown} of {total} rows."),
    "first_factor": N_("First variable of a product"),
    "second_factor": N_("Second variable of a product"),
    "add_product": N_("Add the product"),
    "remove": N_("Remove {term}"),
    "families": N_("Scatter plot and curve families"),
    "more_families": N_("Every family's parameters, and those that do not apply"),
    "download_curves": N_("Download the curves for Word"),
    "nonlinear": N_("A nonlinear model of your own"),
    "model": N_("The response equals"),
    "model_hint": N_("Write the predictor by its name. Any other name is a parameter to estimate."),
    "download_model": N_("Download this model for Word"),
    "unused": N_("Not used"),
    "more_tables": N_("More tables: model summary, collinearity and correlations"),
    # The trace
    "fit": N_("The fit"),
    "ridge": N_("Ridge trace"),
    "ridge_if_needed": N_("Ridge, unless least squares will do"),
    "signs_unused": N_("Expected signs guide ridge alone, and are not used by this estimator."),
    "more_ridge": N_("More options for ridge"),
    "stop_selecting": N_("Take back these drops"),
    "now_kept": N_("{term} is now always kept, whatever selection finds."),
    "now_drops": N_("The trace was read again for these terms, and now drops {terms}."),
    "now_drops_none": N_("The trace was read again for these terms, and now drops none."),
    "drag": N_("Drag along the trace, click a rule, or type k. Untick a term to leave it out."),
    "k_axis": N_("k (logarithmic scale, from 0)"),
    "beta_axis": N_("Standardized coefficient"),
    "rejected": N_("Rejected by the data"),
    "k_slider": N_("Ridge parameter k"),
    "k_field": N_("k, as a number or the name of a rule"),
    "rules": N_("Rules for choosing k"),
    "all_rules": N_("Name every rule"),
    "term": N_("Term"),
    "sign": N_("Sign"),
    "flipped": N_("A highlighted sign is the opposite of that by least squares."),
    "largest_vif": N_("Largest VIF"),
    "error": N_("Prediction error"),
    "readings": N_("What the curves show"),
    "reasons": N_("Reasons for the suggested drops"),
    "all_on": N_("Switch all terms on"),
    "full_tables": N_("Full tables of this fit"),
    # Comparing
    "compare": N_("Effects and accuracy"),
    "accuracy": N_("Actual against fitted"),
    "residuals": N_("Residual plots and tests"),
    "estimators": N_("Compare the other estimators"),
    # New rows
    "later": N_("Forecasts"),
    **MENU_ENTRIES["holds"],
    "anchor_last": N_("The last observed value"),
    "anchor_none": N_("The equation's own value"),
    "scenarios_hint": N_(
        "Give each variable's yearly growth, such as 5%, or its future value. A scenario may have several "
        "rows, "
        "one for each stretch of time. You can paste cells from a spreadsheet."
    ),
    "paste_too_wide": N_("What was pasted is wider than the grid, and its last columns were left out."),
    "add_scenario": N_("Add a row"),
    "new_scenario": N_("Scenario {count}"),
    "choose_scenarios": N_("Fill from a file"),
    "clear_scenarios": N_("Clear the scenarios"),
    "forecast_tables": N_("The scenarios as they were understood"),
    "scenarios_file": N_("Download the scenarios, to put beside the data"),
    "predictions": N_("Predict the rows of another file"),
    "predictions_hint": N_(
        "It needs a column for each predictor, with the same name and in the original units."
    ),
    "choose_new_rows": N_("Choose a file to predict"),
    "download_predictions": N_("Download the predictions"),
    # The report
    "chapter": N_("Preview the report"),
    "more_report": N_("Length, digits and JSON"),
    "json": N_("JSON output, with every number"),
    "chapter_only": N_("A chapter"),
    "with_appendix": MENU_ENTRIES["detail"]["full"],
    "report": N_("Report"),
    "downloads": N_("The whole study, with the fit that is shown above."),
    "docx": N_("Word report"),
    "xlsx": N_("Excel report"),
    "html": N_("HTML report"),
    "saved_fit": N_("Saved fit"),
    "saved_fit_use": N_(
        "A saved fit is for predicting from the command line or Python. To come back to this page, save the "
        "study."
    ),
    "reproduce": N_(
        "Either of these writes the same Word report. Run it in the folder that holds the data file."
    ),
    "example_file": N_("Download the example data"),
    "command": N_("Command"),
    "copy_command": N_("Copy the command"),
    "copy_python": N_("Copy the Python"),
    "copied": N_("Copied"),
}

_PLACES = ("count", "shown", "total", "file", "cause", "fields", "line", "column", "columns", "term", "terms")


def page_words() -> dict[str, str]:
    """Every word in the current language. The script fills the places that are left in them."""
    places = {name: "{" + name + "}" for name in _PLACES}
    words = {key: _(template, **places) for key, template in _WORDS.items()}
    return {**words, "too_large": upload_too_large().message()}
