"""Whatever an import accepts stays usable, and every export fits its upload and imports back."""

import json
import random
import zipfile
from dataclasses import replace
from unittest.mock import patch

import pytest

from bot.campaign.archive import importing
from bot.campaign.archive.parts import MOST_ARCHIVE_VALUES, has_too_many_values
from bot.frontends.console.shell import Shell, console_context
from bot.storage.scratch import scratch_folder
from tests.helpers import FROZEN, query


@pytest.fixture
def edited(saved):
    def save(edit):
        edit(archive := json.loads((FROZEN / "campaign-1.json").read_bytes()))
        return f"/campaign import file:{saved('a.json', json.dumps(archive))}"

    return save


def with_log(count, text=lambda: "Rats"):
    def edit(archive):
        archive["encounters"] = [
            {"number": n + 1, "minute": 1, "zone": "", "text": text()} for n in range(count)
        ]
        archive["journey"]["encounters_met"], archive["history"] = count, []

    return edit


def with_fixtures(**fixtures):
    return lambda archive: archive["journey"].update(fixtures=fixtures)


def with_step(**reversal):
    return lambda archive: archive["history"][0].update(reversal=reversal)


async def test_a_rate_of_four_thousand_digits_stays_usable(table, edited):
    await table(
        edited(lambda each: each["journey"]["zone"]["rate"].update(mean=f"{'7' * 3999}/{'9' * 3998}7"))
    )
    for _ in range(3):
        await table("/clock advance by:1d through:true")
    assert (await table.data("/campaign status"))["zone"]
    await table("/campaign export")


async def test_many_changes_of_rate_leave_the_wait_short_enough_to_store(table, tmp_path):
    for number in range(400):
        await table(f"/encounter next rate:999999999/{10**12 - 1 - number}")
        await table("/clock advance by:1m")
    ((length,),) = query(tmp_path / "sojourn.db", "SELECT max(length(state)) FROM campaign_history")
    assert length < 800


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda archive: archive["journey"].update(hazard="-999"), "its `hazard`"),
        (with_log(10_001), "`encounters` can number 10,000"),
        (
            lambda archive: archive.update(history=archive["history"][:1] * 501),
            "`history` can number 500, and that has 501",
        ),
        (
            lambda archive: archive.update(history=[{"action": "", "before": {}}] * 200_000),
            "more than any campaign",
        ),
        (with_fixtures(events={"1": {"name": "A", "due": 1, "every": {"amount": 0}}}), "every.amount"),
        (with_fixtures(supplies={"a": {"name": "A", "amount": "-1", "since": 0}}), "the supply `A`"),
        (lambda archive: archive.update(zones=[0] * 750_000), "over 750,000 values"),
        (lambda archive: archive.update(zones=[""] * 700_000), "over 700,000 keys and texts"),
        (lambda archive: archive.update(zones=[0] * 401), "`zones` can number 400, and that has 401"),
        (lambda archive: archive.update(journal=[0] * 42_002), "`journal` can number 42,001"),
        (lambda archive: archive.update(tables=archive["tables"][:1] * 2), "two tables are called"),
        (
            lambda archive: archive["tables"][0].update(rows=archive["tables"][0]["rows"][:1] * 1001),
            "length <= 1000",
        ),
        (lambda archive: archive["tables"][0]["rows"][0].update(text="a" * 2001), "rows[0].text"),
        (lambda archive: archive["zones"][0].update(name="a" * 2**20), "`zones[0]` is over 1 MB"),
        (lambda archive: archive["zones"][0].update(name=1), "damaged in `zones[0]`"),
        (with_step(almanac={"months": [{"name": "A", "days": 1}] * 61}), "60 months, and that has 61"),
        (with_step(almanac={"months": [{"name": "A", "days": 1}] * 2}), "Two months"),
        (with_step(events=dict.fromkeys(range(2001))), "length <= 2000"),
        (with_fixtures(almanac={"months": []}), "needs a month"),
        (
            lambda archive: archive["history"][0].update(reversal={"events": {"1": {"name": "", "due": 1}}}),
            "events[...].name",
        ),
        (lambda archive: archive["zones"][0].update(climate="Fog 20%"), "add up to 20%"),
        (
            lambda archive: archive.update(
                journal=[{"kind": "event", "number": 9, "minute": 0, "text": "", "is_public": True}]
            ),
            "its journal",
        ),
        (lambda archive: archive["tables"][0]["rows"][-1].update(high=10**18), "rows[2].high"),
    ],
)
async def test_what_could_not_be_kept_or_used_is_refused_and_leaves_nothing(
    table, edited, tmp_path, edit, cause
):
    assert cause in await table.refusal(edited(edit))
    assert query(tmp_path / "sojourn.db", "SELECT * FROM campaigns") == []


