"""The figure files that LaTeX and Markdown refer to."""

import hashlib
import re
from dataclasses import dataclass, field

from ridgelab.report.document import Figure

FOLDER = "ridgelab-figures"


@dataclass
class FigureFiles:
    """Each file is named after its content, so it never replaces a user's file or another report's figure."""

    lang: str
    extension: str
    contents: dict[str, bytes] = field(default_factory=dict)

    def add(self, figure: Figure) -> str:
        """Draw `figure`, and return its path from the report's folder."""
        from ridgelab.report.render import figures

        content = figures.picture(figure, self.lang, self.extension)
        stem = re.sub("[^A-Za-z0-9]+", "-", figure.name)[:40].strip("-") or "figure"
        path = f"{FOLDER}/{stem}-{hashlib.sha256(content).hexdigest()[:10]}{self.extension}"
        self.contents[path] = content
        return path
