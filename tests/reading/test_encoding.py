import pytest

from bot.reading.sheets import text_of
from bot.reply import File, Refusal

WESTERN = "1–3 A smith’s anvil, £5\n4–6 Zoë with 2d6 × 10 gp\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("1-3 Волки\n4-5 Разбойники\n6 Медведь\n", "cp1251"),
        ("1-3 Wilki w śniegu\n4-5 Żebrak z łukiem\n6 Niedźwiedź\n", "cp1250"),
        ("1-3 オオカミの群れ\n4-5 山賊\n6 熊が出た\n", "cp932"),
        ("1 Bär\n2 Wölfe\n3 Händler\n4 Räuber\n", "cp1252"),
        *((WESTERN, each) for each in ("cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")),
        ("3\n" * 150_000 + "# Zoë", "utf-8"),
    ],
    ids=lambda value: value[:10],
)
def test_text_reads_back_however_it_was_saved(text, encoding):
    assert text_of(File("a.txt", text.encode(encoding))) == text


def test_a_closing_control_z_is_not_part_of_the_text():
    assert text_of(File("a.txt", b"1 Rats\r\n2 Bats\x1a")) == "1 Rats\r\n2 Bats"


@pytest.mark.parametrize("content", [b"%PDF-1.7\n1 0 obj", b"{\\rtf1 Wolves}", bytes(range(256))])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(Refusal, match="not a text"):
        text_of(File("a.txt", content))
