"""What the server admits, what it refuses, and what it leaves behind."""

import asyncio
import http.client
import json
import re
import shutil
import signal
import socket
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from serving import serving
from support import AVIATION

from ridgelab.cli import main
from ridgelab.common import progress
from ridgelab.common.errors import DataError, LimitError
from ridgelab.web import jobs, limits
from ridgelab.web.datasets import DataSets
from ridgelab.web.guard import Secrets
from ridgelab.web.server import _listen

CHOICES = {"variables": {"response": "y", "predictors": ["x1", "x2", "x3", "x4", "x5"]}}


def connect(server):
    return httpx.Client(base_url=f"{server.root}/{server.token}", trust_env=False, timeout=120)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def client(server):
    with connect(server) as connected:
        yield connected


@pytest.fixture
def data(client):
    key = upload(client).json()["result"]["data"]["key"]
    yield key
    client.post(f"/release/{key}?for_good")


def upload(client, name="a.csv"):
    return client.post("/open/upload", params={"name": name}, content=AVIATION.read_bytes())


def view(client, name, data, **changes):
    answer = client.post(f"/views/{name}", json={**CHOICES, "data": {"key": data}, **changes})
    return json.loads(answer.text.splitlines()[-1])


def test_it_listens_on_loopback_alone():
    with _listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_the_printed_address_opens_a_page_that_runs_only_its_own_scripts(server, client):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{48}", server.address)
    page = client.get(server.address)
    assert page.status_code == 200
    assert "default-src 'none'; script-src 'self';" in page.headers["content-security-policy"]
    assert page.headers["referrer-policy"] == "no-referrer"
    assert "set-cookie" not in page.headers


@pytest.mark.parametrize("path", ["/", "/?token=", "/?token=é", "/?ticket=", "/static/main.js", "/0/words"])
def test_nothing_is_served_without_the_token(server, client, path):
    answer = client.get(server.root + path)
    assert answer.status_code == 403
    assert server.token not in answer.text


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "localhost.other.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(server, client, headers):
    assert client.get(server.address, headers=headers).status_code == 403
    assert client.post("/open/example", headers=headers).status_code == 403


def test_the_ticket_that_starts_the_browser_works_once():
    keys = Secrets()
    ticket = keys.ticket
    assert [keys.redeem(ticket), keys.redeem(ticket)] == [True, False]


def test_a_request_cannot_name_a_path(server, client, data):
    assert client.get("/static/%2e%2e/guard.py").status_code == 404
    assert client.post("/open/given", params={"name": str(AVIATION)}).status_code == 404
    assert view(client, "columns", str(AVIATION))["error"]["code"] == "data_closed"
    opened = upload(client, "../../outside.csv").json()["result"]["data"]
    assert opened["name"] == "outside.csv"
    assert not list(server.temporary.parent.rglob("outside.csv"))
    client.post(f"/release/{opened['key']}?for_good")


def test_a_request_cannot_name_a_scheduler(server, client, data):
    for part in ("options", "new_options"):
        refused = view(client, "columns", data, **{part: {"scheduler": f"tcp://127.0.0.1:{server.port}"}})
        assert refused["error"]["code"] == "unknown_choice"


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"options": 1}', b"\xff", b"[" * 100_000, b'{"data": 1}'], ids=len
)
def test_a_malformed_request_is_refused(client, body):
    answer = client.post("/views/fit", content=body)
    assert (answer.status_code, answer.json()["error"]["code"]) == (400, "bad_request")


def test_too_large_an_upload_is_refused_before_it_is_sent(server):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)) as connection:
        headers = {"content-length": str(limits.MAX_UPLOAD_BYTES + 1)}
        connection.request("POST", f"/{server.token}/open/upload", headers=headers)
        answer = connection.getresponse()
        assert answer.status == 413
        assert "2048 MiB" in json.load(answer)["error"]["message"]
    assert server.uploads() == []


def test_a_body_of_unstated_length_is_limited_too(client):
    answer = client.post("/views/fit", content=iter([b" " * limits.MAX_REQUEST_BYTES, b" "]))
    assert answer.json()["error"]["code"] == "request_too_large"


