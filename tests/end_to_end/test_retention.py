"""A real `sojourn serve` deletes a removed server's data, and keeps users' text out of its log."""

import pytest

from tests.helpers import query, stand_in
from tests.standin import payloads

SECRET = "the duke is a vampire"
DAY = 24 * 60 * 60


async def test_data_goes_30_days_after_a_removal_and_never_for_an_outage(tmp_path):
    removed, recently, while_offline, returned, outage = servers = range(1, 6)
    app_only, database = 6, tmp_path / "sojourn.db"

    async def restart_after(days):
        await wire.stop_bot()
        query(database, f"UPDATE installed_servers SET removed_at = removed_at - {days * DAY}")
        wire.log.clear()
        await wire.start_bot()
        await wire.logged("Health: healthy")
        return {int(server) for (server,) in query(database, "SELECT server FROM campaigns")}

    async def remove(server):
        wire.gateway.guilds.remove(server)
        await wire.gateway.dispatch("GUILD_DELETE", {"id": str(server)})
        await wire.logged(f"Removed from server {server}")

    async with stand_in(tmp_path, guilds=servers) as wire:
        await wire.logged("Health: healthy")
        for server in (*servers, app_only):
            await wire.slash("clock advance", {"guild": server, "user_install": server == app_only}, by="1h")
        wire.gateway.in_outage.add(outage)
        await wire.gateway.dispatch("GUILD_DELETE", {"id": str(outage), "unavailable": True})
        await remove(removed)
        await remove(returned)
        wire.gateway.guilds.append(returned)
        await wire.gateway.dispatch("GUILD_CREATE", payloads.guild(returned))
        wire.gateway.guilds.remove(while_offline)
        assert await restart_after(days=29) == {*servers, app_only}
        assert "All its data goes on" in (await wire.slash("clock show", {"guild": removed})).text
        assert await restart_after(days=1) == {recently, while_offline, returned, outage, app_only}
        await remove(recently)
        assert await restart_after(days=29) == {recently, returned, outage, app_only}


@pytest.mark.parametrize("is_upgraded", [False, True])
async def test_another_applications_token_deletes_nothing(tmp_path, is_upgraded):
    database = tmp_path / "sojourn.db"

    async def removed_after_start(application, servers):
        await wire.stop_bot()
        wire.rest.application["id"], wire.gateway.guilds = str(application), servers
        wire.log.clear()
        await wire.start_bot()
        await wire.logged("Health: healthy")
        return query(database, "SELECT server + 0 FROM installed_servers WHERE removed_at")

    async with stand_in(tmp_path, guilds=[1, 2, 3, 4]) as wire:
        await wire.logged("Health: healthy")
        if is_upgraded:
            query(database, "UPDATE installed_servers SET application = NULL")
        assert await removed_after_start(77, [1, 9]) == []
        await wire.logged("whose data stays: 3")
        assert await removed_after_start(payloads.APP, [1, 2, 3]) == [(4,)]


async def test_a_fault_is_logged_with_its_place_but_not_its_text(tmp_path):
    async with stand_in(tmp_path) as wire:
        await wire.slash("zone enter", name=SECRET)
        query(
            tmp_path / "sojourn.db",
            f"CREATE TRIGGER fault BEFORE INSERT ON fairness_dice BEGIN SELECT RAISE(FAIL, '{SECRET}'); END",
        )
        assert (
            "something went wrong" in (await wire.slash("fairness log", die=f"{SECRET} d6", rolls="1")).text
        )
    log = "\n".join(wire.log)
    assert all(each in log for each in ("/fairness log failed", "die_store.py", "SQLITE_CONSTRAINT_TRIGGER"))
    assert "vampire" not in log
