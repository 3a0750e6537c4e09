"""Whom a real `sojourn serve` trusts, and how often it reads their certificates."""

import ssl
from pathlib import Path

from bot.frontends.discord_app.tls import tls_context
from tests.helpers import PNG, stand_in


async def test_each_request_can_take_a_new_connection_and_the_store_is_read_once(wire):
    wire.hangs_up = True
    Path(wire.env["SSL_CERT_FILE"]).write_text("no longer a certificate")
    assert "Day 2, 14:00" in (await wire.slash("encounter next", rate="1/2", roll="5")).text
    assert (await wire.slash("volley", archers=45, need=12)).files["volley.png"].startswith(PNG)
    assert "Logged 3" in (await wire.slash("fairness log", die="d6", file=("a.txt", b"1 2 3"))).text
    assert "A die needs" in (await wire.slash("roll", {"age": 1.5}, expr="d0")).text  # by a follow-up


async def test_an_unknown_authority_is_not_trusted(tmp_path):
    async with stand_in(tmp_path).listening() as wire:
        del wire.env["SSL_CERT_FILE"]
        await wire.launch_bot()
        assert await wire.stop_bot("wait") == 1
    assert "CERTIFICATE_VERIFY_FAILED" in wire.log[-1]


def test_a_python_that_sees_no_store_still_trusts_the_public_authorities(monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    assert ssl.create_default_context().get_ca_certs() == []
    assert len(tls_context.__wrapped__().get_ca_certs()) > 50
