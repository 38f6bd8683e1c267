"""Installs examples/ingress.yaml behind a real Traefik, uses it, and restarts it under load."""

import asyncio
import itertools
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import jwt
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import rig
from checks.calls import CallFailed, Connection, Json
from checks.kubernetes.api import CHART, api_server
from checks.kubernetes.node import Node, enter_pod_network, node
from checks.verdict import expect, output

HOST = "mcp.example.com"
PORT = 8000
SECRET = secrets.token_hex()
DEPLOYMENT = "deployment/trickbook-mcp"
CLIENTS = 6
TRAEFIK = [
    "traefik",
    f"--entrypoints.web.address=127.0.0.1:{PORT}",
    "--providers.kubernetesingress",
    "--global.checknewversion=false",
]


def headers_of(rider: str) -> dict[str, str]:
    token = jwt.encode({"userId": rider, "exp": int(time.time()) + 3600}, SECRET)
    return {"host": HOST, "authorization": f"Bearer {token}"}


def status_of(method: str, url: str, host: str, body: Json | None = None) -> int:
    return httpx2.request(method, url, headers={"host": host}, json=body).status_code


def install(mongodb_uri: str) -> None:
    secret = [f"--from-literal=MONGODB_URI={mongodb_uri}", f"--from-literal=JWT_SECRET={SECRET}"]
    output("kubectl", "create", "secret", "generic", "trickbook-mcp", *secret)
    ingress_class = """
        apiVersion: networking.k8s.io/v1
        kind: IngressClass
        metadata: {name: traefik}
        spec: {controller: traefik.io/ingress-controller}
    """
    output("kubectl", "create", "--filename=-", stdin=ingress_class)
    values: list[str | Path] = ["--values", CHART / "examples/ingress.yaml"]
    # No token is this provider's. Naming one is what makes the service publish its metadata.
    values += ["--set", "auth.jwt.issuer=http://127.0.0.1:1"]
    output("helm", "install", "trickbook-mcp", CHART, *values)
    output("kubectl", "rollout", "status", DEPLOYMENT, "--timeout=5m")


async def journey() -> None:
    """With the official Python SDK."""
    async with (
        httpx2.AsyncClient(headers=headers_of("sam"), timeout=30) as http,
        Client(streamable_http_client(f"http://127.0.0.1:{PORT}/mcp", http_client=http)) as client,
    ):

        async def call(tool: str, **arguments: object) -> Json:
            result = await client.call_tool(tool, arguments)
            if result.is_error:
                raise CallFailed(tool, result.content)
            return dict(result.structured_content)

        tools = {tool.name for tool in (await client.list_tools()).tools}
        expect("the SDK lists the tools", "create_tricklist" in tools)
        found = await call("search_trickipedia", search="kickflip", category="skateboarding")
        trick = found["results"][0]["name"]
        goals = {"title": "Goals", "sport": "skateboarding", "idempotency_key": "goals"}
        made = [await call("create_tricklist", **goals) for _ in range(3)]
        expect("a repeated key is replayed", [it["replayed"] for it in made] == [False, True, True])
        await call("add_trick_to_list", list_name="Goals", trick_name=trick, sport="skateboarding")
        await call("update_trick_status", trick_name=trick, status="Complete")
        await call("remember_user_info", fact="Rides a 52 mm wheel")
        books = [await call("get_user_tricklists") for _ in range(3)]
        expect("each read sees the last write", all(it["lists"][0]["completed"] for it in books))
        expect("the fact is recalled", (await call("recall_user_info", query="wheel"))["facts"])


def expect_only_mcp_to_be_routed(pods: Node) -> None:
    origin = f"http://127.0.0.1:{PORT}"
    expect("a call with no token gets 401", status_of("POST", f"{origin}/mcp", HOST, {}) == 401)
    metadata = f"{origin}/.well-known/oauth-protected-resource"
    found = {status_of("GET", url, HOST) for url in (metadata, f"{metadata}/mcp")}
    expect("the OAuth metadata is routed", found == {200}, found)
    links = httpx2.get(f"{origin}/mcp/links", headers=headers_of("sam"))
    expect("a rider's links are routed", links.json() == {"links": []}, links.text)
    routed = {status_of("GET", origin + path, HOST) for path in ("/metrics", "/status", "/ready")}
    expect("nothing else is routed", routed == {404}, routed)
    pod = next(iter(pods.pods.values()))
    address = pod.address
    trusted = (pod.process.env or {}).get("MCP_TRUSTED_PROXIES", "")
    expect("the pods trust the cluster's proxies", "10.0.0.0/8" in trusted, trusted)
    for host, status in [("trickbook-mcp.trickbook.svc:9101", 200), ("other.example", 403)]:
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        headers = {**headers_of("sam"), "host": host}
        got = httpx2.post(f"http://{address}:9101/mcp", headers=headers, json=ping).status_code
        expect(f"a pod answers Host {host} with {status}", got == status, got)


def load(rider: str, stop: threading.Event) -> list[str]:
    """Each call's outcome."""
    connection, headers, outcomes = Connection(PORT), headers_of(rider), []
    calls: list[tuple[str, Json]] = [
        ("search_trickipedia", {"search": "ollie"}),
        ("remember_user_info", {"count_interaction": True}),
        ("get_user_tricklists", {}),
    ]
    for tool, arguments in itertools.cycle(calls):
        if stop.wait(0.025):
            break
        try:
            connection.call(tool, arguments, {**headers, "idempotency-key": secrets.token_hex()})
            outcomes.append("ok")
        except CallFailed as failure:
            outcomes.append(str(failure))
    return outcomes


def expect_restart_to_fail_no_call(pods: Node) -> None:
    old, stop = list(pods.pods.values()), threading.Event()
    with ThreadPoolExecutor(CLIENTS) as clients:
        loads = [clients.submit(load, f"rider-{number}", stop) for number in range(CLIENTS)]
        try:
            output("kubectl", "rollout", "restart", DEPLOYMENT)
            output("kubectl", "rollout", "status", DEPLOYMENT, "--timeout=5m")
            rig.wait_until("old pods", lambda: all(pod.exit_status is not None for pod in old))
        finally:
            stop.set()
    outcomes = [outcome for client in loads for outcome in client.result()]
    failed = [outcome for outcome in outcomes if outcome != "ok"]
    expect(f"a rolling restart failed none of {len(outcomes)} calls", not failed, failed[:20])
    expect("the old pods exited with 0", [pod.exit_status for pod in old] == [0, 0, 0])
    expect("all six pods served", pods_that_served(pods) == 6)


def pods_that_served(pods: Node) -> int:
    return sum('"tools/call"' in pod.process.log.read_text() for pod in pods.pods.values())


def main() -> None:
    enter_pod_network()
    with rig.replica_set() as mongo, api_server() as api, node(api) as pods, rig.scratch() as logs:
        output(rig.binary(), "seed", "--mongodb-uri", mongo.uri, "--mongodb-database=TrickList2")
        install(mongo.uri)
        with rig.running(rig.Process(TRAEFIK, logs / "traefik.log")) as traefik:
            traefik.wait_for("a route", is_routed)
            asyncio.run(journey())
            expect("the journey crossed three replicas", pods_that_served(pods) == 3)
            expect_only_mcp_to_be_routed(pods)
            expect_restart_to_fail_no_call(pods)


def is_routed() -> bool:
    try:
        return status_of("GET", f"http://127.0.0.1:{PORT}/mcp", HOST) == 405
    except httpx2.TransportError:
        return False


main()
