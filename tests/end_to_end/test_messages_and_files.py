"""Forwarded messages, and files that must be asked about."""

from tests.helpers import button
from tests.standin import payloads


async def test_the_dice_in_a_forwarded_message_are_rolled_once(wire):
    forward = payloads.forwarded("I swing: [[1d1+6]]")
    assert "**7**" in (await wire.message_command("Roll the dice in this", forward)).text
    assert "was first rolled" in (await wire.message_command("Roll the dice in this", forward)).text


async def test_a_forwarded_message_is_imported_as_a_table(wire):
    box = await wire.message_command("Import as table", payloads.forwarded("1-3 Herons\n4-6 Eels"))
    assert "Herons" in (await wire.submit(box.modal, {"name": "marsh"})).text


async def test_a_forwarded_file_in_doubt_is_imported_as_the_pressed_button_reads_it(wire):
    content = "d4;Lieu\n1;Pont\n2;Four à pain\n3;Tour\n4;Puits\n".encode("cp1252")
    forward = payloads.forwarded("", {**wire.rest.upload(content), "filename": "lieux.csv"})
    box = await wire.message_command("Import as table", forward)
    question = await wire.submit(box.modal, {"name": "lieux"})
    assert question.ephemeral
    assert "Four à pain" in (await wire.click(*button(question, "Western"))).text


async def test_an_attached_file_is_asked_about_unless_its_encoding_is_given(wire):
    file = ("a.csv", "Erdő,Medve\n3,4\n5,1\n2,2\n".encode("cp1250"))
    question = await wire.slash("fairness log", die="a d6", file=file, column="erdő")
    assert "3 5 2" in (await wire.click(*button(question, "Central European"))).text
    told = await wire.slash("fairness log", die="b d6", file=file, column="erdő", encoding="central-european")
    assert "3 5 2" in told.text
