from dataclasses import replace

import pytest

from tests.campaign.helpers import NORTH, SOUTH, Host


@pytest.fixture
def host(table):
    table.services, table.can_post = replace(table.services, real_time=Host()), True
    return table.services.real_time


@pytest.fixture
async def world(table):
    for line in (
        "/calendar set preset:tillers",
        "/table import name:Fen rows:1-3 Eels; 4-6 A SECRET hag",
        "/zone set name:Old Fen rate:2 night_rate:3 table:fen climate:wetland",
        "/zone enter name:old fen",
        "/event add name:Eclipse when:day 6 noon public:true",
        "/event add name:SECRET coup when:day 9 noon",
        "/supply set name:rations amount:99",
        "/world create name:The Marches",
    ):
        await table(line, **NORTH)
    await table("/world join name:the marches party:Red Company", **SOUTH)
    await table("/zone enter name:old fen", **SOUTH)


@pytest.fixture
async def deputy(table, world):
    await table("/campaign gm add:deputy", **SOUTH)
