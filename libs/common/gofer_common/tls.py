"""TLS to Gofer's own servers. A private CA is trusted for those alone, never for a run's sites."""

import ssl
from pathlib import Path

import certifi

from gofer_common.settings import TlsSettings


def roots(settings: TlsSettings) -> str:
    """The public roots too, since managed and private servers are often mixed."""
    files = filter(None, (Path(certifi.where()), settings.tls_ca_file))
    return "\n".join(file.read_text("ascii", errors="ignore") for file in files)


def context(settings: TlsSettings) -> ssl.SSLContext:
    made = ssl.create_default_context(cadata=roots(settings))
    if settings.tls_cert_file:
        made.load_cert_chain(settings.tls_cert_file, settings.tls_key_file)
    return made
