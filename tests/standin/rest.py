"""The REST API, as far as interactions and posts use it. Any other route is listed in `problems`."""

import asyncio
import json
import re
import time
from dataclasses import dataclass, field

from aiohttp import web

from tests.standin import payloads, rules

API = "/api/v10"
NO_PREVIEWS, EPHEMERAL, LOADING = 4, 64, 128
DROPPED = 0  # in place of a status: the connection breaks


@dataclass
class Reply:
    channel: int
    source: dict | None = None  # the message whose button was pressed
    sent: float = field(default_factory=time.monotonic)
    ack_s: float | None = None
    done_s: float | None = None
    deferred: bool = False
    messages: list = field(default_factory=list)  # the original, then follow-ups
    files: dict = field(default_factory=dict)
    choices: list | None = None
    modal: dict | None = None
    problems: list = field(default_factory=list)  # requests that were refused, and time-outs
    acked: asyncio.Event = field(default_factory=asyncio.Event, repr=False)
    done: asyncio.Event = field(default_factory=asyncio.Event, repr=False)

    @property
    def text(self):
        return "\n".join(each["content"] for each in self.messages)

    @property
    def ephemeral(self):
        return bool(self.messages and self.messages[-1]["flags"] & EPHEMERAL)

    def finish(self):
        self.done_s = time.monotonic() - self.sent
        self.done.set()


@dataclass
class Fault:
    """The answer to the next request about an interaction, or the next post."""

    status: int
    code: int = 0
    takes_effect: bool = False
    route: str = ""  # a pattern for the method and path that it waits for


def _json(data, status=200, **headers):
    # discord.py compares Content-Type with ==, so json_response's "; charset=utf-8" breaks it.
    body = json.dumps(data).encode()
    return web.Response(body=body, status=status, content_type="application/json", headers=headers)


