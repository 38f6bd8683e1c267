"""What the diary's calls cost a rider with 5,000 sessions, beside riders with 50."""

import itertools
import random
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import median

import rig
from bench import client, proc
from bench.dataset import Document, Size
from bench.options import Options
from bench.report import micros, note, table
from bench.stage import stage

SHORT, LONG = 50, 5000
# The measured sessions are spread over these riders, so that their diaries stay short.
SHORT_RIDERS = [f"short-{number}" for number in range(10)]
LONG_RIDERS = ["long"]
CALLS_PER_ROUND = 300
TODAY = datetime.now(UTC).date()


def _days_ago(days: int) -> str:
    return (TODAY - timedelta(days)).isoformat()


READS: dict[str, Document] = {
    "A page, with totals": {},
    "A page, with a trick's figures": {"trick_name": "Kickflip"},
    "A page of one spot": {"spot": "Spot 0"},
    "A page of the last 45 days": {"from": _days_ago(45)},
    "A page of the last ten years": {"from": _days_ago(3652)},
}


@dataclass(frozen=True)
class Service:
    url: str
    pids: Sequence[int]

    def call(self, rider: str, tool: str, arguments: Document) -> Document:
        params = {"name": tool, "arguments": arguments}
        while True:
            response = client.send(self.url, rider, "tools/call", params)
            outcome = client.outcome_of(response)
            if outcome == "ok":
                result: Document = response["result"]["structuredContent"]
                return result
            if outcome not in ("unavailable", "outcome_unknown"):
                raise SystemExit(f"{tool} failed: {str(response)[:300]}")

    def cpu_seconds(self) -> float:
        return sum(map(proc.cpu_seconds, self.pids))


def run(options: Options) -> str:
    with rig.replicas(1, {"MCP_RATE_LIMIT": "0"}) as [replica]:
        on_sqlite = _measure(Service(replica.url, [replica.pid]), options.rounds)
    with stage(Size(None)) as at, at.replicas() as [replica]:
        on_mongodb = _measure(Service(replica.url, [replica.pid, at.mongod.pid]), options.rounds)

    rows = []
    for title in on_sqlite:
        cells = [title]
        for short, long in (on_sqlite[title], on_mongodb[title]):
            cells += [micros(short), micros(long), f"{long / short:.2f}"]
        rows.append(cells)
    columns = [f"{SHORT}, µs", f"{LONG:,}, µs", "Ratio"]
    header = [f"{store} {column}" for store in ("SQLite", "MongoDB") for column in columns]
    return table(["Call", *header], rows)


def _session(days_ago: int, rng: random.Random) -> Document:
    """Tricks and spots change over the years, so a long diary has more of them."""
    season = days_ago // 100
    numbers = rng.sample(range(2 * season, 2 * season + 20), 3)
    names = ["Kickflip", *(f"Trick {number}" for number in numbers)]
    return {
        "date": _days_ago(days_ago),
        "spot": f"Spot {rng.choice([0, 1, 2 + season // 2])}",
        "minutes": rng.randint(30, 180),
        "notes": f"Session {uuid.uuid4()}",
        "tricks": [{"name": name, "landed": rng.randint(0, 9), "attempts": 20} for name in names],
        "idempotency_key": str(uuid.uuid4()),
    }


def _measure(service: Service, rounds: int) -> dict[str, tuple[float, float]]:
    """The median CPU seconds of each call, for a short diary and for the long one."""
    rng = random.Random(1)
    for riders, count in ((SHORT_RIDERS, SHORT), (LONG_RIDERS, LONG)):
        for rider in riders:
            tricks = [f"Trick {number}" for number in range(20)]
            service.call(rider, "add_trick_to_list", {"trick_names": tricks})
            for days_ago in reversed(range(count)):
                service.call(rider, "log_session", _session(days_ago, rng))
        note(f"logged {count:,} sessions for each of {len(riders)} riders")

    def new_trick() -> Document:
        return {"trick_name": str(uuid.uuid4()), "idempotency_key": str(uuid.uuid4())}

    cases: dict[str, tuple[str, Callable[[], Document]]] = {
        "Add a trick to a list": ("add_trick_to_list", new_trick),
        "Log a session": ("log_session", lambda: _session(rng.randrange(SHORT), rng)),
    }
    cases |= {title: ("get_sessions", arguments.copy) for title, arguments in READS.items()}

    costs = {}
    for title, (tool, arguments) in cases.items():
        short, long = [], []
        for _ in range(rounds):
            short.append(_cost(service, SHORT_RIDERS, tool, arguments))
            long.append(_cost(service, LONG_RIDERS, tool, arguments))
        costs[title] = (median(short), median(long))
        note(f"{title}: {micros(median(short))} and {micros(median(long))} µs")
    return costs


def _cost(
    service: Service, riders: Sequence[str], tool: str, arguments: Callable[[], Document]
) -> float:
    """Calls go one at a time, in runs of 30 for each rider. A run's writes are then undone."""
    run_length = CALLS_PER_ROUND // len(SHORT_RIDERS)
    seconds = 0.0
    for rider in itertools.islice(itertools.cycle(riders), len(SHORT_RIDERS)):
        before = service.cpu_seconds()
        results = [service.call(rider, tool, arguments()) for _ in range(run_length)]
        seconds += service.cpu_seconds() - before
        for result in reversed(results):
            if change_id := result.get("changeId"):
                service.call(rider, "undo_change", {"change_id": change_id})
    return seconds / CALLS_PER_ROUND
