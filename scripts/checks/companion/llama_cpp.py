"""Has a real llama.cpp build its grammar from all the tools that the companion offers.

When it cannot, it only logs that, and answers with no grammar. So this reads its log.
"""

import argparse
import json
import urllib.error
import urllib.request
from pathlib import Path

import rig
from checks.calls import Json
from checks.companion import harness
from checks.verdict import expect

TOO_LONG = {"type": "object", "properties": {"notes": {"type": "string", "maxLength": 2000}}}
FAULTY_TOOL = {"type": "function", "function": {"name": "note", "parameters": TOO_LONG}}


def offered_tools() -> list[Json]:
    model = harness.ScriptedModel()
    with (
        rig.scratch() as folder,
        rig.replicas(1, {}) as [service],
        harness.json_server(model.answer) as origin,
    ):
        # The window is stated as large, so that no tool is left out or shortened.
        window = {"COMPANION_CONTEXT_TOKENS": "100000"}
        harness.run_chat(
            folder, {"MCP_URL": service.url, "OPENAI_BASE_URL": origin, **window}, ["Hi"]
        )
    return list(model.prompts.get_nowait().request["tools"])


def builds_grammar(model: Path, template: str, tools: list[Json]) -> bool:
    # The grammar is built before the prompt is found too long, which spares reading the prompt.
    options = ["--chat-template-file", template, "--ctx-size", "256", "--no-warmup"]
    body = json.dumps({"messages": [{"role": "user", "content": "Hi"}], "tools": tools})
    with rig.scratch() as folder:
        log = folder / "log"
        with harness.llama_server(model, options, log) as url:
            try:
                urllib.request.urlopen(
                    f"{url}/chat/completions", body.encode(), timeout=120
                ).close()
            except urllib.error.HTTPError as error:
                refusal = error.read().decode()
                expect("only the prompt's size is refused", "exceed_context" in refusal, refusal)
        return "failed to parse grammar" not in log.read_text(errors="replace")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check companion.llama_cpp", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("template", help="a chat template that has a place for tools")
    arguments = parser.parse_args()
    model, template, tools = arguments.model, arguments.template, offered_tools()
    expect(f"it builds a grammar from {len(tools)} tools", builds_grammar(model, template, tools))
    is_fault_seen = not builds_grammar(model, template, [*tools, FAULTY_TOOL])
    expect("it cannot with a maxLength of 2,000 among them", is_fault_seen)


main()
