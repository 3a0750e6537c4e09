"""The objects that Discord sends."""

import datetime
import itertools
import time

from tests.standin import rules

APP, GUILD, CHANNEL, USER = (10**17 + n for n in (1, 2, 3, 4))
MEMBER_PERMS = 1 << 10 | 1 << 11 | 1 << 14 | 1 << 15 | 1 << 31 | 1 << 38
ODDLY_NAMED = range(900, 1000)  # users with the longest name that Discord allows, all markup
STAMP = "2026-01-01T00:00:00+00:00"
_IN_A_SERVER, _IN_THE_BOTS_CHAT, _IN_ANOTHER_CHAT = 0, 1, 2
_VALUE_TYPES = {3: (str,), 4: (int,), 5: (bool,), 10: (int, float)}
_HAS_SNAPSHOT = 1 << 14
_IN_A_SNAPSHOT = ("type", "content", "embeds", "attachments", "timestamp", "edited_timestamp", "flags")
_count = itertools.count(1)


def snowflake(age=0):
    return str((int((time.time() - age) * 1000) - 1420070400000) << 22 | next(_count) % (1 << 22))


def timestamp():
    return datetime.datetime.now(datetime.UTC).isoformat()


def gateway_url(origin):
    return f"ws{origin.removeprefix('http')}/gateway"


def user(id, **more):
    more["global_name"] = f"{'*' * 29}{id}" if id in ODDLY_NAMED else None
    return {"id": str(id), "username": f"user{id % 1000}", "discriminator": "0", "avatar": None, **more}


def application():
    return {
        "id": str(APP),
        "name": "bot",
        "description": "",
        "icon": None,
        "verify_key": "",
        "flags": 0,
        "bot_public": True,
        "bot_require_code_grant": False,
        "owner": user(USER),
        "approximate_guild_count": 1,
        "integration_types_config": {"0": {}, "1": {}},
    }


def guild(id):
    """Make a middling server, with channels and roles that a bot may or may not keep in memory."""
    return {
        "id": str(id),
        "name": "Stand-in",
        "unavailable": False,
        "member_count": 2,
        "roles": [{"id": str(id + n), "name": f"role {n}", "permissions": "0"} for n in range(15)],
        "channels": [{"id": str(id + n), "type": 0, "name": f"room-{n}", "position": n} for n in range(30)],
    }


def message(channel, flags):
    return {
        "id": snowflake(),
        "channel_id": str(channel),
        "author": user(APP, bot=True),
        "type": 20,
        "content": "",
        "embeds": [],
        "components": [],
        "attachments": [],
        "flags": flags,
        "timestamp": STAMP,
        "edited_timestamp": None,
        "tts": False,
        "pinned": False,
        "mention_everyone": False,
        "mentions": [],
        "mention_roles": [],
    }


def forwarded(content, *attachments):
    """Make a user's forward. All that it shows is in a snapshot, which has no id and no author."""
    original = {**message(CHANNEL, 0), "type": 0, "content": content, "attachments": list(attachments)}
    snapshot = {key: original[key] for key in _IN_A_SNAPSHOT}
    return {
        **message(CHANNEL, _HAS_SNAPSHOT),
        "type": 0,
        "author": user(USER),
        "message_reference": {"type": 1, "message_id": original["id"], "channel_id": str(CHANNEL)},
        "message_snapshots": [{"message": snapshot}],
    }


def interaction(type, data, asker, guild, channel, parent, permissions, user_install, age, kind=None):
    id, place = snowflake(age), {"id": str(channel), "type": 1}
    if guild:
        context = _IN_A_SERVER
    elif user_install:
        context = _IN_ANOTHER_CHAT
    else:
        context = _IN_THE_BOTS_CHAT
    event = {
        "id": id,
        "application_id": str(APP),
        "type": type,
        "data": data,
        "token": f"t{id}",
        "version": 1,
        "channel": place,
        "channel_id": str(channel),
        "locale": "en-US",
        "entitlements": [],
        "app_permissions": str(MEMBER_PERMS),
        "attachment_size_limit": rules.FILE_LIMIT,
        "context": context,
        "authorizing_integration_owners": {"1": str(asker)} if user_install else {"0": str(guild or 0)},
    }
    if guild:
        place.update(type=0, name="table", position=0, guild_id=str(guild))
        event.update(
            guild_id=str(guild),
            guild={"id": str(guild), "locale": "en-US", "features": []},
            member={"user": user(asker), **_member(permissions)},
        )
    else:
        event["user"] = user(asker)
    if kind:  # Discord promises no more of a channel than this
        event["channel"] = {"id": str(channel), "type": kind, "parent_id": parent and str(parent)}
    elif parent:
        place.update(
            type=11,
            parent_id=str(parent),
            owner_id=str(asker),
            message_count=0,
            member_count=1,
            thread_metadata={"archived": False, "auto_archive_duration": 60, "archive_timestamp": STAMP},
        )
    return event


def _member(permissions):
    return {"roles": [], "flags": 0, "joined_at": STAMP, "permissions": str(permissions)}


def command_data(synced, command, values, upload, focused=None):
    """Build a command's data from its form as synced. Raises ValueError for what the Discord client would not send."""
    root, *path = command.split()
    node = synced[root]
    data = level = {"id": node["id"], "name": root, "type": 1, "resolved": {}}
    for name in path:
        node = {each["name"]: each for each in node.get("options", []) if each["type"] in (1, 2)}[name]
        level["options"] = [{"name": name, "type": node["type"]}]
        level = level["options"][0]
    declared = {each["name"]: each for each in node.get("options", [])}
    needed = {name for name, each in declared.items() if each["type"] in (1, 2) or each.get("required")}
    if not focused and (missing := needed - set(values)):
        raise ValueError(f"/{command} needs {missing}")
    level["options"] = []
    for name, value in values.items():
        kind = declared[name]["type"]
        if kind == 11:
            attachment = {**upload(value[1]), "filename": value[0]}
            value = attachment["id"]
            data["resolved"].setdefault("attachments", {})[value] = attachment
        elif kind == 6:
            data["resolved"].setdefault("users", {})[str(value)] = user(value)
            value = str(value)
        elif not focused and not _is_valid(value, declared[name]):
            raise ValueError(f"{name}: the Discord client would refuse {value!r}")
        level["options"].append({"name": name, "type": kind, "value": value, "focused": name == focused})
    return data


def _is_valid(value, option):
    if type(value) not in _VALUE_TYPES[option["type"]]:
        return False
    size, key = (len(value), "length") if isinstance(value, str) else (value, "value")
    choices = [each["value"] for each in option.get("choices") or []] or [value]
    return option.get(f"min_{key}", size) <= size <= option.get(f"max_{key}", size) and value in choices


def filled(component, values):
    if component["type"] == 18:
        return {"type": 18, "component": filled(component["component"], values)}
    id = component["custom_id"]
    return {"type": component["type"], "custom_id": id, "value": values.get(id, "")}
