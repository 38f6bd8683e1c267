"""Runs `bluesky` against Bluesky's own PDS and AppView, in a network that has only loopback.

The model is scripted. A proxy between the bot and the PDS notes each request, and can keep an
answer from the bot or hand it a token that has expired.
"""

import base64
import json
import struct
import threading
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import rig
from checks.calls import Json
from checks.companion.atproto import POSTS, Account, expired_copy, network, reference
from checks.companion.harness import ScriptedModel, chat_environment, json_server
from checks.verdict import expect

PROFILES = "app.bsky.actor.profile"
SELF_LABELS = "com.atproto.label.defs#selfLabels"
FAMILY = "\N{MAN}\u200d\N{WOMAN}\u200d\N{GIRL}\u200d\N{BOY}"


def png() -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 8, 8, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(72))) + chunk(b"IEND")
    )


def calls(**arguments: Json) -> Json:
    functions = [{"name": name, "arguments": json.dumps(it)} for name, it in arguments.items()]
    return {"tool_calls": [{"id": it["name"], "function": it} for it in functions]}


def under(post: Json) -> Json:
    root = post["value"].get("reply", {}).get("root", reference(post))
    return {"root": root, "parent": reference(post)}


class Proxy(ThreadingHTTPServer):
    def __init__(self, pds: str) -> None:
        super().__init__(("127.0.0.1", 0), ProxyHandler)
        self.pds = pds
        self.answers: list[tuple[str, str]] = []
        self.gives_expired_token = False
        self.withholds_answer_to: bytes | None = None
        self.is_withholding = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def count(self, word: str) -> int:
        """Of the requests to a method, or of the errors with a name."""
        return sum(word in answer for answer in self.answers)

    def handle_error(self, *_: object) -> None:
        """A bot that is killed leaves its requests unread."""


class ProxyHandler(BaseHTTPRequestHandler):
    server: Proxy

    def forward(self) -> None:
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0))) or None
        kept = [name for name in ("authorization", "content-type") if name in self.headers]
        headers = {name: self.headers[name] for name in kept}
        request = urllib.request.Request(proxy.pds + self.path, body, headers, method=self.command)
        try:
            with urllib.request.urlopen(request) as response:
                status, answer = response.status, json.load(response)
        except urllib.error.HTTPError as error:
            status, answer = error.code, json.load(error)
        proxy.answers.append((self.path.split("?")[0].split(".")[-1], answer.get("error", "")))

        if "accessJwt" in answer and proxy.gives_expired_token:
            proxy.gives_expired_token = False
            answer["accessJwt"] = expired_copy(answer["accessJwt"])
        if body and proxy.withholds_answer_to and proxy.withholds_answer_to in body:
            proxy.withholds_answer_to = None
            proxy.is_withholding.set()
            threading.Event().wait()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def do_GET(self) -> None:
        self.forward()

    def do_POST(self) -> None:
        self.forward()

    def log_message(self, *_: object) -> None:
        pass


