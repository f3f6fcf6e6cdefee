"""What Windows does differently, by mocks: its registry of file types, and a console that is closed."""

import asyncio
import mimetypes
import os
import sys
import tempfile
from types import SimpleNamespace

import httpx
import pytest
from serving import serving

from ridgelab.web import uploads
from ridgelab.web.app import application
from ridgelab.web.guard import Secrets
from ridgelab.web.uploads import upload_folder

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the mocks need links and flock")


def test_the_registry_does_not_decide_a_files_type(tmp_path):
    for extension in (".css", ".js", ".svg"):
        mimetypes.add_type("text/plain", extension)
    keys = Secrets()
    transport = httpx.ASGITransport(application(keys, tmp_path, None, {}, "en"))
    client = httpx.AsyncClient(transport=transport, base_url=f"http://127.0.0.1:8000/{keys.token}")
    names = ["static/page.css", "report.css", "static/main.js", "static/icon.svg"]
    types = [asyncio.run(client.get(name)).headers["content-type"].split(";")[0] for name in names]
    assert types == ["text/css", "text/css", "text/javascript", "image/svg+xml"]


@pytest.fixture(params=["posix", "win32"])
def temporary(request, tmp_path, monkeypatch):
    import fcntl

    if request.param == "win32":
        locking = SimpleNamespace(locking=lambda file, mode, _: fcntl.flock(file, mode))
        locking.LK_NBLCK = fcntl.LOCK_EX | fcntl.LOCK_NB
        monkeypatch.setitem(sys.modules, "msvcrt", locking)
        monkeypatch.setattr(uploads, "sys", SimpleNamespace(platform="win32"))
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def left_behind(folder, *, lock=True):
    folder.mkdir()
    (folder / "upload").write_text("patients")
    if lock:
        folder.with_name(f"{folder.name}.lock").touch()
    return folder


def test_only_the_abandoned_uploads_go(temporary, tmp_path):
    elsewhere = left_behind(tmp_path / "thesis", lock=False)
    (left_behind(temporary / "ridgelab-uploads-old") / "link").symlink_to(elsewhere)
    others = [
        left_behind(temporary / "ridgelab-uploads-mine", lock=False),
        left_behind(temporary / "ridgelab-1"),
    ]
    (temporary / "ridgelab-uploads-link").symlink_to(elsewhere)
    (temporary / "ridgelab-uploads-link.lock").touch()
    with upload_folder() as running:
        assert not list(temporary.glob("*-old*"))
        (running / "upload").touch()
        with upload_folder():
            assert all((folder / "upload").exists() for folder in (running, elsewhere, *others))
    assert not list(temporary.glob(f"{running.name}*"))


def test_a_killed_server_is_cleared_up_after_but_not_before(tmp_path, monkeypatch):
    with serving(tmp_path) as server:
        monkeypatch.setattr(tempfile, "tempdir", str(server.temporary))
        (folder,) = server.temporary.glob("*/")
        with upload_folder():
            assert folder.exists()
        server.process.kill()
        server.process.wait()
        with upload_folder():
            assert not folder.exists()
    assert list(server.temporary.iterdir()) == []
