"""Real HTTP and FTP servers on loopback that serve a folder, and misbehave on request."""

import hashlib
import logging
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

SIGN_IN = b"<!DOCTYPE html><html><body>Sign in to go on</body></html>"


@dataclass
class Archive:
    root: Path
    url: str = ""
    asked: list = field(default_factory=list)
    """The name in each request for a file, and its headers."""
    connections: int = 0
    misbehave: object = None
    """Given a name and the request's handler. It answers itself and returns True, or returns "drop" or nothing."""

    @property
    def names(self):
        return [name for name, _ in self.asked]

    def put(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content)


@contextmanager
def http_archive(root, host="127.0.0.1"):
    root.mkdir(parents=True, exist_ok=True)
    archive = Archive(root)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self, status, body=b"", headers=None, send=None):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[:send])
            return True

        def do_GET(self):
            path = root / self.path.lstrip("/")
            archive.asked.append((path.name, dict(self.headers)))
            fault = archive.misbehave and archive.misbehave(path.name, self)
            if fault is True:
                return
            if not path.is_file():
                self.answer(404)
                return
            body = path.read_bytes()
            status, headers = 200, {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
            if self.headers["Range"] and self.headers["If-Range"] == headers["ETag"]:
                start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
                headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
                status, body = 206 if start < len(body) else 416, body[start:]
            self.answer(status, body, headers, len(body) // 2 if fault == "drop" else None)
            self.close_connection = fault == "drop"

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *args: None  # Clients hang up on purpose.
        archive.url = f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield archive
        server.shutdown()


@contextmanager
def ftp_archive(root):
    root.mkdir(parents=True, exist_ok=True)
    archive, stop = Archive(root), threading.Event()
    logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())

    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()
        authorizer.add_anonymous(str(root))
        tcp_no_delay = True

        def on_connect(self):
            archive.connections += 1

        def ftp_RETR(self, file):
            archive.asked.append((Path(file).name, {}))
            if archive.misbehave and archive.misbehave(Path(file).name, self) == "drop":
                self.respond("150 Here it comes.")
                return self.close()
            return super().ftp_RETR(file)

    server = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop())
    archive.url = f"ftp://127.0.0.1:{server.address[1]}"

    def serve():
        while not stop.is_set():
            server.serve_forever(timeout=0.01, blocking=False, handle_exit=False)
        server.close_all()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    yield archive
    stop.set()
    thread.join()
