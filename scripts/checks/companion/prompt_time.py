"""Times a message's way from standard input to the model, with few past turns and with many.

That is all the work of building a prompt: storing the message, the calls to the service, embedding
the message, and recalling old turns. The first message also loads the model and the index.
"""

import argparse
import random
import statistics
import time
from collections.abc import Mapping

import rig
from checks.companion import harness

PAUSE_SECONDS = 0.2


def made_up_exchanges(count: int) -> list[tuple[str, str]]:
    words = (rig.ROOT / "data/knowledge.toml").read_text().split()
    words = [word for word in words if word.isalpha()]
    chance = random.Random(1)
    return [
        (" ".join(chance.choices(words, k=12)), " ".join(chance.choices(words, k=30)))
        for _ in range(count)
    ]


def measure(
    turns: int, messages: int, model: harness.ScriptedModel, settings: Mapping[str, str]
) -> list[float]:
    exchanges = made_up_exchanges(turns + messages)
    milliseconds = []
    with rig.scratch() as folder:
        harness.store_folded_turns(folder, exchanges[:turns], settings)
        model.prompts.get_nowait()
        with harness.chat(folder, settings) as conversation:
            for message, _ in exchanges[turns:]:
                started = time.perf_counter()
                conversation.say(message)
                prompt = model.prompts.get_nowait()
                assert len(prompt.recalled_turns()) == 5
                milliseconds.append((prompt.arrived_at - started) * 1000)
                # A rider does not write again before the last turn has been put away.
                time.sleep(PAUSE_SECONDS)
    return milliseconds


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/check companion.prompt_time", description=__doc__
    )
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=60)
    arguments = parser.parse_args()

    model = harness.ScriptedModel()
    embeddings = harness.embedding_settings()
    with harness.json_server(model.answer) as origin, rig.replicas(1, embeddings) as [service]:
        settings = {**embeddings, "MCP_URL": service.url, "OPENAI_BASE_URL": origin}
        print("| Past turns | Median | 90th percentile | First message |\n|--:|--:|--:|--:|")
        for turns in (10, arguments.turns):
            first, *later = measure(turns, arguments.messages, model, settings)
            median, high = statistics.median(later), statistics.quantiles(later, n=10)[-1]
            print(f"| {turns:,} | {median:.0f} ms | {high:.0f} ms | {first:.0f} ms |")


main()
