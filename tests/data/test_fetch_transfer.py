import random

import pytest

from archive_servers import http_archive
from ionoscore import download as transfer
from ionoscore.download import DownloadError, Interrupted, NotFound, download

CONTENT = random.Random(0).randbytes(3_000_000)
LIMIT = len(CONTENT)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "RETRY_SECONDS", (0, 0))
    with http_archive(tmp_path / "served") as archive:
        archive.put("file", CONTENT)
        yield archive


@pytest.fixture
def path(tmp_path):
    (tmp_path / "got").mkdir()
    return tmp_path / "got/file"


def stop_part_way(server, path):
    server.misbehave = lambda name, request: "drop"
    with pytest.raises(Interrupted, match="connection failed"):
        download(f"{server.url}/file", path, max_bytes=LIMIT)
    server.misbehave = None


def test_a_dropped_connection_is_resumed_where_it_broke(server, path):
    server.misbehave = lambda name, request: "drop" if len(server.asked) == 1 else None
    download(f"{server.url}/file", path, max_bytes=LIMIT)
    assert path.read_bytes() == CONTENT
    assert [headers.get("Range") for _, headers in server.asked] == [None, f"bytes={LIMIT // 2}-"]
    assert list(path.parent.iterdir()) == [path]


def test_a_later_call_goes_on_from_an_earlier_one(server, path):
    stop_part_way(server, path)
    size = path.stat().st_size
    download(f"{server.url}/file", path, max_bytes=LIMIT)
    assert path.read_bytes() == CONTENT
    assert server.asked[-1][1]["Range"] == f"bytes={size}-"


def test_a_file_that_changed_meanwhile_is_not_spliced(server, path):
    stop_part_way(server, path)
    server.put("file", CONTENT[::-1])
    download(f"{server.url}/file", path, max_bytes=LIMIT)
    assert path.read_bytes() == CONTENT[::-1]


def test_a_transfer_killed_after_its_last_byte_still_finishes(server, path):
    stop_part_way(server, path)
    path.write_bytes(CONTENT)
    download(f"{server.url}/file", path, max_bytes=LIMIT)
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize("declared", [True, False])
def test_a_file_past_the_limit_is_refused_with_or_without_a_stated_length(server, path, declared):
    if not declared:
        server.misbehave = lambda name, request: request.answer(200, CONTENT, {"Content-Length": None})
    with pytest.raises(transfer.TooLarge, match="larger than the limit of 1,000,000"):
        download(f"{server.url}/file", path, max_bytes=1_000_000)
    assert path.stat().st_size <= 1_000_000


@pytest.mark.parametrize(
    ("status", "kind", "tries"), [(404, NotFound, 1), (401, DownloadError, 1), (503, Interrupted, 3)]
)
def test_only_a_passing_failure_is_retried(server, path, status, kind, tries):
    server.misbehave = lambda name, request: request.answer(status)
    with pytest.raises(DownloadError, match=f"HTTP {status}") as caught:
        download(f"{server.url}/file", path, max_bytes=LIMIT)
    assert (caught.type, len(server.asked)) == (kind, tries)


def test_a_refused_redirect_is_never_contacted(server, path):
    def vet(url):
        if url.endswith("/file"):
            raise DownloadError("not there")

    server.misbehave = lambda name, request: request.answer(302, headers={"Location": "/file"})
    with pytest.raises(DownloadError, match="not there"):
        download(f"{server.url}/start", path, max_bytes=LIMIT, vet=vet)
    assert server.names == ["start"]


def test_a_redirect_loop_ends(server, path):
    server.misbehave = lambda name, request: request.answer(302, headers={"Location": "/file"})
    with pytest.raises(DownloadError, match="redirects more than"):
        download(f"{server.url}/file", path, max_bytes=LIMIT)


def test_no_login_is_sent_by_default(server, path, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    download(f"{server.url}/file", path, max_bytes=LIMIT)
    assert "Authorization" not in server.asked[0][1]
