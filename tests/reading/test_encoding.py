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
        *((WESTERN, each) for each in ("cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("3\n" * 150_000 + "# Zoë", "utf-8"),
    ],
    ids=lambda value: value[:10],
)
def test_text_reads_back_however_it_was_saved(text, encoding):
    assert text_of(File("a.txt", text.encode(encoding))) == text


def test_a_closing_control_z_is_not_part_of_the_text():
    assert text_of(File("a.txt", b"1 Rats\r\n2 Bats\x1a")) == "1 Rats\r\n2 Bats"


@pytest.mark.parametrize("name", ["Café rats", "Cafés rats"])
def test_a_stray_nul_does_not_turn_a_short_file_into_utf_16(name):
    with pytest.raises(Refusal, match="save it as UTF-8"):
        text_of(File("a.csv", f"d6,Result\n1-2,{name}\0\n3-4,2d4 wolves\n5,Mist\n6,Bandits\n".encode()))


@pytest.mark.parametrize("content", [b"%PDF-1.7\n1 0 obj", b"{\\rtf1 Wolves}", bytes(range(256))])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(Refusal, match="not a text"):
        text_of(File("a.txt", content))
