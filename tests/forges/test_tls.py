import ssl
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from prsearch.forges.client import Client
from prsearch.forges.errors import ForgeError
from tests.certificates import self_signed


class Empty(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"[]")


def get(url):
    with closing(Client("forge.test", url, None, lambda *_: None)) as client:
        return client.get(url).body


def test_a_certificate_is_verified_against_the_named_file(tmp_path, monkeypatch):
    cert, key = self_signed(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cert, key)
    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"https://127.0.0.1:{server.server_port}"
        try:
            with pytest.raises(ForgeError, match="certificate verify failed"):
                get(url)
            monkeypatch.setenv("SSL_CERT_FILE", str(cert))
            assert get(url) == []
        finally:
            server.shutdown()