class Trial:
    def __init__(self, pds: str) -> None:
        self.proxy, self.model = Proxy(pds), ScriptedModel()
        names = ("pivot", "ana", "ben", "eve", "robot")
        self.pivot, self.ana, self.ben, self.eve, self.robot = (Account(pds, it) for it in names)
        self.pictures_seen: list[str] = []
        self.bot: rig.Process

    def answer(self, path: str, request: Json | None) -> Json | None:
        """Stands in for the chat, vision and image models."""
        if path.endswith("/images/generations"):
            return {"data": [{"b64_json": base64.b64encode(png()).decode()}]}
        if request and request["model"] == "eyes":
            self.pictures_seen.append(request["messages"][0]["content"][1]["image_url"]["url"])
        return self.model.answer(path, request)

    def wait_for(self, what: str, probe: Callable[[], object]) -> None:
        self.bot.wait_for(what, probe, seconds=60)

    def answers_to(self, post: Json) -> list[Json]:
        return [it for it in self.pivot.records(POSTS) if it["value"]["reply"] == under(post)]

    def answer_to(self, post: Json) -> Json:
        self.wait_for(f"an answer to {post['value']['text']!r}", lambda: self.answers_to(post))
        return self.answers_to(post)[0]

    def last_prompt(self) -> tuple[str, list[str]]:
        prompt = self.model.prompts.queue[-1]
        return json.dumps(prompt.request["messages"], ensure_ascii=False), prompt.tool_names()

    def profile(self) -> Json:
        return dict(self.pivot.records(PROFILES)[0]["value"])

    def prepare(self) -> list[Json]:
        """Returns the posts that must never be answered."""
        avatar = self.pivot.call("com.atproto.repo.uploadBlob", png())["blob"]
        owners = {"displayName": "Pivot", "description": "I ride.", "avatar": avatar}
        self.owners_profile = self.pivot.create(PROFILES, owners)["value"]
        self.robot.create(PROFILES, {"labels": {"$type": SELF_LABELS, "values": [{"val": "bot"}]}})
        self.pivot.create("app.bsky.graph.block", {"subject": self.eve.did})
        backlog = self.ana.mention(self.pivot, "from before the first start")
        rig.wait_until("the backlog to be indexed", self.pivot.notifications)
        return [backlog]

    def check_login(self) -> None:
        self.answer_to(self.ana.mention(self.pivot, "hello"))
        counts = [
            self.proxy.count(it) for it in ("createSession", "ExpiredToken", "refreshSession")
        ]
        expect("an expired token is refreshed, with no new login", counts == [1, 1, 1], counts)

    def check_profile(self, line: str) -> None:
        labels = {"$type": SELF_LABELS, "values": [{"val": "bot"}]}
        wanted = {**self.owners_profile, "description": f"I ride.\n{line}", "labels": labels}
        expect(f"the profile says {line}, and has lost nothing", self.profile() == wanted)

    def check_thread_and_kill(self) -> None:
        first = f"{FAMILY * 100} @ben.test https://example.org/é #ollie"
        self.model.script = [{"content": f"{first}\n\n{'é' * 290}\n\n{'🏄🏽' * 301}"}]
        self.proxy.withholds_answer_to = ("é" * 290).encode()
        mention = self.ana.mention(self.pivot, "tell me all")
        before = len(self.pivot.records(POSTS))
        self.wait_for("the second post", self.proxy.is_withholding.is_set)
        self.bot.kill()
        self.bot.start()

        thread = [self.answer_to(mention)]
        for _ in range(3):
            thread.append(self.answer_to(thread[-1]))
        texts = [post["value"]["text"] for post in thread]
        expect("a long reply is a thread", texts == [first, "é" * 290, "🏄🏽" * 300, "🏄🏽"], texts)
        is_once = len(self.pivot.records(POSTS)) == before + 4
        expect("a kill repeats no post", is_once and self.proxy.count("InvalidSwap") == 1)
        expect("a restart needs no new login", self.proxy.count("createSession") == 1)

        spans = [facet["index"] for facet in thread[0]["value"]["facets"]]
        marked = [first.encode()[it["byteStart"] : it["byteEnd"]].decode() for it in spans]
        expect("facets mark their words", marked == first.split()[1:], marked)
        self.wait_for("Ben to be told", self.ben.notifications)
        expect(
            "the AppView tells whoever is tagged",
            self.ben.notifications()[0]["reason"] == "mention",
        )

    def check_context(self) -> None:
        ours = self.answer_to(self.ana.mention(self.pivot, "from a slow clock", hours_ago=5))
        self.wait_for("Ana to be told", lambda: ours["uri"] in json.dumps(self.ana.notifications()))
        self.answer_to(self.ana.create(POSTS, {"text": "and then?", "reply": under(ours)}))
        _, tools = self.last_prompt()
        expect("a backdated post and a reply are answered, with writes", "log_session" in tools)

        bens = self.ben.create(POSTS, {"text": "Burnside is dry today"})
        quote = {"$type": "app.bsky.embed.record", "record": reference(bens)}
        self.model.script = [calls(search_posts={"query": "Burnside"})]
        for way, fields in (
            ("found", {}),
            ("above", {"reply": under(bens)}),
            ("quoted", {"embed": quote}),
        ):
            self.answer_to(self.ana.mention(self.pivot, "any news?", 0, **fields))
            said, tools = self.last_prompt()
            is_shown = said.count("Burnside is dry today") == 1
            expect(
                f"a post that is {way} is shown, with no writes",
                is_shown and "log_session" not in tools,
                said,
            )

    def check_reactions(self) -> Json:
        """Returns the post that got no words."""
        self.model.script = [calls(like_post={}, repost_post={}, follow_author={}, ignore_post={})]
        post = self.ben.mention(self.pivot, "landed it")
        wanted = {"like", "repost", "follow"}
        self.wait_for(
            "reactions", lambda: wanted <= {it["reason"] for it in self.ben.notifications()}
        )
        self.model.script = [calls(follow_author={})]
        self.answer_to(self.ben.mention(self.pivot, "follow me"))
        self.answer_to(self.ben.mention(self.pivot, "thanks"))
        follows = self.pivot.records("app.bsky.graph.follow")
        expect("it likes, reposts, and follows once", len(follows) == 1, follows)
        return post

    def check_pictures(self) -> None:
        image = {"image": self.ana.call("com.atproto.repo.uploadBlob", png())["blob"], "alt": ""}
        media = {"$type": "app.bsky.embed.images", "images": [image]}
        quote = {"record": reference(self.ben.records(POSTS)[0])}
        both = {"$type": "app.bsky.embed.recordWithMedia", "record": quote, "media": media}
        self.answer_to(self.ana.mention(self.pivot, "look", embed=both))
        expect("a post that is quoted beside a picture is shown", "is dry" in self.last_prompt()[0])
        self.model.script = [calls(send_picture={"description": "a bowl"})]
        drawn = self.answer_to(self.answer_to(self.ana.mention(self.pivot, "look", embed=media)))
        are_jpeg = [it.startswith("data:image/jpeg;base64,/9j/") for it in self.pictures_seen]
        expect("pictures come from the image service", are_jpeg == [True, True], self.pictures_seen)
        expect("a picture is posted", drawn["value"]["embed"]["images"][0]["alt"] == "a bowl")


