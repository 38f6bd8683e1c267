"""Keyed writes from clients that retry, and a ledger of what they were told."""

import random
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from checks.calls import CallFailed, Connection, Json

WRITES_PER_EPISODE = 10
RETRIED = {"connection", "unavailable", "outcome_unknown"}
PATIENCE_SECONDS = 180


@dataclass(frozen=True)
class Acknowledgement:
    rider: str
    tool: str
    arguments: Json
    reply: Json


@dataclass
class Ledger:
    acknowledged: list[Acknowledgement] = field(default_factory=list)
    retries: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def summary(self) -> str:
        replayed = sum(it.reply["replayed"] for it in self.acknowledged)
        return (
            f"{len(self.acknowledged)} writes acknowledged, {replayed} of them by a replay; "
            f"retries {dict(Counter(self.retries))}; slowest write {max(self.seconds):.1f} s"
        )


class Workload:
    def __init__(self, ports: list[int]) -> None:
        self.ledger = Ledger()
        self._ports = ports
        self._thread = threading.local()

    def episode(self, number: int) -> None:
        """Two episodes in a row share a rider, so replicas race for the same documents.

        Every name is new. The interaction count is what a doubled write could not hide behind,
        since the service merges twin names even without a key.
        """
        rider, title = f"rider-{number // 2}", f"List {number}"
        a, b, c, d = (f"Move {number} {letter}" for letter in "abcd")
        made = self._write(rider, f"{number}-new", "create_tricklist", title=title, tricks=[a, b])
        in_list = {"list_id": made["listId"]}
        steps: list[tuple[str, Json]] = [
            ("add_trick_to_list", {**in_list, "trick_name": c}),
            ("remember_user_info", {"fact": f"Fact {number}", "count_interaction": True}),
            ("add_trick_to_list", {"trick_name": d}),
            ("update_trick_status", {**in_list, "trick_name": c, "status": "Complete"}),
            ("remember_user_info", {"count_interaction": True}),
            ("update_tricklist", {**in_list, "remove_tricks": [a]}),
            ("delete_tricklist", in_list)
            if number % 3 == 0
            else ("update_trick_status", {**in_list, "trick_name": b, "status": "Learning"}),
        ]
        for step, (tool, arguments) in enumerate(steps):
            self._write(rider, f"{number}-{step}", tool, **arguments)

        first = self._log_session(rider, f"{number}-first")
        if number % 3 == 1:
            self._write(rider, f"{number}-gone", "delete_session", session_id=first["sessionId"])
        else:
            self._log_session(rider, f"{number}-second")

    def diary_total(self, rider: str) -> int:
        """It comes from the diary's index, which each session's transaction must keep in step."""
        return int(self._until_answered("get_sessions", {}, {"x-user-id": rider})["total"])

    def _log_session(self, rider: str, key: str) -> Json:
        tricks = [{"name": f"Line {key}", "landed": 1, "attempts": 5}]
        return self._write(rider, key, "log_session", notes=key, tricks=tricks)

    def _write(self, rider: str, key: str, tool: str, **arguments: object) -> Json:
        headers = {"x-user-id": rider, "idempotency-key": key}
        started = time.monotonic()
        reply = self._until_answered(tool, arguments, headers)
        self.ledger.seconds.append(time.monotonic() - started)
        self.ledger.acknowledged.append(Acknowledgement(rider, tool, arguments, reply))
        if random.random() < 0.05:
            again = self._until_answered(tool, arguments, headers)
            if again != {**reply, "replayed": True}:
                raise AssertionError(f"a repeat of {key} got {again}, and the first got {reply}")
        return reply

    def _until_answered(self, tool: str, arguments: Json, headers: dict[str, str]) -> Json:
        if not hasattr(self._thread, "connections"):
            self._thread.connections = [Connection(port) for port in self._ports]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            connection: Connection = random.choice(self._thread.connections)
            try:
                return connection.call(tool, arguments, headers, hang_up=random.random() < 0.02)
            except CallFailed as failure:
                if failure.code not in RETRIED or time.monotonic() > deadline:
                    raise
                self.ledger.retries.append(failure.code)
                time.sleep(random.uniform(0, 0.1))
