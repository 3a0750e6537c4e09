"""Connections to Discord. They share one TLS context, since loading certificates holds the event loop."""

import functools
import ssl

import aiohttp
import certifi


@functools.cache
def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()  # the system's store, and SSL_CERT_FILE
    context.load_verify_locations(certifi.where())  # python.org's Python for macOS sees no store
    return context


def connector() -> aiohttp.TCPConnector:
    return aiohttp.TCPConnector(limit=0, ssl=tls_context())
