"""A real Bluesky network on loopback, and accounts on it."""

import base64
import hmac
import json
import os
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import rig
from checks.calls import Json
from checks.verdict import expect, output

POSTS = "app.bsky.feed.post"
# The development network signs its tokens with this.
JWT_SECRET = b"jwt-secret"
# PostgreSQL will not run as root, which is all that the check's namespace has.
NOT_AS_ROOT = ["unshare", "--map-user=1000", "--map-group=1000"]


@contextmanager
def network(folder: Path) -> Iterator[str]:
    """Yields the PDS's address. Its servers bind every interface, so there must be only one."""
    output("ip", "link", "set", "lo", "up")
    links = json.loads(output("ip", "-json", "link", "show", "up"))
    expect("the check can reach only loopback", [it["ifname"] for it in links] == ["lo"], links)

    postgres_port, redis_port, pds_port, app_view_port = (str(rig.free_port()) for _ in range(4))
    data = folder / "postgres"
    output(*NOT_AS_ROOT, "initdb", "--no-sync", "--auth=trust", "--username=pg", "-EUTF8", data)
    postgres: list[str | Path] = [*NOT_AS_ROOT, "postgres", "-F", "-D", data, "-k", folder]
    redis: list[str | Path] = ["redis-server", "--port", redis_port, "--dir", folder, "--save", ""]
    packages = Path(os.environ["TRICKBOOK_TOOLS"], "atproto").resolve()
    script = Path(__file__).with_suffix(".mjs")
    node: list[str | Path] = ["node", script, packages, pds_port, app_view_port]
    environment = {
        "PATH": os.environ["PATH"],
        "TMPDIR": str(folder),
        "DB_POSTGRES_URL": f"postgresql://pg@127.0.0.1:{postgres_port}/postgres",
        "REDIS_HOST": f"127.0.0.1:{redis_port}",
    }

    def has_postgres() -> bool:
        probe = ["pg_isready", "--quiet", "--host=127.0.0.1", f"--port={postgres_port}"]
        return subprocess.run(probe, check=False).returncode == 0

    with (
        rig.running(rig.Process([*postgres, "-p", postgres_port], folder / "pg.log")) as database,
        rig.running(rig.Process(redis, folder / "redis.log")),
    ):
        database.wait_for("PostgreSQL", has_postgres)
        with rig.running(rig.Process(node, folder / "atproto.log", environment)) as servers:
            servers.wait_for("Bluesky", lambda: "is ready" in servers.log.read_text(), seconds=300)
            yield f"http://127.0.0.1:{pds_port}"
        database.terminate()


def expired_copy(token: str) -> str:
    """The same token as the PDS would have signed it, had its time run out."""

    def encode(data: bytes) -> str:
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    header, payload, _ = token.split(".")
    claims = json.loads(base64.urlsafe_b64decode(payload + "=="))
    signed = f"{header}.{encode(json.dumps({**claims, 'exp': claims['iat'] - 1}).encode())}"
    return f"{signed}.{encode(hmac.digest(JWT_SECRET, signed.encode(), 'sha256'))}"


def reference(record: Json) -> Json:
    return {"uri": record["uri"], "cid": record["cid"]}


class Account:
    def __init__(self, pds: str, name: str) -> None:
        self.pds, self.handle, self.token = pds, f"{name}.test", ""
        details = {"handle": self.handle, "email": f"{name}@test.com", "password": "a password"}
        created = self.call("com.atproto.server.createAccount", details)
        self.did, self.token = str(created["did"]), str(created["accessJwt"])

    def call(self, method: str, body: Json | bytes | None = None, **query: str) -> Json:
        kind = "image/png" if isinstance(body, bytes) else "application/json"
        headers = {"content-type": kind} if body else {}
        if self.token:
            headers["authorization"] = f"Bearer {self.token}"
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        url = f"{self.pds}/xrpc/{method}?{urllib.parse.urlencode(query)}"
        try:
            with urllib.request.urlopen(urllib.request.Request(url, data, headers)) as response:
                return dict(json.load(response))
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"{method}: {error.read().decode()}") from None

    def create(self, collection: str, fields: Json, hours_ago: int = 0) -> Json:
        created_at = (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()
        record = {"$type": collection, "createdAt": created_at, **fields}
        body = {"repo": self.did, "collection": collection, "record": record}
        if collection == "app.bsky.actor.profile":
            body["rkey"] = "self"
        return {**self.call("com.atproto.repo.createRecord", body), "value": record}

    def mention(self, other: "Account", text: str, hours_ago: int = 0, **fields: Json) -> Json:
        tag = f"@{other.handle}"
        feature = {"$type": "app.bsky.richtext.facet#mention", "did": other.did}
        facet = {"index": {"byteStart": 0, "byteEnd": len(tag)}, "features": [feature]}
        post = {"text": f"{tag} {text}", "facets": [facet], **fields}
        return self.create(POSTS, post, hours_ago)

    def records(self, collection: str) -> list[Json]:
        """The oldest first."""
        method = "com.atproto.repo.listRecords"
        page = self.call(method, repo=self.did, collection=collection, limit="100", reverse="true")
        return list(page["records"])

    def notifications(self) -> list[Json]:
        return list(self.call("app.bsky.notification.listNotifications")["notifications"])