def test_open_data_sets_are_limited_and_only_unused_ones_make_room(server, client):
    keys = [upload(client).json()["result"]["data"]["key"] for _ in range(limits.MAX_DATA_SETS)]
    client.post(f"/hold/{keys[0]}")
    client.post(f"/release/{keys[0]}?for_good")
    assert upload(client).json()["error"]["code"] == "too_many_data_sets"
    client.post(f"/release/{keys[1]}")
    assert "result" in view(client, "sheets", keys[1])
    keys.append(upload(client).json()["result"]["data"]["key"])
    assert [key for key in keys if "error" in view(client, "sheets", key)] == [keys[1]]
    for key in keys:
        client.post(f"/release/{key}?for_good")
    assert server.uploads() == []


def test_a_tab_that_crashed_does_not_keep_its_place(tmp_path):
    data_sets = DataSets(tmp_path)
    keys = [data_sets.add(AVIATION, "a.csv") for _ in range(limits.MAX_DATA_SETS)]
    data_sets[keys[3]].last_used -= limits.MAX_IDLE_SECONDS + 1
    data_sets.add(AVIATION, "b.csv")
    with pytest.raises(DataError, match="no longer open"):
        data_sets[keys[3]]
    with pytest.raises(LimitError):
        data_sets.add(AVIATION, "c.csv")


def test_long_work_reports_progress_and_stops_when_nobody_listens():
    stopped = threading.Event()

    def endless():
        try:
            while not stopped.wait(0.01):
                progress.advance("Counting", 1, 4)
        finally:
            stopped.set()

    async def listen():
        lines = jobs.lines(endless, "en", jobs.RightOfWay())
        while not (reported := json.loads(await anext(lines))["progress"]):
            pass
        await lines.aclose()
        return reported

    assert asyncio.run(listen()) == {"task": "Counting", "share": 0.25}
    assert stopped.wait(60)


def test_long_work_waits_until_a_drag_has_ended(monkeypatch):
    way, slept = jobs.RightOfWay(), []

    def sleep(seconds):
        slept.append(seconds)
        if len(slept) < 3:
            way.claim()

    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: 1 + sum(slept), sleep=sleep))
    way.give()
    assert not slept
    way.claim()
    way.give()
    assert len(slept) == 3


@pytest.mark.parametrize(
    ("accepted", "lang"), [("ja-JP,en;q=0.8", "ja"), ("fr, zh-TW;q=0.5", "zh"), ("en-GB,zh", "en")]
)
def test_the_page_starts_in_the_browsers_language(server, client, accepted, lang):
    assert f'<html lang="{lang}"' in client.get(server.address, headers={"accept-language": accepted}).text


def test_no_answer_about_the_data_may_be_cached(client, data):
    answer = client.post("/views/columns", json={"data": {"key": data}})
    assert answer.headers["cache-control"] == "no-store"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_stopping_removes_the_uploads(tmp_path, stop):
    with serving(tmp_path) as running, connect(running) as connected:
        upload(connected)
        (stored,) = running.uploads()
        assert stored.parent.stat().st_mode & 0o077 == 0
        running.process.send_signal(stop)
        assert running.process.wait(60) == 0
    assert list(running.temporary.iterdir()) == []


def test_the_given_file_is_never_removed_and_a_change_to_it_is_noticed(tmp_path):
    given = Path(shutil.copy(AVIATION, tmp_path))
    with (
        serving(tmp_path, given.name, "--encoding", "gbk", "--lang", "ja") as running,
        connect(running) as connected,
    ):
        opened = connected.post("/open/given").json()["result"]
        assert (opened["data"]["name"], opened["options"]) == (given.name, {"encoding": "gbk"})
        assert '<html lang="ja"' in connected.get(running.address, headers={"accept-language": "zh"}).text
        given.write_text("y,x1\n1,2\n")
        assert view(connected, "fit", opened["data"]["key"])["error"]["code"] == "data_changed"
        connected.post(f"/release/{opened['data']['key']}?for_good")
    assert given.exists()


def test_a_port_in_use_gets_a_plain_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--no-browser", "--port", str(port)]) == 2
    assert f"Port {port} is in use" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["absent.csv"], "absent.csv"), (["--port", "70000"], "65535"), (["--sheet", "2"], "needs a file")],
)
def test_bad_arguments_are_refused_before_anything_is_served(words, cause, capsys):
    assert main(["serve", "--no-browser", *words]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert cause in err
