"""Measures recall on LoCoMo: what share of a question's evidence comes back with it?

Give it data/locomo10.json of github.com/snap-research/LoCoMo (CC BY-NC 4.0). Each two utterances
become one turn, a message and its reply, so the five turns that come back hold ten utterances.
"""

import argparse
import json
import re
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import rig
from checks.calls import Json
from checks.companion import harness
from checks.verdict import expect

# The fifth category's questions have no answer in the conversation.
CATEGORIES = {1, 2, 3, 4}


@dataclass
class Exchange:
    message: str
    reply: str
    utterance_ids: set[str]


def exchanges_of(conversation: Json) -> Iterator[Exchange]:
    for name, session in conversation.items():
        if not re.fullmatch(r"session_\d+", name):
            continue
        for start in range(0, len(session), 2):
            pair = session[start : start + 2]
            texts = [f"{utterance['speaker']}: {utterance['text']}".strip() for utterance in pair]
            ids = {utterance["dia_id"] for utterance in pair}
            yield Exchange(texts[0], "".join(texts[1:]), ids)


def shares_found(
    sample: Json, model: harness.ScriptedModel, settings: Mapping[str, str]
) -> Iterator[float]:
    exchanges = list(exchanges_of(sample["conversation"]))
    by_text = {(turn.message, turn.reply): turn.utterance_ids for turn in exchanges}
    known_ids = {id_ for turn in exchanges for id_ in turn.utterance_ids}
    # The questions are never folded, so they are not recalled in place of the evidence.
    unfolded = {"COMPANION_THREAD_CHARS": "100000000", "COMPANION_CONTEXT_TOKENS": "1000000"}
    with rig.scratch() as folder:
        pairs = [(turn.message, turn.reply) for turn in exchanges]
        harness.store_folded_turns(folder, pairs, settings)
        model.prompts.get_nowait()
        with harness.chat(folder, {**settings, **unfolded}) as conversation:
            for question in sample["qa"]:
                named = re.findall(r"D\d+:\d+", " ".join(question["evidence"]))
                evidence = known_ids.intersection(named)
                if question["category"] not in CATEGORIES or not evidence:
                    continue
                conversation.say(question["question"])
                found: set[str] = set()
                for turn in model.prompts.get_nowait().recalled_turns():
                    found |= by_text.get((turn["rider"], turn["you"]), set())
                yield len(evidence & found) / len(evidence)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check companion.locomo", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--words-only", action="store_true", help="without the embedding model")
    parser.add_argument("--conversations", type=int, help="only the first so many")
    arguments = parser.parse_args()
    samples = json.loads(arguments.file.read_text())[: arguments.conversations]
    words_only = {"MCP_EMBEDDINGS": "false"}
    embeddings = words_only if arguments.words_only else harness.embedding_settings()

    model = harness.ScriptedModel()
    shares: list[float] = []
    with harness.json_server(model.answer) as origin, rig.replicas(1, {}) as [service]:
        settings = {**embeddings, "MCP_URL": service.url, "OPENAI_BASE_URL": origin}
        for sample in samples:
            shares.extend(shares_found(sample, model, settings))
            print(f"{statistics.mean(shares):.3f} over {len(shares)} questions")
    expect("at least 0.60 of the evidence is found", statistics.mean(shares) >= 0.60)


main()
