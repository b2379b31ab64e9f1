"""Loopback stand-ins for the three hosts, which misbehave on request."""

import hashlib
import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

REPO, REVISION = "someone/ratings", "a" * 40
SIGN_IN_PAGE = b"<!DOCTYPE html>\n<html><body><form>Please sign in</form></body></html>\n"


class Server(ThreadingHTTPServer):
    """Serves `files` by path. `faults` maps the end of a path to what its next GET requests meet."""

    def __init__(self, context=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"{'https' if context else 'http'}://127.0.0.1:{self.server_port}"
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.tokens, self.limited_until, self.refused = set(), 0, 0
        self.files, self.faults, self.requests = {}, {}, []
        self.closing = threading.Event()

    def count(self, ending):
        return sum(path.endswith(ending) and "/static/" not in path for path in self.requests)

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

    def offer_mirror(self, table, matrix):
        """MSLR's rows in the mirror's schema: one row a query."""
        features = np.hstack([matrix, table.filter(like="feature_")]).astype(float)
        queries = pd.DataFrame(
            {"query": query, "n": len(own), "labels": own["grade"].tolist(), "features": features[own.index].tolist()}
            for query, own in table.groupby("qid")
        )
        fifth = len(queries) // 5
        splits = {
            "train": queries[: 3 * fifth],
            "validation": queries[3 * fifth : 4 * fifth],
            "test": queries[4 * fifth :],
        }
        source = self.offer_helpsteer(
            {f"{name}.parquet": own.to_parquet(index=False) for name, own in splits.items()}, "someone/copy"
        )
        counts = {"rows": {name: len(own) for name, own in splits.items()}}
        return source | counts | {"documents": {name: int(own["n"].sum()) for name, own in splits.items()}}

    def offer_helpsteer(self, files, repo=REPO):
        files = files | {"README.md": b"---\nlicense: cc-by-4.0\n---\n"}
        tree = [
            {"type": "file", "path": name, "size": len(content), "oid": sha256(content)[:40]}
            for name, content in files.items()
        ]
        self.files |= {f"/datasets/{repo}/resolve/{REVISION}/{name}": files[name] for name in files}
        for route, answer in {"revision": {"id": repo, "sha": REVISION}, "tree": tree}.items():
            self.files[f"/api/datasets/{repo}/{route}/{REVISION}"] = json.dumps(answer).encode()
        return {"endpoint": self.url, "repo": repo, "revision": REVISION}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_head(self.server.files.get(urlsplit(self.path).path))

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append(path)
        waiting = [faults for ending, faults in self.server.faults.items() if path.endswith(ending) and faults]
        fault = waiting[0].pop(0) if waiting else None
        self.server.tokens.add(self.headers["Authorization"])
        if fault == "429":
            self.server.limited_until = time.monotonic() + 1
        if time.monotonic() < self.server.limited_until:
            self.server.refused += 1
            self.send_response(429)
            self.send_header("RateLimit", '"api";r=0;t=1')
            self.send_header("Content-Length", 0)
            return self.end_headers()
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
def serving(context=None):
    with Server(context) as server:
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
