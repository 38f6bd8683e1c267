"""Has a real vision model, on a real llama.cpp, describe a picture that is sent to `chat`.

The picture is the one that llama.cpp tests with: a newspaper that reads "Men walk on Moon".
"""

import argparse
import re
import shutil
from pathlib import Path

import rig
from checks.companion.harness import ScriptedModel, json_server, llama_server, run_chat
from checks.verdict import expect

CAPTION = "What is this?"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check companion.vision", description=__doc__)
    parser.add_argument("weights", type=Path, help="a folder with model.gguf and mmproj.gguf")
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    options = ["--mmproj", str(arguments.weights / "mmproj.gguf"), "--n-predict", "80"]

    model = ScriptedModel()
    with (
        rig.scratch() as folder,
        llama_server(arguments.weights / "model.gguf", options, folder / "log") as vision_url,
        rig.replicas(1, {}) as [service],
        json_server(model.answer) as origin,
    ):
        # Neither the file's name nor the caption may say what it shows.
        picture = shutil.copy(arguments.picture, folder / "picture.jpg")
        settings = {
            "MCP_URL": service.url,
            "OPENAI_BASE_URL": origin,
            "COMPANION_VISION_URL": vision_url,
            "COMPANION_VISION_MODEL": "smolvlm",
        }
        run_chat(folder, settings, [f"/attach {picture} {CAPTION}"])

    messages = model.prompts.get_nowait().request["messages"]
    told = [message["content"] for message in messages if message["role"] == "user"][-1]
    print(f"The chat model was told: {told}")
    expect("it is told what the picture shows", re.search("(?i)newspaper|moon|new york", told))
    expect("it is told the caption", CAPTION in told)


main()