class Rest:
    def __init__(self, shards, requests):
        self.commands, self.replies, self.uploads = {}, {}, {}
        self.problems, self.faults, self.requests = [], [], requests
        self.identifies_at_once, self.gateway_is_down = 16, False
        self.identifies_left = 1000
        self.rejects_token = self.rejects_files = self.rejects_user_install = False
        self.posts, self.barred = [], {}  # barred: by channel, the status and code that refuse a post
        self.nonce_seconds, self.shows_history = 300, True
        self.application = payloads.application()
        self.origin, self.shards = None, shards

    def routes(self):
        message = API + "/webhooks/{app}/{token}/messages/{message}"
        return [
            web.get("/cdn/{id}", self._download),
            web.put(API + "/applications/{app}/commands", self._sync),
            web.post(API + "/interactions/{id}/{token}/callback", self._faulty(self._callback)),
            web.post(API + "/webhooks/{app}/{token}", self._faulty(self._webhook)),
            web.get(message, self._webhook),
            web.patch(message, self._faulty(self._webhook)),
            web.delete(message, self._delete),
            web.post(API + "/channels/{channel}/messages", self._faulty(self._post)),
            web.get(API + "/channels/{channel}/messages", self._history),
            web.route("*", "/{path:.*}", self._other),
        ]

    def upload(self, content):
        """Bytes of None make a link that has expired."""
        id = payloads.snowflake()
        self.uploads[id], url = content, f"{self.origin}/cdn/{id}"
        return {"id": id, "size": len(content or b"."), "url": url, "proxy_url": url}

    def _faulty(self, handler):
        async def handle(request):
            if not (self.faults and re.match(self.faults[0].route, f"{request.method} {request.path}")):
                return await handler(request)
            fault = self.faults.pop(0)
            await (handler(request) if fault.takes_effect else request.read())
            if fault.status == DROPPED:
                request.transport.abort()
            # With no Via header, discord.py takes a 429 for a ban.
            return _json(
                {"code": fault.code, "message": "", "retry_after": 0.1}, fault.status or 500, Via="1.1"
            )

        return handle

    async def _other(self, request):
        limit = {
            "total": 1000,
            "remaining": self.identifies_left,
            "reset_after": 200,
            "max_concurrency": self.identifies_at_once,
        }
        gateway = {
            "url": payloads.gateway_url(self.origin),
            "shards": self.shards,
            "session_start_limit": limit,
        }
        known = {
            f"{API}/users/@me": payloads.user(payloads.APP, bot=True),
            f"{API}/oauth2/applications/@me": self.application,
            f"{API}/gateway/bot": gateway,
            f"{API}/applications/{self.application['id']}/commands": list(self.commands.values()),
        }
        if self.rejects_token:
            return _json({"code": 0, "message": "401: Unauthorized"}, 401)
        if self.gateway_is_down and request.path.endswith("/gateway/bot"):
            return _json({"code": 0, "message": "Service Unavailable"}, 503)
        if request.method == "GET" and request.path in known:
            return _json(known[request.path])
        return self._refuse(None, 404, 0, f"not modelled: {request.method} {request.path}")

    async def _download(self, request):
        content = self.uploads[request.match_info["id"]]
        return web.Response(body=content, status=404 if content is None else 200)

    async def _sync(self, request):
        body, _ = await self._body(request)
        if self.rejects_user_install and any(1 in each["integration_types"] for each in body):
            return _json({"code": 50035, "message": "Invalid Form Body"}, 400)
        if problems := rules.command_problems(body):
            return self._refuse(None, 400, 50035, "; ".join(problems))
        added = {"application_id": str(payloads.APP), "version": "1"}
        self.commands = {
            each["name"]: {"description": "", **each, **added, "id": payloads.snowflake()} for each in body
        }
        return _json(list(self.commands.values()))

    async def _callback(self, request):
        reply = self.replies[request.match_info["token"]]
        body, files = await self._body(request)
        elapsed, kind, data = time.monotonic() - reply.sent, body["type"], body.get("data") or {}
        if reply.acked.is_set():
            return self._refuse(reply, 400, 40060, "Interaction has already been acknowledged")
        if elapsed > 3:
            return self._refuse(reply, 404, 10062, "Unknown interaction")
        if (refusal := self._check(reply, data, files, new=kind == 4)) is not None:
            return refusal
        reply.ack_s, reply.deferred = elapsed, kind in (5, 6)
        reply.acked.set()
        if kind in (4, 5):
            reply.messages.append(payloads.message(reply.channel, data.get("flags", 0) | LOADING))
        elif kind in (6, 7):
            reply.messages.append(reply.source or payloads.message(reply.channel, 0))
        reply.choices, reply.modal = data.get("choices"), data if kind == 9 else None
        answer = {"interaction": {"id": request.match_info["id"], "type": 2}}
        if reply.messages:
            answer["interaction"]["response_message_id"] = reply.messages[0]["id"]
        if kind == 7:
            reply.messages[0]["edited_timestamp"] = payloads.timestamp()
        if kind in (4, 7):
            answer["resource"] = {"type": kind, "message": self._write(reply, reply.messages[0], data, files)}
        elif not reply.deferred:
            reply.finish()
        return _json(answer)  # discord.py asks with_response=1 and needs this body, not a 204

    async def _webhook(self, request):
        reply, target = self.replies[request.match_info["token"]], request.match_info.get("message")
        if not reply.acked.is_set() or time.monotonic() - reply.sent > 900:
            if request.method == "GET":  # a fair question
                return _json({"code": 10015, "message": "Unknown Webhook"}, 404)
            return self._refuse(reply, 404, 10015, "Unknown Webhook")
        message = _find(reply, target)
        if target and not message:
            return self._refuse(reply, 404, 10008, "Unknown Message")
        if request.method == "GET":
            return _json(message)
        body, files = await self._body(request)
        if (refusal := self._check(reply, body, files, new=not target)) is not None:
            return refusal
        # Straight after a defer, a follow-up is an edit.
        if not target and not (message and message["flags"] & LOADING):
            reply.messages.append(message := payloads.message(reply.channel, body.get("flags", 0)))
        if target:
            message["edited_timestamp"] = payloads.timestamp()
        return _json(self._write(reply, message, body, files))

    async def _post(self, request):
        (body, _), channel, now = (
            await self._body(request),
            int(request.match_info["channel"]),
            time.monotonic(),
        )
        if channel in self.barred:
            return _json({"code": self.barred[channel][1], "message": ""}, self.barred[channel][0])
        if (refusal := self._check(None, body, {}, new=True)) is not None:
            return refusal
        if len(body.get("nonce", "")) > 25:
            return self._refuse(None, 400, 50035, "a nonce over 25 characters")
        for each in self.posts if body.get("enforce_nonce") else ():
            if each["nonce"] == body["nonce"] and now - each["at"] < self.nonce_seconds:
                return _json(each)
        self.posts.append({**payloads.message(channel, 0), **body, "type": 0, "at": now})
        return _json(self.posts[-1])

    async def _history(self, request):
        channel = request.match_info["channel"]
        older = {**payloads.message(channel, 0), "id": "1", "author": payloads.user(payloads.USER)}
        posts = [each for each in self.posts if each["channel_id"] == channel]
        return _json([*reversed(posts), older] if self.shows_history else [])

    async def _delete(self, request):
        reply = self.replies[request.match_info["token"]]
        if not (message := _find(reply, request.match_info["message"])):
            return self._refuse(reply, 404, 10008, "Unknown Message")
        reply.messages.remove(message)
        return web.Response(status=204)

    async def _body(self, request):
        if request.content_type == "application/json":
            body, files = await request.json(), {}
        else:
            form = await request.post()
            body = json.loads(form["payload_json"])
            files = {p.filename: p.file.read() for p in form.values() if isinstance(p, web.FileField)}
        self.requests.append((request.method, request.path, body))
        return body, files

    def _check(self, reply, data, files, *, new):
        if files and self.rejects_files:
            return _json({"code": 40005, "message": "Request entity too large"}, 413)
        if problems := rules.message_problems(data, files, new=new):
            return self._refuse(reply, 400, 50035, "; ".join(problems))
        return None

    def _write(self, reply, message, data, files):
        message.update({key: data[key] for key in ("content", "components") if data.get(key) is not None})
        message["flags"] = message["flags"] & ~LOADING | data.get("flags", 0) & NO_PREVIEWS
        reply.files.update(files)
        # A reply that goes as a follow-up first puts this in the response.
        if data.get("content") != "Answering separately.":
            reply.finish()
        return message

    def _refuse(self, reply, status, code, text):
        self.problems.append(f"{code} {text}")
        if reply:
            reply.problems.append(self.problems[-1])
        return _json({"code": code, "message": text}, status)


def _find(reply, id):
    """Return the message of that id, else the original, if one is left."""
    return next((each for each in reply.messages if each["id"] == id), next(iter(reply.messages), None))
