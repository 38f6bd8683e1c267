"""Scores the tool router: how often is the needed tool offered in a 4,096-token window?

Each line of the file is {"request": …, "tool": …}. Each request starts a new conversation.
"""

import argparse
import json
import statistics
from pathlib import Path

import rig
from checks.companion.harness import ScriptedModel, chat, embedding_settings, json_server
from checks.verdict import expect


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check companion.router", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--words-only", action="store_true", help="without the embedding model")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.file.read_text().splitlines()]
    embeddings = {"MCP_EMBEDDINGS": "false"} if arguments.words_only else embedding_settings()

    model = ScriptedModel()
    hits, offered_counts = 0, []
    with json_server(model.answer) as origin, rig.replicas(1, {}) as [service]:
        settings = {
            **embeddings,
            "MCP_URL": service.url,
            "OPENAI_BASE_URL": origin,
            "COMPANION_CONTEXT_TOKENS": "4096",
        }
        with rig.scratch() as folder, chat(folder, settings) as conversation:
            for case in cases:
                conversation.say(case["request"])
                offered = model.prompts.get_nowait().tool_names()
                conversation.say("/reset")
                offered_counts.append(len(offered))
                if case["tool"] in offered:
                    hits += 1
                else:
                    print(f"missed {case['tool']}: {case['request']}")
    print(f"{hits} of {len(cases)}, with {statistics.mean(offered_counts):.1f} tools on offer")
    expect("the needed tool is offered 95 times in 100", hits >= 0.95 * len(cases))


main()
