"""Holds a conversation with a real model on a real Ollama, at its default window.

The model is too small to choose tools well. This proves the protocol, and that every prompt fits.
"""

import argparse
import os
import re
import subprocess
from pathlib import Path

import rig
from checks.companion.harness import chat_environment
from checks.verdict import expect, output

# The model's own template has no place for tools, so Ollama would refuse them.
TEMPLATE = """{{- range $index, $_ := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}
{{- if and (eq $index 0) $.Tools }}
Tools:
{{- range $.Tools }}
{"type": "function", "function": {{ .Function }}}
{{- end }}
{{- end }}
{{- range .ToolCalls }}
<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>
{{- end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
MESSAGES = [
    "Hi! I'm Ana, and I have been skateboarding for a month.",
    "Where can I skate in Portland?",
    "Here is my diary. " + "On day 12 I rode the mini ramp for 45 minutes. " * 400,
    "What should I learn next?",
]


def create_model(weights: Path, folder: Path) -> None:
    modelfile = folder / "Modelfile"
    stop = 'PARAMETER stop "<|im_end|>"\nPARAMETER num_predict 60'
    modelfile.write_text(f'FROM {weights}\nTEMPLATE """{TEMPLATE}"""\n{stop}\n')
    output("ollama", "create", "small", "--file", modelfile)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check companion.ollama", description=__doc__)
    parser.add_argument("weights", type=Path, help="a folder of safetensors, or a GGUF file")
    weights = parser.parse_args().weights.resolve()
    output("ip", "link", "set", "lo", "up")
    os.environ["OLLAMA_HOST"] = address = f"127.0.0.1:{rig.free_port()}"

    with rig.scratch() as folder:
        # Ollama says that it has dropped messages only in its debug log.
        environment = {**os.environ, "HOME": str(folder), "OLLAMA_DEBUG": "1"}
        log = folder / "ollama.log"
        with rig.running(rig.Process(["ollama", "serve"], log, environment)) as ollama:
            ollama.wait_for("Ollama", lambda: rig.answers_ok(f"http://{address}"))
            create_model(weights, folder)
            # These two are the whole quick start. The third only spares a download.
            settings = {
                "OPENAI_BASE_URL": f"http://{address}/v1",
                "COMPANION_MODEL": "small",
                "MCP_EMBEDDINGS": "false",
            }
            ran = subprocess.run(
                [rig.binary(), "chat"],
                env=chat_environment(folder, settings),
                input="\n".join(MESSAGES),
                capture_output=True,
                text=True,
                check=False,
            )
            print(ran.stdout, ran.stderr, output("ollama", "ps"), sep="\n")
            # This ends its runner too, which a kill would leave behind.
            ollama.terminate()
        logged = log.read_text(errors="replace")

    sizes = [int(size) for size in re.findall(r"loading cache slot.* prompt=(\d+)", logged)]
    print(f"Prompts, in the model's tokens: {sizes}")
    expect("every message is answered", ran.returncode == 0, logged[-3000:])
    expect("the model was asked each time", len(sizes) >= len(MESSAGES), logged[-3000:])
    cuts = [line for line in logged.splitlines() if re.search("truncating|shifting", line)]
    expect("Ollama logs no truncation", not cuts, cuts)


main()
