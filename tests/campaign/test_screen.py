from bot.campaign.clock.units import DAY


async def pressed(table, screen, *labels):
    for label in labels:
        screen = await table.press(screen, label)
        assert screen.ok, screen.text
    return screen


async def test_an_evening_needs_no_typing(table):
    screen = await pressed(table, await table("/screen"), "Turn", "Hour", "Watch", "Until dawn")
    assert (screen.private, screen.data["now_minute"]) == (True, DAY + 360)
    screen = await pressed(table, screen, "dungeon")
    due = screen.data["due_minute"]
    screen = await pressed(table, screen, "Go on")
    ((met,),) = [(await table.data("/encounter log"))["encounters"]]
    assert (screen.data["now_minute"], f"**Encounter!** {met['text']}" in screen.text) == (due, True)
    revealed = await pressed(table, screen, "Reveal")
    assert (revealed.private, met["text"] in revealed.text) == (False, True)
    assert (await pressed(table, screen, "Undo")).data["now_minute"] == DAY + 360


async def test_a_torch_comes_from_the_supply_and_stops_the_clock_when_it_is_spent(table):
    await table("/supply set name:Torches amount:1")
    screen = await pressed(table, await table("/screen"), "Light a torch", "Turn")
    assert "A lit torch: 50m" in screen.text
    assert "no torches left" in (await table.press(screen, "Light a torch")).text
    screen = await pressed(table, screen, "Watch")
    assert (screen.data["now_minute"], "The torch burns out" in screen.text) == (540, True)
    assert (await pressed(table, screen, "Undo", "Undo", "Undo")).data["supplies"][0]["amount"] == 1


async def test_a_stale_press_only_brings_the_screen_up_to_date(table):
    await table("/campaign start")
    old = await table("/screen")
    await table("/event add name:Ritual when:in 3d")
    assert (await pressed(table, old, "Hour")).data["now_minute"] == 540
    for label in ("Hour", "Undo", "Light a torch", "marsh"):
        again = await pressed(table, old, label)
        assert (again.data["now_minute"], again.data["zone"], "did nothing" in again.text) == (
            540,
            None,
            True,
        )
    assert not (await table.press(again, "Hour", user="player")).ok
