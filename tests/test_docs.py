"""The manual's examples run and print what it quotes, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest
from support import ROOT

from ridgelab.cli import main

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def examples(page):
    """Python blocks whole, and from shell blocks each ridgelab command that ends by itself."""
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            yield code
            continue
        commands = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
        yield from (words[1:] for words in commands if words[:1] == ["ridgelab"] and words[1] != "serve")


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)  # noqa: S102
        else:
            assert main(example) == 0, (example, capsys.readouterr().err)
    printed = capsys.readouterr().out
    for table in re.findall(r"^```text\n(Variable .*?)^```", page.read_text("utf-8"), re.M | re.S):
        assert [line for line in table.splitlines() if line not in printed] == []


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_links_to_sections_find_them():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    lost = [
        (page.name, link, anchor)
        for page in PAGES
        for link, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text("utf-8"))
        if anchor not in anchors(page.parent / (link or page.name))
    ]
    assert lost == []
