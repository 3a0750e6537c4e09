import pytest

from bot.reading.sheets import text_of
from bot.reply import File, Question, Refusal
from tests.helpers import workbook

FRENCH = "d4;Lieu\n1;Pont\n2;Four à pain\n3;Tour\n4;Puits\n"
WESTERN = "1–3 A smith’s anvil, £5\n4–6 Zoë with 2d6 × 10 gp\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("1-3 Волки\n4-5 Разбойники\n6 Медведь\n", "cp1251"),
        ("1-3 Wilki w śniegu\n4-5 Żebrak z łukiem\n6 Niedźwiedź\n", "cp1250"),
        ("1-3 オオカミの群れ\n4-5 山賊\n6 熊が出た\n", "cp932"),
        ("1 Bär\n2 Wölfe\n3 Händler\n4 Räuber\n", "cp1252"),
        *((WESTERN, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("3\n" * 150_000 + "# Zoë", "utf-8"),
    ],
    ids=lambda value: value[:10],
)
def test_text_reads_back_however_it_was_saved(text, encoding):
    assert text_of(File("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("text", ["a", "1 Rats\n2 Bats" * 20 + "\x07", "à", FRENCH, "2 Eső"])
def test_utf_8_and_ascii_are_never_asked_about(text):
    assert text_of(File("a.txt", text.encode())) == text


@pytest.mark.parametrize(
    ("row", "encoding", "label"),
    [("Four à pain", "cp1252", "Western"), ("Erdő", "cp1250", "Central European")],
)
async def test_close_readings_are_shown_and_the_chosen_one_is_stored(table, saved, row, encoding, label):
    file = saved("a.csv", FRENCH.replace("Four à pain", row).encode(encoding))
    question = await table.answer(f"/table import name:lieux file:{file}")
    assert f"{label}: `2;{row}`" in question.text
    assert question.text.count("`2;") == len(question.buttons) > 1
    await table.refusal("/table show name:lieux")
    assert (await table.press(question, label)).ok
    assert row in (await table("/table show name:lieux")).text


def test_readings_are_shown_where_they_differ():
    with pytest.raises(Question) as question:
        text_of(File("a.txt", "1 Köd\n2 Medve\n3 Vihar\n4 Erdő\n".encode("cp1250")))
    assert "Central European: `4 Erdő`" in question.value.cause
    assert "Western: `4 Erdõ`" in question.value.cause


def test_every_command_with_a_file_and_no_other_takes_an_encoding(table):
    for command in table.commands.values():
        assert bool(command.get_parameter("file")) == bool(command.get_parameter("encoding"))


async def test_the_encoding_outlasts_a_second_question(table, saved):
    file = saved("a.csv", "Erdő,Kő\n3,4\n5,1\n2,2\n".encode("cp1250"))
    question = await table.answer(f"/fairness log die:d6 file:{file} encoding:central-european")
    assert "3 5 2" in (await table.press(question, "Erdő")).text


async def test_an_encoding_leaves_a_workbook_alone(table, saved):
    file = saved("a.xlsx", workbook([["Roll"], [3], [5]]))
    assert "3 5" in (await table(f"/fairness log die:d6 file:{file} encoding:greek")).text


async def test_a_closing_control_z_is_no_part_of_a_log(table, saved):
    file = saved("a.txt", b"3\r\n17\r\n" * 30 + b"12\x1a")
    assert "61 rolls" in (await table(f"/fairness log die:d20 file:{file}")).text


def test_utf_16_that_was_appended_to_a_log_is_refused():
    with pytest.raises(Refusal, match="save it as UTF-8"):
        text_of(File("a.txt", b"3\r\n" * 500 + "17\r\n".encode("utf-16-le")))


@pytest.mark.parametrize("name", ["Café rats", "Cafés rats"])
def test_a_stray_nul_does_not_turn_a_short_file_into_utf_16(name):
    with pytest.raises(Refusal, match="save it as UTF-8"):
        text_of(File("a.csv", f"d6,Result\n1-2,{name}\0\n3-4,2d4 wolves\n5,Mist\n6,Bandits\n".encode()))


@pytest.mark.parametrize("content", [b"%PDF-1.7\n1 0 obj", b"{\\rtf1 Wolves}", bytes(range(256))])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(Refusal, match="not a text"):
        text_of(File("a.txt", content))
