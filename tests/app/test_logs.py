import logging

import pytest

from bot.app.logs import DiscreetFormatter

SECRET = "the duke is a vampire"


async def test_a_workers_fault_and_the_token_stay_out_of_the_log(workers):
    with pytest.raises(ValueError, match=SECRET) as raised:
        await workers.send(int, SECRET)
    error = (raised.type, raised.value, raised.tb)
    record = logging.LogRecord("discord.http", logging.ERROR, "", 1, "Sent %s", ("Bot a.b.c",), error)
    logged = DiscreetFormatter("a.b.c").format(record)
    assert all(each in logged for each in ("Sent Bot [token]", "In a worker:", "ValueError"))
    assert "vampire" not in logged
