"""A model hub on loopback, with the faults of a real one."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

INFO = re.compile(r"/api/models/(?P<repo>[^/]+/[^/]+)(/revision/(?P<revision>[^/]+))?")
TREE = re.compile(r"/api/models/(?P<repo>[^/]+/[^/]+)/tree/(?P<revision>[^/]+)")
FILE = re.compile(r"/(?P<repo>[^/]+/[^/]+)/resolve/(?P<revision>[^/]+)/(?P<name>.+)")


class MockHub(ThreadingHTTPServer):
    """`fault` is None, "refuse", "broken", "gated", "silent", "huge" or "hold" (half a file, until `release`)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault = None
        self.release = threading.Event()
        self.requests = []
        self.commits = {}  # repo -> revision -> (commit, files)

    def publish(self, repo, files, branch="main"):
        """`files` is {name: bytes} or a folder. Returns the commit."""
        if not isinstance(files, dict):
            files = {f.relative_to(files).as_posix(): f.read_bytes() for f in files.rglob("*") if f.is_file()}
        commit = digest(repr({name: digest(content) for name, content in files.items()}).encode())
        self.commits.setdefault(repo, {}).update({branch: (commit, files), commit: (commit, files)})
        return commit

    def environment(self, cache):
        return {"HF_ENDPOINT": self.url, "HF_HUB_CACHE": str(cache), "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append((self.command, path))
        route = INFO.fullmatch(path) or TREE.fullmatch(path) or FILE.fullmatch(path)
        if hub.fault == "silent":
            return hub.release.wait()
        if hub.fault in ("refuse", "broken"):
            return self.answer(403 if hub.fault == "refuse" else 503)
        if not route or route["repo"] not in hub.commits:
            return self.answer(404, {"X-Error-Code": "RepoNotFound"})
        if not (found := hub.commits[route["repo"]].get(route["revision"] or "main")):
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        commit, files = found
        if route.re is not FILE:
            return self.answer(200, body=json.dumps(self.listing(route, commit, files)).encode())
        if hub.fault == "gated":
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        if (content := files.get(route["name"])) is None:
            return self.answer(404, {"X-Error-Code": "EntryNotFound"})
        self.answer(200, {"X-Repo-Commit": commit, "ETag": f'"{digest(content)}"'}, content)

    do_HEAD = do_GET

    def listing(self, route, commit, files):
        if route.re is INFO:  # without sizes, as mirrors give it
            return {"id": route["repo"], "sha": commit, "siblings": [{"rfilename": name} for name in files]}
        scale = 10**12 if self.server.fault == "huge" else 1
        return [
            {"type": "file", "path": name, "size": len(content) * scale, "oid": digest(content)}
            for name, content in files.items()
        ]

    def answer(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2])
                if self.server.fault == "hold" and len(body) >= 1_000_000:
                    self.server.release.wait()
                self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *args):
        pass


def digest(content):
    return hashlib.sha1(content).hexdigest()


@contextmanager
def mock_hub(monkeypatch, cache):
    """A running hub, with this process and its children pointed at it and at an empty cache."""
    with MockHub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        for name, value in hub.environment(cache).items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        file_urls = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", file_urls)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        try:
            yield hub
        finally:
            hub.release.set()
            hub.shutdown()
