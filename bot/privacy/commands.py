"""What /privacy does and says."""

from bot.context import Context
from bot.markdown import escaped
from bot.privacy.holdings import Holdings, erase, holdings_of
from bot.privacy.retention import DAYS_AFTER_REMOVAL
from bot.render.text import counted, lines, listed
from bot.reply import Button, Reply
from bot.storage.button_lines import KEPT_DAYS

_NOTHING = "**Nothing is stored under your name**"
_CHAT_EXTRAS = "this chat's pool edition and long commands behind buttons"
_NAMES_SHOWN = 5


async def show(ctx: Context) -> Reply:
    async with ctx.reading() as transaction:
        held = await holdings_of(transaction, ctx.user, ctx.place)
    text = lines(
        *(_inventory(held) if held.servers else [_NOTHING]),
        f"-# I see only commands, never your messages. A long command behind a button is kept for {KEPT_DAYS}"
        f" days, with no name. If a server adds me and then removes me, its data goes after"
        f" {DAYS_AFTER_REMOVAL} days.",
    )
    counts = {key: getattr(held, key) for key in ("campaigns", "dice", "rolls", "charts", "pool_rolls")}
    buttons = [Button("Forget me…", "/privacy forget")] if held.servers else []
    return Reply(text, {"names": held.names, "servers": len(held.servers), **counts}, buttons=buttons)


async def forget(ctx: Context, confirm: bool) -> Reply:
    async with ctx.writing() as transaction:
        held = await holdings_of(transaction, ctx.user, ctx.place)
        if ctx.stamp and ctx.stamp != _stamp(held):
            confirm = False  # there is more to lose than when the button was offered
        if confirm:
            await erase(transaction, ctx.user, held)
    if not held.servers:
        return Reply(_NOTHING, {"forgotten": True})
    if confirm:
        await ctx.services.database.fold_log()
        note = "-# The host's backups and my past replies are unchanged."
        return Reply(
            lines("**You are forgotten**", *_effects(held, "Deleted", "Kept"), note), {"forgotten": True}
        )
    text = lines(
        "**Forget you, in all servers?**",
        *_effects(held, "This would delete", "It would keep"),
        "To keep a campaign for its players, first use `/campaign gm add:` there."
        if held.own_campaigns
        else None,
        "This can't be undone. To go on, use `confirm:true`.",
    )
    button = Button("Forget me for good", "/privacy forget confirm:true", _stamp(held))
    return Reply(text, {"forgotten": False}, buttons=[button])


def _stamp(held: Holdings) -> str:
    return f"{held.own_campaigns}.{held.own_dice}.{held.own_charts}"


def _inventory(held: Holdings) -> list[str]:
    names = f" and name ({listed(map(escaped, held.names[:_NAMES_SHOWN]))})" if held.names else ""
    items = (
        (held.campaigns, f"{counted(held.campaigns, 'campaign')} that you run"),
        (held.dice, f"{counted(held.dice, 'die', 'dice')} whose log you own"),
        (held.rolls, f"{counted(held.rolls, 'roll')} that you logged, and when"),
        (held.charts, f"{counted(held.charts, 'combat chart')} that you made"),
        (held.pool_rolls, f"{counted(held.pool_rolls, 'V5 roll')}, kept for a day for Willpower"),
        (held.has_chat_extras, _CHAT_EXTRAS),
    )
    return [
        f"**Stored about you, in {counted(len(held.servers), 'server or chat', 'servers or chats')}**",
        f"Your user id{names}, with:",
        *(f"- {text}" for count, text in items if count),
    ]


def _effects(held: Holdings, delete: str, keep: str) -> list[str]:
    deleted = (
        (held.own_campaigns, f"{counted(held.own_campaigns, 'campaign')} with no other GM"),
        (held.own_dice, f"{counted(held.own_dice, 'die', 'dice')} that only you logged"),
        (held.own_charts, f"{counted(held.own_charts, 'chart')} outside servers"),
        (held.has_chat_extras, _CHAT_EXTRAS),
    )
    return [
        f"{delete}: {listed(['your id and name', *(text for count, text in deleted if count)])}.",
        f"{keep} for their groups, with no name: campaigns with another GM, rolls of shared dice,"
        " and servers' charts, which then only a manager can change.",
    ]
