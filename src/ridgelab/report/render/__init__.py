"""Turns a document into text, HTML, Word, Excel, CSV, LaTeX, Markdown or a picture."""
