"""The whole study, which `analyze`, the command and the page share."""
