"""/world: one setting for several campaigns."""

from functools import partial

from discord.ext.commands import GroupCog

from bot.campaign.access import as_anyone, as_gm, prepared_as_gm
from bot.campaign.calendar.kind import CALENDARS
from bot.campaign.events.kind import EVENTS
from bot.campaign.tables.kind import TABLES
from bot.campaign.worlds import membership, overview, sharing
from bot.campaign.zones.kind import ZONES
from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import Name, Phrase, UserOption, suggesting
from bot.reply import Reply

_DESCRIBED = {"party": "A name for this campaign's party, in /world show"}


_worlds = suggesting(overview.names, is_secret=False)


_OWN, _SHARED = (
    {kind.noun: suggesting(partial(sharing.names, owner, kind)) for kind in (ZONES, TABLES, EVENTS)}
    for owner in ("party", "world")
)


class Worlds(GroupCog, name="world", description="One setting for several parties"):
    @command("/world create name:The Reach", private=True, described=_DESCRIBED)
    async def create(self, ctx: Context, name: Name, party: Name | None = None) -> Reply:
        """Make a world of this campaign's zones, tables, calendar, events and weather.

        Args:
            name: The world's name
        """
        return await prepared_as_gm(ctx, partial(membership.create, name=name, party=party))

    @command(
        "/world join name:The Marches party:Red Company",
        private=True,
        complete={"name": _worlds},
        described=_DESCRIBED,
    )
    async def join(self, ctx: Context, name: Name, party: Name | None = None) -> Reply:
        """Bring this campaign into a world of yours. It keeps its own clock, journal and dice.

        Args:
            name: The world's name
        """
        return await as_anyone(ctx, membership.join, name, party)

    @command("/world show", private=True, chart=True, complete={"name": _worlds})
    async def show(self, ctx: Context, name: Name | None = None) -> Reply:
        """Each party's date. Its own GMs also see its zone, and what is next.

        Args:
            name: A world of this server (default: this campaign's)
        """
        return await overview.show(ctx, name)

    @command("/world share zone:Old Fen", private=True, complete=_OWN)
    async def share(
        self,
        ctx: Context,
        zone: Name | None = None,
        table: Name | None = None,
        event: Name | None = None,
        calendar: bool = False,
    ) -> Reply:
        """Move something of this party's own into its world, for every party.

        Args:
            zone: A zone, with the tables that it uses
            table: A table, with those that it refers to
            event: One of its events
            calendar: This party's calendar
        """
        return await sharing.share(
            ctx, {ZONES: zone, TABLES: table, EVENTS: event, CALENDARS: "calendar" if calendar else None}
        )

    @command(
        "/world remove event:Eclipse",
        "/world remove party:Blue Company",
        private=True,
        complete={**_SHARED, "party": suggesting(overview.party_names, is_secret=False), "name": _worlds},
    )
    async def remove(
        self,
        ctx: Context,
        zone: Name | None = None,
        table: Name | None = None,
        event: Name | None = None,
        party: Phrase | None = None,
        name: Name | None = None,
    ) -> Reply:
        """Take something out of this campaign's world.

        Args:
            zone: One of the world's zones
            table: One of its tables, if nothing uses it
            event: One of its events, which stays with this party if all its GMs know of it
            party: One of its parties, as /world show names it. It keeps a copy of the world
            name: For a party: a world of this server (default: this campaign's)
        """
        return await sharing.remove(ctx, {ZONES: zone, TABLES: table, EVENTS: event}, party, name)

    @command("/world gm", "/world gm add:assistant", complete={"name": _worlds})
    async def gm(
        self,
        ctx: Context,
        add: UserOption | None = None,
        remove: UserOption | None = None,
        take_over: bool = False,
        name: Name | None = None,
    ) -> Reply:
        """See or change who runs a world. Everyone sees the reply.

        Args:
            add: Make this person one of its GMs
            remove: Take this GM off it
            take_over: For a server manager: become one of its GMs
            name: A world of this server (default: this campaign's)
        """
        return await as_anyone(ctx, membership.change_gms, name, add, remove, take_over)

    @command("/world leave", private=True)
    async def leave(self, ctx: Context, confirm: bool = False) -> Reply:
        """Take this campaign out of its world, with its own copy of everything.

        Args:
            confirm: Go on, even if something must stay behind
        """
        return await as_gm(ctx, membership.leave, confirm)

    @command("/world delete name:The Marches", private=True, complete={"name": _worlds})
    async def delete(self, ctx: Context, name: Name | None = None, confirm: bool = False) -> Reply:
        """Delete a world. Each party keeps its own copy of it. It asks first.

        Args:
            name: A world of this server (default: this campaign's)
            confirm: Yes, delete it
        """
        return await as_anyone(ctx, membership.delete, name, confirm)
