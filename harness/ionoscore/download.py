"""One file from an HTTP or HTTPS address to the disk. Checking its content is the caller's job."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar
from urllib.parse import urljoin

import requests
import urllib3

from ionoscore import __version__
from ionoscore.errors import IonoscoreError
from ionoscore.progress import progress

T = TypeVar("T")
TIMEOUT_SECONDS = 30
RETRY_SECONDS = (0.5, 2.0, 6.0)
MAX_REDIRECTS = 10


class DownloadError(IonoscoreError):
    """A transfer failed, and would fail again."""


class NotFound(DownloadError):
    """The server answered, and has no such file."""


class TooLarge(DownloadError):
    def __init__(self, url: str, max_bytes: int) -> None:
        super().__init__(f"{url} is larger than the limit of {max_bytes:,} bytes.")


class Interrupted(DownloadError):
    """The server was unreachable or busy, or the connection broke."""


class Session(requests.Session):
    """Keeps connections and cookies. It sends no login unless `auth` is replaced, and follows no redirect itself."""

    def __init__(self) -> None:
        super().__init__()
        self.auth = lambda request: request  # Left unset, requests would send whatever .netrc holds.
        self.headers.update({"User-Agent": f"ionoscore/{__version__}", "Accept-Encoding": "identity"})

    def get_redirect_target(self, resp: requests.Response) -> None:
        return None


def retried(attempt: Callable[[], T]) -> T:
    """Call `attempt` again after each interruption, with growing pauses."""
    for pause in RETRY_SECONDS:
        try:
            return attempt()
        except Interrupted:
            time.sleep(pause)
    return attempt()


def download(
    url: str,
    path: Path,
    *,
    max_bytes: int,
    vet: Callable[[str], None] = lambda url: None,
    description: str | None = None,
    session: Session | None = None,
) -> None:
    """Stream `url` into `path`, which is whole only if this returns: give a temporary name.

    `vet` sees every address before it is contacted, redirects included, and raises to refuse it. `description`
    turns a progress bar on. After an interruption, in this call or an earlier one, the transfer goes on where it
    stopped if the server's file is unchanged; a `.version` file beside an unfinished `path` records which it was.
    """
    version = path.with_name(f"{path.name}.version")

    def attempt(session: Session) -> None:
        resume = {}
        if path.is_file() and version.is_file() and version.stat().st_size:
            resume = {"Range": f"bytes={path.stat().st_size}-", "If-Range": version.read_text("latin-1")}
        try:
            with _follow(session, url, resume, vet) as response:
                if response.status_code == 416 and resume:
                    version.unlink()
                    return attempt(session)
                _require_success(url, response)
                if response.status_code == 200:
                    path.write_bytes(b"")
                    version.write_text(_version(response), "latin-1")
                elif not resume or f" {path.stat().st_size}-" not in response.headers.get("Content-Range", ""):
                    version.unlink(missing_ok=True)
                    raise Interrupted(f"{url} sent a part of the file that was not asked for.")
                _append(url, response, path, max_bytes, description)
        except (ValueError, requests.exceptions.SSLError) as error:
            raise DownloadError(f"{url} cannot be downloaded: {error}") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause: BaseException = error
            while cause.__context__:
                cause = cause.__context__
            raise Interrupted(f"{url}: the connection failed ({cause}).") from None
        return version.unlink()

    with ExitStack() as stack:
        opened = session or stack.enter_context(Session())
        retried(lambda: attempt(opened))


def _follow(session: Session, url: str, headers: dict[str, str], vet: Callable[[str], None]) -> requests.Response:
    address = url
    for _ in range(MAX_REDIRECTS + 1):
        vet(address)
        response = session.get(address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS, allow_redirects=False)
        if not response.is_redirect:
            return response
        response.close()
        previous, address = address, urljoin(address, response.headers["Location"])
        if previous.lower().startswith("https:") and not address.lower().startswith("https:"):
            raise DownloadError(f"{url} redirects to {address}, which is not HTTPS.")
    raise DownloadError(f"{url} redirects more than {MAX_REDIRECTS} times.")


def _require_success(url: str, response: requests.Response) -> None:
    status = response.status_code
    if status in (200, 206):
        return
    kind = NotFound if status in (404, 410) else Interrupted if status in (408, 429) or status >= 500 else DownloadError
    raise kind(f"{url} answered HTTP {status}{'; it needs a login' if status in (401, 403) else ''}.")


def _version(response: requests.Response) -> str:
    """What `If-Range` accepts: a strong entity tag, or else a date."""
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _append(url: str, response: requests.Response, path: Path, max_bytes: int, description: str | None) -> None:
    remaining = response.raw.length_remaining
    with path.open("ab") as file, ExitStack() as stack:
        if file.tell() + (remaining or 0) > max_bytes:
            raise TooLarge(url, max_bytes)
        advance = stack.enter_context(progress(description, remaining)) if description else lambda amount: None
        for block in response.raw.stream(1 << 18, decode_content=False):
            if file.tell() + len(block) > max_bytes:
                raise TooLarge(url, max_bytes)
            advance(file.write(block))
