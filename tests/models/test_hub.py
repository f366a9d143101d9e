import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LISTED, HELD = "a" * 40, "b" * 40
FILES = {"config.json": b"{}", "model.safetensors": b"weights"}


class Mirror(BaseHTTPRequestHandler):
    """It lists one commit as the newest, and holds the files of another."""

    def do_GET(self):
        path = self.path.split("?")[0]
        name, body = path.rsplit("/", 1)[1], None
        if "/resolve/" in path and LISTED not in path:
            body = FILES.get(name)
        elif "/revision/" in path:
            body = json.dumps({"id": "some/model", "sha": HELD if name == HELD else LISTED})
        elif path.endswith(f"/tree/{HELD}"):
            entries = [{"path": n, "oid": n, "size": len(b)} for n, b in FILES.items()]
            body = json.dumps([{"type": "file"} | entry for entry in entries])
        self.send_response(200 if body else 404)
        body = body.encode() if isinstance(body, str) else body or b""
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", HELD)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815


def test_a_model_comes_from_a_mirror_that_lags_and_then_needs_no_network(tmp_path):
    program = "from cip.models.hub import model_folder; print(model_folder('some/model'))"
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{mirror.server_port}"
        env = os.environ | {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path)}
        folder = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
        mirror.shutdown()
    assert (tmp_path / folder.strip() / "model.safetensors").read_bytes() == b"weights"
    assert subprocess.check_output([sys.executable, "-c", program], env=env, text=True) == folder
