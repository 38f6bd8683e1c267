"""Runs the documented calendar, web search and file servers through `chat`, all on loopback.

The MCP servers and the CalDAV server are real. The model is scripted, and a stand-in answers for
SearXNG, which would need the internet.
"""

import json
import re
import subprocess
import urllib.request
from pathlib import Path

import rig
from checks.calls import Json
from checks.companion.harness import ScriptedModel, chat_environment, json_server
from checks.verdict import expect

DOCS = rig.ROOT / "docs/companion/servers.md"
CALENDAR = "/ana/riding/"
DAY = {"calendarUrl": CALENDAR, "start": "2030-06-01T10:00:00Z", "end": "2030-06-01T12:00:00Z"}


def documented_config() -> Json:
    """The page's example, with each `npx -y PACKAGE` replaced by the program that is installed."""
    config: Json = json.loads(re.findall(r"```json\n(.*?)```", DOCS.read_text(), re.DOTALL)[0])
    programs = {"calendar": "caldav-mcp", "web": "mcp-searxng", "files": "mcp-server-filesystem"}
    for name, server in config["mcpServers"].items():
        server["command"], server["args"] = programs[name], server["args"][2:]
    return config


def searxng(path: str, _body: Json | None) -> Json | None:
    result = {"title": "Harbour Bowl reopens", "url": "https://news.example/", "content": "Today"}
    return {"results": [{**result, "score": 1}]} if path.startswith("/search") else None


def call(name: str, arguments: Json) -> Json:
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"id": name, "function": function}]}


def start_radicale(folder: Path, port: int) -> rig.Process:
    options = [f"--hosts=127.0.0.1:{port}", f"--storage-filesystem-folder={folder / 'calendars'}"]
    return rig.Process(["radicale", "--config=", "--auth-type=none", *options], folder / "log")


def main() -> None:
    model, port = ScriptedModel(), rig.free_port()
    caldav = f"http://127.0.0.1:{port}"
    with (
        rig.scratch() as folder,
        rig.running(start_radicale(folder, port)) as radicale,
        rig.replicas(1, {}) as [service],
        json_server(model.answer) as model_url,
        json_server(searxng) as search_url,
    ):
        radicale.wait_for("Radicale", lambda: rig.answers_ok(caldav))
        login = {"Authorization": "Basic YW5hOmFuYQ=="}
        make = urllib.request.Request(caldav + CALENDAR, method="MKCALENDAR", headers=login)
        urllib.request.urlopen(make).close()
        plan = folder / "riding/plan.txt"
        plan.parent.mkdir()
        plan.write_text("Saturday: the bowl")
        (folder / ".mcp.json").write_text(json.dumps(documented_config()))

        model.script = [
            call("calendar__create-event", {**DAY, "summary": "Bowl session"}),
            call("calendar__list-events", DAY),
            call("web__searxng_web_search", {"query": "harbour bowl"}),
            call("files__read_text_file", {"path": str(plan)}),
        ]
        settings = {
            "MCP_URL": service.url,
            "MCP_EMBEDDINGS": "false",
            "OPENAI_BASE_URL": model_url,
            "COMPANION_MCP_CONFIG": str(folder / ".mcp.json"),
            "HOME": str(folder),
            "CALDAV_URL": caldav,
            "CALDAV_USER": "ana",
            "CALDAV_PASSWORD": "ana",
            "SEARXNG_URL": search_url,
        }
        environment = chat_environment(folder, settings)
        command = [str(rig.binary()), "chat"]
        shown = subprocess.check_output(command, env=environment, input="go\nyes\n", text=True)

    messages = list(model.prompts.queue)[-1].request["messages"]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    expect("only the calendar's write asks for a yes", shown.count("[y/N]") == 1, shown)
    expect("the calendar has the new event", "Bowl session" in results[1], results)
    expect("the search comes back", "Harbour Bowl reopens" in results[2], results)
    expect("the file is read", results[3] == "Saturday: the bowl", results)


main()
