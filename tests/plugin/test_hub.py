import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import python

CONTENT = b"the weights"
PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "user-agent"}
DOWNLOAD = """
import os, reid_sdk
from huggingface_hub import constants

def settings():
    return dict(os.environ), constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET

before = settings()
print(reid_sdk.hub_file("someone/model", "model.onnx").read_text())
assert settings() == before
"""


@pytest.fixture
def hub():
    """The address of a hub that holds one file, and the paths and headers that it is sent."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, {name.lower(): value for name, value in self.headers.items()}))
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.send_header("ETag", '"abc"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("X-Xet-Hash", "1" * 64)
            self.send_header("X-Xet-Refresh-Route", f"{address}/xet")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield address, requests
        server.shutdown()


@pytest.mark.parametrize("timeout", ["10", "1500000000"])
def test_a_download_asks_for_the_file_and_tells_nothing_else(hub, tmp_path, timeout):
    address, requests = hub
    settings = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
    settings |= {"HF_HUB_ETAG_TIMEOUT": timeout, "HF_HUB_DOWNLOAD_TIMEOUT": timeout}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    assert python("-c", DOWNLOAD, env=inherited | settings).stdout.strip() == CONTENT.decode()
    assert {path for path, _ in requests} == {"/someone/model/resolve/main/model.onnx"}
    for _, headers in requests:
        assert headers["user-agent"] == "reid-sdk"
        assert headers.get("x-hf-download-counter", "1") == "1"  # it only marks the request as a download
        assert set(headers) - {"x-hf-download-counter", "x-amzn-trace-id"} <= PLAIN_HEADERS  # the id is random
