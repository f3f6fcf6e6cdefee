"""Saving: which file is written, and what is never harmed."""

import errno
import json
import os
import stat
from dataclasses import dataclass
from pathlib import Path

import pytest
from documents import AWKWARD, dots, sample, trace

import ridgelab as rl
from ridgelab.common import files
from ridgelab.common.errors import OptionError, OutputError
from ridgelab.common.result import Result
from ridgelab.report import output
from ridgelab.report.document import Document, Paragraph
from ridgelab.report.look import Look, current_look

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")


@dataclass(repr=False)
class Sample(Result):
    kind = "sample"
    inputs: tuple = ()
    charts: tuple = ()
    findings: tuple = ()

    def content(self):
        return {"名": float("nan")}


@pytest.fixture(autouse=True)
def worded_as_a_sample(monkeypatch):
    def build(result, lang, **options):
        if isinstance(result, Sample):
            return sample(AWKWARD, lang or "en", result.charts)
        return real(result, lang, **options)

    real = output.report.build
    monkeypatch.setattr(output.report, "build", build)


def refusal(path, result=None, **options):
    with pytest.raises((OutputError, OptionError)) as caught:
        (result or Sample()).save(path, **options)
    return caught.value.code


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.DOCX", b"PK"),
        ("a.xlsx", b"PK"),
        ("a.html", b"<!DOCTYPE"),
        ("a.csv", b"\xef\xbb\xbf"),
        ("a.tex", b"% !TEX"),
        ("a.md", b"# "),
        ("a.txt", b"Report"),
        ("a.png", b"\x89PNG"),
        ("a.svg", b"<?xml"),
        ("a.pdf", b"%PDF"),
    ],
)
def test_the_extension_picks_the_format(tmp_path, name, start):
    assert Sample(charts=(dots,)).save(tmp_path / name).read_bytes().startswith(start)


def test_json_is_strict(tmp_path):
    assert json.loads(Sample().save(tmp_path / "a.json").read_bytes()) == {"名": None, "findings": []}


def test_bad_requests_write_nothing(tmp_path):
    (tmp_path / "folder.txt").mkdir()
    assert refusal(tmp_path / "a.doc") == "unknown_format"
    assert refusal(tmp_path / "missing" / "a.txt") == "missing_folder"
    assert refusal(tmp_path / "folder.txt") == "not_a_file"
    assert refusal(tmp_path / ("a" * 300 + ".txt")) == "write_failed"
    assert refusal(tmp_path / "a.png") == "no_figure"
    assert refusal(tmp_path / "a.png", Sample(charts=(trace,)), figure="other") == "unknown_choice"
    assert refusal(tmp_path / "a.txt", figure="trace") == "figure_needs_picture"
    assert refusal(tmp_path / "a.txt", lang="fr") == "unknown_choice"
    assert [path.name for path in tmp_path.iterdir()] == ["folder.txt"]


@posix
def test_an_input_is_not_written_over_under_any_name(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("a,b")
    (tmp_path / "soft.txt").symlink_to(data)
    (tmp_path / "hard.txt").hardlink_to(data)
    for name in ("data.csv", "soft.txt", "hard.txt"):
        assert refusal(tmp_path / name, Sample(inputs=(data,))) == "output_is_input"
    assert data.read_text() == "a,b"


@pytest.mark.parametrize(
    ("owner", "step", "number", "code"),
    [(os, "fsync", errno.ENOSPC, "write_failed"), (Path, "replace", errno.EACCES, "file_locked")],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch, owner, step, number, code):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    old = tmp_path / "a.txt"
    old.write_text("old")
    monkeypatch.setattr(owner, step, fail)
    assert refusal(old) == code
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "old"


@posix
def test_permissions_and_links_are_as_after_an_ordinary_write(tmp_path):
    private, link = tmp_path / "private.txt", tmp_path / "link.txt"
    private.touch()
    assert Sample().save(tmp_path / "new.txt").stat().st_mode == private.stat().st_mode
    private.chmod(0o600)
    link.symlink_to(private)
    Sample().save(link)
    assert link.is_symlink()
    assert private.read_text(encoding="utf-8").startswith("Report")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_figure_files_replace_nothing_and_do_not_pile_up(tmp_path):
    result = Sample(charts=(trace,))
    result.save(tmp_path / "a.md")
    (picture,) = tmp_path.glob("*/*")
    picture.write_text("retouched")
    result.save(tmp_path / "a.md")
    assert list(tmp_path.glob("*/*")) == [picture]
    assert picture.read_text() == "retouched"


def test_a_write_stopped_between_its_parts_leaves_the_old_file(tmp_path):
    def parts():
        yield b"new"
        raise KeyboardInterrupt

    (path := tmp_path / "a.csv").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        files.write_atomically(path, parts())
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_the_look_reaches_the_report_and_the_terminal_prefers_its_own_document(monkeypatch, tmp_path):
    def worded(title):
        return lambda result: Document(title, "en", [Paragraph(repr(current_look()))])

    monkeypatch.setattr("ridgelab.report.describe.document", worded("Long"))
    monkeypatch.setattr("ridgelab.report.describe.terminal_document", worded("Short"), raising=False)
    result = rl.describe({"x": [1, 3, 2]})
    look = {"symbols": {"x": "P"}, "digits": 3, "detail": "full"}
    assert result.text(**look) == f"Short\n=====\n\n{Look(**look)}"
    assert result.save(tmp_path / "a.txt", **look).read_text() == f"Long\n====\n\n{Look(**look)}\n"
    assert str(result).endswith(repr(Look()))


@pytest.mark.parametrize(
    "look",
    [{"digits": 1}, {"digits": 11}, {"digits": 3.5}, {"detail": "all"}]
    + [{"symbols": each} for each in ("x=P", {"x": " "}, {"x": 1}, {"x": "P", "y": "P"})],
)
def test_a_bad_look_is_refused(look):
    with pytest.raises(rl.OptionError, match=next(iter(look))):
        Look(**look)
