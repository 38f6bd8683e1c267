"""Speaks to `chat` through a real Whisper server, and listens to its answer with a real decoder.

Piper speaks for both sides. The chat model is scripted, and logs what it is told that it heard.
"""

import argparse
import json
import re
import wave
from pathlib import Path

import rig
from checks.calls import Connection, Json
from checks.companion.harness import json_server, run_chat
from checks.verdict import expect, output

SPOKEN = "I skated for 45 minutes today, and I landed my first kickflip."
REPLY = "Well done! That session is in your diary."


def speak(voice: Path, text: str) -> bytes:
    """Returns Ogg Opus, as a chat app records it."""
    with rig.scratch() as folder:
        wav, ogg = folder / "speech.wav", folder / "speech.ogg"
        # Without its noise, Piper says a text the same way each time.
        steady = ["--noise-scale", "0", "--noise-w-scale", "0"]
        output("piper", "--model", voice, "--output-file", wav, *steady, stdin=text)
        output("opusenc", wav, ogg)
        return ogg.read_bytes()


def log_what_was_heard(request: Json) -> Json:
    """The scripted model's message. All that it logs comes from the transcript."""
    messages = request["messages"]
    if messages[-1]["role"] == "tool":
        return {"content": REPLY}
    heard = [message["content"] for message in messages if message["role"] == "user"][-1]
    minutes = re.search(r"(\d+) minutes", heard)
    trick = re.search(r"my first ([\w -]+)", heard)
    if not minutes or not trick:
        return {"content": f"I only heard: {heard}"}
    tricks = [{"name": trick[1], "landed": 1}]
    session = {"sport": "skate", "minutes": int(minutes[1]), "tricks": tricks, "notes": heard}
    function = {"name": "log_session", "arguments": json.dumps(session)}
    return {"tool_calls": [{"id": "log", "function": function}]}


def start_whisper(model: Path, port: int, folder: Path) -> rig.Process:
    """It has the options that docs/companion/senses.md gives."""
    documented = ["--convert", "--inference-path", "/v1/audio/transcriptions"]
    local = ["--port", str(port), "--threads", "1", "--tmp-dir", str(folder)]
    return rig.Process(["whisper-server", "--model", model, *documented, *local], folder / "log")


def check_voice_note(note: Path, whisper_model: Path) -> None:
    decoded = note.with_suffix(".wav")
    output("opusdec", "--rate", "16000", note, decoded)
    with wave.open(str(decoded)) as sound:
        seconds = sound.getnframes() / sound.getframerate()
    expect(f"opusdec plays the answer, which lasts {seconds:.1f} s", 1 < seconds < 10)
    options = ["--no-timestamps", "--threads", "1"]
    words = output("whisper-cli", "--model", whisper_model, *options, decoded).strip()
    expect(f"it says the reply: {words!r}", "in your diary" in words.lower())


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check companion.voice", description=__doc__)
    parser.add_argument("whisper_model", type=Path)
    parser.add_argument("voice", type=Path, help="Piper's")
    arguments = parser.parse_args()

    def answer(path: str, request: Json | None) -> Json | bytes | None:
        if request is None:
            return None
        if path == "/audio/speech":
            return speak(arguments.voice, request["input"])
        return {"choices": [{"message": log_what_was_heard(request), "finish_reason": "stop"}]}

    port = rig.free_port()
    with (
        rig.scratch() as folder,
        rig.running(start_whisper(arguments.whisper_model, port, folder)) as whisper,
        rig.replicas(1, {}) as [service],
        json_server(answer) as origin,
    ):
        whisper.wait_for("Whisper", lambda: rig.answers_ok(f"http://127.0.0.1:{port}/health"))
        question, note = folder / "question.ogg", folder / "answer.ogg"
        question.write_bytes(speak(arguments.voice, SPOKEN))
        settings = {
            "MCP_URL": service.url,
            "OPENAI_BASE_URL": origin,
            "COMPANION_STT_URL": f"http://127.0.0.1:{port}/v1",
            "COMPANION_STT_MODEL": "whisper-tiny",
            "COMPANION_TTS_MODEL": "piper",
        }
        shown = run_chat(folder, settings, [f"/attach {question}", f"/save {note}"])

        diary = Connection(service.port).call("get_sessions", {}, {"x-user-id": "local"})
        logged = [(it["minutes"], it["tricks"][0]["name"]) for it in diary["results"]]
        expect("the session is logged as it was spoken", logged == [(45, "Kickflip")], diary)
        print(f"Whisper heard: {diary['results'][0]['notes']!r}")
        expect("the answer has words and a voice note", REPLY in shown and note.exists(), shown)
        check_voice_note(note, arguments.whisper_model)


main()
