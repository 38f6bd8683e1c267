"""Offers a real llama.cpp all the service's tools, from which it must build a grammar."""

import argparse
import json
import urllib.error
import urllib.request
from pathlib import Path

import rig
from checks.companion.harness import llama_server, run_chat
from checks.verdict import expect


def refusal_of_max_length(url: str, max_length: int) -> str:
    """What the server says against a tool with this limit, or nothing if it takes the tool."""
    properties = {"notes": {"type": "string", "maxLength": max_length}}
    function = {"name": "note", "parameters": {"type": "object", "properties": properties}}
    body = {
        "messages": [{"role": "user", "content": "Hi"}],
        "tools": [{"type": "function", "function": function}],
    }
    headers = {"content-type": "application/json"}
    request = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode(), headers)
    try:
        urllib.request.urlopen(request, timeout=120).close()
    except urllib.error.HTTPError as error:
        return error.read().decode()
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check companion.llama_cpp", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("template", help="a chat template that has a place for tools")
    arguments = parser.parse_args()
    options = ["--chat-template-file", arguments.template, "--n-predict", "8"]

    with (
        rig.scratch() as folder,
        llama_server(arguments.model, options) as url,
        rig.replicas(1, {}) as [service],
    ):
        print(f"A maxLength of 2,000: {refusal_of_max_length(url, 2000) or 'accepted'}")
        # The window is stated as large so that no tool is left out or shortened.
        settings = {
            "MCP_URL": service.url,
            "OPENAI_BASE_URL": url,
            "COMPANION_CONTEXT_TOKENS": "100000",
        }
        shown = run_chat(folder, settings, ["Hi"])
    expect("the model answers with every tool on offer", "no answer" not in shown, shown)


main()
