"""What every layer shares: errors, languages, options, files, progress, and the base of all results."""
