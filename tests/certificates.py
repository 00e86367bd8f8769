"""A certificate for a test's server on loopback."""

import subprocess

from tests.tools import program

_REQUEST = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"


def self_signed(folder):
    """Its file, and that of its key."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    command = [program("openssl"), *_REQUEST.split(), "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return cert, key
