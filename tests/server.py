"""A real HTTP server on loopback that serves a folder, and misbehaves on request."""

import hashlib
import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

IEM_FOLDERS = {"iem/taf.py": "taf", "iem/asos.py": "metar"}


def iem_answer(folder, query):
    """The rows of the folder's tables that are of the stations and the times that were asked for."""
    tables = [path.read_text().splitlines(keepends=True) for path in sorted(folder.glob("*.csv"))]
    if not tables:
        return None
    start, end = (query[name][0].replace("T", " ").rstrip("Z") for name in ("sts", "ets"))

    def is_wanted(line):
        station, valid = line.replace('"', "").split(",")[:2]
        return {station, f"K{station}"} & set(query["station"]) and start <= valid < end

    return "".join([tables[0][0], *(line for lines in tables for line in lines[1:] if is_wanted(line))]).encode()


class Publisher(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.faults = defaultdict(list)  # by a part of the path; each is used once
        self.log = []  # path, status, Range header
        self.posted = []
        self.supports_ranges = self.supports_conditions = True
        self.delay = self.active = self.most_active = 0
        self.lock = threading.Lock()

    def settings(self, extra=""):
        urls = f'bts_url = "{self.url}/PREZIP/"\nlcd_url = "{self.url}"'
        urls += f'\niem_url = "{self.url}/iem/"\nawc_url = "{self.url}/awc/"\niem_pause_seconds = 0'
        return f"[downloads]\n{urls}\nbackoff_seconds = 0.01\nstall_seconds = 1\n{extra}\n"

    def sent(self):
        return [path for path, status, _ in self.log if status in (200, 206)]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def next_fault(self):
        return next(
            (faults.pop(0) for part, faults in self.server.faults.items() if part in self.path and faults), None
        )

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (fault := self.next_fault()):
            self.server.posted.append(body)
        self.reply(fault or 200, b"", {})

    def do_GET(self):
        server = self.server
        with server.lock:
            server.active += 1
            server.most_active = max(server.most_active, server.active)
            fault = self.next_fault()
        time.sleep(server.delay)
        with server.lock:
            server.active -= 1
        with suppress(ConnectionError):
            self.answer(self.content(), fault)

    def content(self):
        path, _, query = self.path.lstrip("/").partition("?")
        if path in IEM_FOLDERS:
            return iem_answer(self.server.folder / IEM_FOLDERS[path], parse_qs(query))
        return file.read_bytes() if (file := self.server.folder / path).is_file() else None

    def answer(self, body, fault):
        if isinstance(fault, int) or body is None:
            return self.reply(fault or 404, b"", {"Retry-After": "1"} if fault == 429 else {})
        if fault == "html":
            return self.reply(200, b"<html><body>Service unavailable</body></html>", {})
        headers = {"ETag": f'"{hashlib.sha1(body).hexdigest()}"'}
        if fault == "truncated":
            return self.reply(200, body[: len(body) // 2], headers)
        if self.server.supports_conditions and self.headers["If-None-Match"] == headers["ETag"]:
            return self.reply(304, b"", headers)
        if self.server.supports_ranges and self.headers["Range"] and self.headers["If-Range"] == headers["ETag"]:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            return self.reply(
                206, body[start:], headers | {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
            )
        return self.reply(200, body, headers, fault)

    def reply(self, status, body, headers, fault=None):
        self.server.log.append((self.path, status, self.headers["Range"]))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: 3 * len(body) // 4] if fault in ("dropped", "stall") else body)
        if fault == "stall":
            self.wfile.flush()
            time.sleep(3)


@contextmanager
def serving(folder):
    with Publisher(folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
