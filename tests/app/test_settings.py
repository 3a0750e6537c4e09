import os
from pathlib import Path

import pytest

from bot.app.exits import Misconfigured
from bot.app.settings import checked_token, load_settings


def test_only_near_misses_in_a_settings_file_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    (tmp_path / ".env").write_text("DISCORD_BOT_TOKEN=abc\nMTIzNDU2.a-bare-token\nTZ=UTC\n")
    (warning,) = load_settings(tmp_path / ".env").warnings
    assert warning == "DISCORD_BOT_TOKEN is not a setting, so it is ignored. Did you mean DISCORD_TOKEN?"


@pytest.mark.parametrize("token", ["two words", "cut\nin two", "abc…"])
def test_a_token_that_was_pasted_badly_is_refused_without_being_shown(token):
    with pytest.raises(Misconfigured, match="Paste it again") as refused:
        checked_token(token)
    assert token not in str(refused.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_settings_are_read_however_the_file_was_saved(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(os, "environ", {})
    (tmp_path / ".env").write_bytes('DISCORD_TOKEN = "abc.def"\r\nSOJOURN_DB=Hélène.db\r\n'.encode(encoding))
    settings = load_settings(tmp_path / ".env")
    assert (settings.token, settings.database) == ("abc.def", Path("Hélène.db"))
    assert "abc.def" not in repr(settings)
