from bot.campaign.clock.running.poster import Poster

HOUR = 3600
NONCE_SECONDS = 120
NORTH, SOUTH = {"channel": "north"}, {"channel": "south"}
DEPUTY = {"channel": "south", "user": "deputy"}


class Host:
    """The time, and a Discord that honours a nonce for two minutes."""

    is_connected = can_read = True

    def __init__(self):
        self.now, self.posts, self.mishap = 1e9, [], lambda: None

    def __call__(self):
        return self.now

    async def send(self, ctx, post, buttons):
        self.mishap()
        if not any(
            each.nonce == post.nonce and self.now - at < NONCE_SECONDS for at, each in self.posts[-20:]
        ):
            self.posts.append((self.now, post))
        self.mishap()

    async def has_sent(self, post):
        return any(each.nonce == post.nonce for _, each in self.posts) if self.can_read else None

    @property
    def texts(self):
        return [post.text for _, post in self.posts]


async def serve(table, seconds=0, step=None):
    """What a freshly started bot does in that time."""
    host, poster = table.services.real_time, Poster(table.services, table.services.real_time, 1e9)
    for passed in [step] * (seconds // step) if step else [seconds]:
        host.now += passed
        while due := poster.due():
            await poster.attend(*due[0])


async def future(table, **who):
    """All that lies ahead, leaving the clock where it was."""
    weather = await table.data("/weather days:40", **who)
    trip = await table.data("/clock advance by:20d through:true", **who)
    await table("/clock undo", **who)
    return weather, trip