def run(trial: Trial, folder: Path, settings: dict[str, str]) -> None:
    unanswered = trial.prepare()
    password = trial.pivot.call("com.atproto.server.createAppPassword", {"name": "bot"})["password"]
    settings |= {
        "BLUESKY_SERVICE": f"http://127.0.0.1:{trial.proxy.server_port}",
        "BLUESKY_HANDLE": trial.pivot.handle,
        "BLUESKY_APP_PASSWORD": password,
        "BLUESKY_POLL_SECONDS": "1",
    }
    trial.proxy.gives_expired_token = True
    environment = chat_environment(folder / "bot", settings)
    trial.bot = rig.Process([rig.binary(), "bluesky"], folder / "bot.log", environment)
    with rig.running(trial.bot) as bot:
        trial.wait_for("the bot to poll", lambda: "polling Bluesky" in bot.log.read_text())
        unanswered += [it.mention(trial.pivot, "hello") for it in (trial.eve, trial.robot)]
        trial.check_login()
        trial.check_profile("🟢 Online")
        trial.check_thread_and_kill()
        trial.check_context()
        unanswered.append(trial.check_reactions())
        trial.check_pictures()
        expect("SIGTERM ends it well", bot.terminate() == 0, bot.log.read_text())
    trial.check_profile("🔴 Offline")
    answers = [answer for post in unanswered for answer in trial.answers_to(post)]
    expect("the backlog, a blocked person, a bot and an ignored post get no reply", not answers)
    expect("there was one login in all", trial.proxy.count("createSession") == 1)


def main() -> None:
    with rig.scratch() as folder, network(folder) as pds, rig.replicas(1, {}) as [service]:
        trial = Trial(pds)
        with json_server(trial.answer) as model_url:
            settings = {
                "MCP_URL": service.url,
                "MCP_EMBEDDINGS": "false",
                "OPENAI_BASE_URL": model_url,
                "COMPANION_CONTEXT_TOKENS": "64000",
                "COMPANION_VISION_MODEL": "eyes",
                "COMPANION_IMAGE_MODEL": "brush",
            }
            run(trial, folder, settings)


main()
