"""Loopback stand-ins for the three hosts, which misbehave on request."""

import hashlib
import json
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

REPO, REVISION = "someone/ratings", "a" * 40
SIGN_IN_PAGE = b"<!DOCTYPE html>\n<html><body><form>Please sign in</form></body></html>\n"


class Server(ThreadingHTTPServer):
    """Serves `files` by path. `faults` maps the end of a path to what its next GET requests meet."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.closing = threading.Event()

    def count(self, ending):
        return sum(path.endswith(ending) for path in self.requests)

    def offer_banking(self, content):
        """Like `offer_mslr` and `offer_helpsteer`, returns the `source` that downloads it."""
        variables = [{"name": "y", "role": "Target"}]
        data = {"name": "Bank", "data_url": f"{self.url}/data.csv", "variables": variables}
        answer = {"status": 200, "data": data | {"additional_info": None, "intro_paper": None}}
        self.files |= {"/api/dataset": json.dumps(answer).encode(), "/data.csv": content}
        return {"api_url": f"{self.url}/api/dataset", "id": 222, "sha256": sha256(content)}

    def offer_mslr(self, content):
        self.files["/mslr.zip"] = content
        return {"urls": [f"{self.url}/mslr.zip"], "sha256": [sha256(b"another edition"), sha256(content)]}

    def offer_helpsteer(self, files):
        files = files | {"README.md": b"---\nlicense: cc-by-4.0\n---\n"}
        tree = [
            {"type": "file", "path": name, "size": len(content), "oid": sha256(content)[:40]}
            for name, content in files.items()
        ]
        self.files |= {f"/datasets/{REPO}/resolve/{REVISION}/{name}": files[name] for name in files}
        for route, answer in {"revision": {"id": REPO, "sha": REVISION}, "tree": tree}.items():
            self.files[f"/api/datasets/{REPO}/{route}/{REVISION}"] = json.dumps(answer).encode()
        return {"endpoint": self.url, "repo": REPO, "revision": REVISION}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_head(self.server.files.get(urlsplit(self.path).path))

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append(path)
        waiting = [faults for ending, faults in self.server.faults.items() if path.endswith(ending) and faults]
        fault = waiting[0].pop(0) if waiting else None
        if fault == "502":
            return self.send_error(502)
        if fault == "stall":
            return self.server.closing.wait(60)
        body = SIGN_IN_PAGE if fault == "html" else self.server.files.get(path)
        self.send_head(body)
        with suppress(ConnectionError):
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body or b"")

    def send_head(self, body):
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", len(body or b""))
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header(*(("X-Error-Code", "EntryNotFound") if body is None else ("ETag", sha256(body))))
        self.end_headers()

    def log_message(self, *arguments):
        pass


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextmanager
def refusing():
    """The address of a port that we hold, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