@pytest.mark.parametrize("text", [",", '",', "\\,", '\\",', ",\\"])
def test_only_commas_outside_strings_count_as_values(text):
    def with_values(count):
        return json.dumps([text * 200_001, "a" + text * 200_001, *[0] * (count - 2)]).encode()

    assert not has_too_many_values(with_values(MOST_ARCHIVE_VALUES))
    assert has_too_many_values(with_values(MOST_ARCHIVE_VALUES + 1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_an_export_that_an_editor_saved_otherwise_is_imported(table, saved, encoding):
    with_log(1, lambda: "Un café très âgé")(archive := json.loads((FROZEN / "campaign-1.json").read_bytes()))
    content = json.dumps(archive, ensure_ascii=False, indent=4).encode(encoding, errors="replace")
    reply = await table.answer(f"/campaign import file:{saved('a.json', content)}")
    if encoding == "cp1252":
        reply = await table.press(reply, "Western")
    assert reply.ok
    assert "Un café très âgé" in (await table("/encounter log chart:false")).text


async def test_no_undo_step_takes_a_campaign_far_past_its_limits(table, edited):
    events = {number: {"name": "A", "due": 1} for number in range(201)}
    await table(edited(lambda archive: archive["history"][-1].update(reversal={"events": events})))
    assert "100 events" in await table.refusal("/clock undo")


async def test_a_full_log_is_imported_whole(table, edited):
    assert "10,000 encounters" in (await table(edited(with_log(10_000)))).text
    assert len((await table.data("/encounter log chart:false"))["encounters"]) == 10_000


@pytest.mark.parametrize(("limit", "is_whole"), [(80_000, True), (30_000, False)])
async def test_an_export_is_zipped_and_then_shortened_to_fit_and_imports_back(
    table, edited, saved, limit, is_whole
):
    draw = random.Random(1)
    await table(edited(with_log(500, lambda: draw.randbytes(100).hex())))
    ctx = replace(console_context(table.services, "gm", "table"), upload_limit=limit)
    reply = await Shell(table.commands, ctx).answer("/campaign export")
    (file,) = reply.files
    assert (file.name, len(file.content) <= limit, "leaves out" not in reply.text) == (
        "campaign.json.zip",
        True,
        is_whole,
    )
    await table(f"/campaign import file:{saved(file.name, file.content)}", channel="copy")
    old, new = [
        (await table.data("/encounter log", channel=each))["encounters"] for each in ("table", "copy")
    ]
    assert (new == old[-len(new) :], len(new) == 500) == (True, is_whole)


async def test_any_other_export_is_zipped_to_fit_and_imports_back(table, saved):
    await table(f"/fairness log die:d6 rolls:{'1 2 6 ' * 300}")
    ctx = replace(console_context(table.services, "gm", "table"), upload_limit=2000)
    (file,) = (await Shell(table.commands, ctx).answer("/fairness export die:d6")).files
    assert (file.name, len(file.content) <= 2000) == ("rolls.csv.zip", True)
    assert (await table.data(f"/fairness log die:copy d6 file:{saved(file.name, file.content)}"))[
        "added"
    ] == 900


@pytest.mark.parametrize(
    ("parts", "cause"), [([b"1\n" * 2_000_000], "unpacks to over 2 MB"), ([b"1", b"2"], "one file")]
)
async def test_an_odd_zip_is_refused(table, saved, parts, cause):
    with zipfile.ZipFile(path := saved("a.zip", b""), "w", zipfile.ZIP_DEFLATED) as package:
        for number, part in enumerate(parts):
            package.writestr(f"{number}.txt", part)
    assert cause in await table.refusal(f"/table import name:t file:{path}")


async def test_a_killed_import_frees_its_room_at_the_next_start_and_nothing_else_does(table, tmp_path):
    def campaigns():
        return query(tmp_path / "sojourn.db", "SELECT count(*) FROM campaigns")[0][0]

    await table("/zone enter name:road", channel="deleted")
    await table("/campaign delete confirm:true", channel="deleted")
    usage = query(tmp_path / "sojourn.db", "SELECT * FROM server_usage")
    with (
        patch.object(importing, "as_anyone", side_effect=KeyboardInterrupt),
        patch.object(importing, "_purging_staged", lambda *_, **__: iter(())),
        pytest.raises(KeyboardInterrupt),
    ):
        await table(f"/campaign import file:{FROZEN / 'campaign-2.json'}")
    (left := tmp_path / "sojourn.db.scratch-left").mkdir()
    with scratch_folder(tmp_path / "sojourn.db") as in_use:  # as by another program's import
        await importing.drop_abandoned(table.services.database)
        assert (campaigns(), in_use.exists(), left.exists()) == (2, True, False)
    await importing.drop_abandoned(table.services.database)
    assert (campaigns(), query(tmp_path / "sojourn.db", "SELECT * FROM server_usage")) == (1, usage)
