"""Times WhatsApp's webhook under a steady load of signed deliveries, while the model is slow.

Deliveries leave on a fixed schedule, each on a new connection, and each is timed from when it was
due. So one slow answer cannot hide the wait of those behind it.
"""

import argparse
import asyncio
import hashlib
import hmac
import json
import statistics
import time
import urllib.request
import uuid
from contextlib import ExitStack

import rig
from checks.calls import Json
from checks.companion import harness
from checks.verdict import expect

APP_SECRET = "the-benchmarks-own"
PHONE_NUMBER_ID = "1"
TARGET_MILLISECONDS = 50


def signed_request(number: int, people: int) -> bytes:
    message = {
        "id": f"wamid.{number}",
        "from_user_id": f"GB.{number % people}",
        "timestamp": str(int(time.time())),
        "type": "text",
        "text": {"body": f"I landed {number} kickflips today. What should I learn next?"},
    }
    value = {"metadata": {"phone_number_id": PHONE_NUMBER_ID}, "messages": [message]}
    body = json.dumps({"entry": [{"changes": [{"field": "messages", "value": value}]}]}).encode()
    signature = hmac.new(APP_SECRET.encode(), body, hashlib.sha256).hexdigest()
    head = (
        "POST /webhook HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n"
        f"x-hub-signature-256: sha256={signature}\r\ncontent-length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


async def deliver(port: int, request: bytes, due: float) -> tuple[int, float]:
    """Returns the status, and the milliseconds that it took."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(request)
    status_line = await asyncio.wait_for(reader.readline(), timeout=60)
    milliseconds = (time.perf_counter() - due) * 1000
    writer.close()
    return int(status_line.split()[1]), milliseconds


async def deliver_all(port: int, requests: list[bytes], rate: int) -> list[tuple[int, float]]:
    started = time.perf_counter()
    deliveries = []
    for number, request in enumerate(requests):
        due = started + number / rate
        await asyncio.sleep(due - time.perf_counter())
        deliveries.append(asyncio.create_task(deliver(port, request, due)))
    return await asyncio.gather(*deliveries)


def count_of(event: str, admin_port: int) -> int:
    with urllib.request.urlopen(f"http://127.0.0.1:{admin_port}/metrics") as response:
        lines = response.read().decode().splitlines()
    return next(int(line.split()[-1]) for line in lines if f'event="{event}"' in line)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/check companion.webhook", description=__doc__)
    parser.add_argument("--rate", type=int, default=100, help="deliveries a second")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--people", type=int, default=1_000)
    parser.add_argument("--model-seconds", type=float, default=5, help="the time of one answer")
    parser.add_argument("--mongodb", action="store_true", help="keep the threads in MongoDB")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()

    def slow_model(_path: str, request: Json | None) -> Json | None:
        if request is None:
            return None
        time.sleep(arguments.model_seconds)
        return {"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}]}

    def cloud_api(_path: str, _request: Json | None) -> Json:
        return {"messages": [{"id": f"wamid.{uuid.uuid4()}"}]}

    port, admin_port = rig.free_port(), rig.free_port()
    with ExitStack() as stack:
        [service] = stack.enter_context(rig.replicas(1, {}))
        settings = {
            "MCP_URL": service.url,
            "MCP_EMBEDDINGS": "false",
            "OPENAI_BASE_URL": stack.enter_context(harness.json_server(slow_model)),
            "COMPANION_ADMIN_PORT": str(admin_port),
            "COMPANION_DAILY_BOT_MESSAGES": "0",
            "WHATSAPP_API_URL": stack.enter_context(harness.json_server(cloud_api)),
            "WHATSAPP_TOKEN": "unchecked",
            "WHATSAPP_PHONE_NUMBER_ID": PHONE_NUMBER_ID,
            "WHATSAPP_APP_SECRET": APP_SECRET,
            "WHATSAPP_VERIFY_TOKEN": "unused",
            "WHATSAPP_PORT": str(port),
            "WHATSAPP_OPEN": "true",
        }
        if arguments.mongodb:
            settings["COMPANION_MONGODB_URI"] = stack.enter_context(rig.replica_set(1)).uri
        folder = stack.enter_context(rig.scratch())
        environment = harness.chat_environment(folder, settings)
        bot = rig.Process([rig.binary(), "whatsapp"], folder / "bot.log", environment)
        stack.enter_context(rig.running(bot))
        bot.wait_for("the bot", lambda: rig.answers_ok(f"http://127.0.0.1:{admin_port}/ready"))

        count = arguments.rate * arguments.seconds
        requests = [signed_request(number, arguments.people) for number in range(count)]
        answers = asyncio.run(deliver_all(port, requests, arguments.rate))
        stored, sent = count_of("message_stored", admin_port), count_of("sent", admin_port)

    times = [milliseconds for _, milliseconds in answers]
    median, high = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print("| Deliveries | Median | 99th percentile | Slowest | Replies meanwhile |")
    print("|--:|--:|--:|--:|--:|")
    print(f"| {count:,} | {median:.1f} ms | {high:.1f} ms | {max(times):.1f} ms | {sent} |")
    expect("every delivery got 200", {status for status, _ in answers} == {200})
    expect("every message was stored", stored == count, stored)
    expect("the bot was answering meanwhile", sent > 0)
    expect(f"the 99th percentile is within {TARGET_MILLISECONDS} ms", high <= TARGET_MILLISECONDS)


main()
