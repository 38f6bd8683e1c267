"""The alerts pass their tests, and no query names a metric or label that a server lacks."""

import json
import re
from contextlib import suppress

import yaml

import rig
from checks.calls import CallFailed, Connection, scrape
from checks.verdict import expect, output

FOLDER = rig.ROOT / "helm/trickbook-mcp/monitoring"
# Prometheus adds these as it scrapes.
SCRAPE_METRIC, SCRAPE_LABELS = "up", {"job", "instance", "namespace"}
NAME = r"[a-zA-Z_]\w*"


def emitted() -> dict[str, set[str]]:
    """Each metric's labels, once a server has had one of every kind of event."""
    with rig.replica_set() as mongo, rig.replicas(1, {"MONGODB_URI": mongo.uri}) as (replica,):
        connection = Connection(replica.port)
        keyed = {"x-user-id": "sam", "idempotency-key": "one"}
        refused = {"origin": "https://elsewhere.example"}
        for title, headers in [("A", keyed), ("A", keyed), ("B", keyed), ("C", refused)]:
            with suppress(CallFailed):
                connection.call("create_tricklist", {"title": title}, headers)
        text = scrape(replica)
    metrics: dict[str, set[str]] = {SCRAPE_METRIC: set()}
    for name, labels in re.findall(rf"^({NAME})({{.*}})? ", text, re.M):
        metrics.setdefault(name, set()).update(re.findall(rf'({NAME})="', labels))
    return metrics


def unknown_names(query: str, metrics: dict[str, set[str]]) -> set[str]:
    bare = re.sub(r'"[^"]*"|\[[^]]*\]|\b(by|on|and)\b', " ", query)
    # What is left, and is not a function, is a metric or a label.
    names = set(re.findall(rf"\b{NAME}\b(?!\()", bare)) - {"sum", "max"}
    known = names & metrics.keys()
    return names - known.union(SCRAPE_LABELS, *(metrics[name] for name in known))


def main() -> None:
    output("promtool", "test", "rules", FOLDER / "alerts.test.yaml")
    print("ok: the alerts pass promtool's tests")
    rules = yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"][0]["rules"]
    for path in (FOLDER / "alerts.test.yaml", rig.ROOT / "docs/operations.md"):
        missing = [rule["alert"] for rule in rules if rule["alert"] not in path.read_text()]
        expect(f"every alert is in {path.name}", not missing, missing)

    dashboard = json.loads((FOLDER / "dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    as_rules = [{"record": "q", "expr": it.replace("$__rate_interval", "1m")} for it in queries]
    with rig.scratch() as directory:
        (directory / "rules").write_text(json.dumps({"groups": [{"name": "q", "rules": as_rules}]}))
        output("promtool", "check", "rules", "--lint=none", directory / "rules")
    queries += [rule["expr"] for rule in rules]
    queries += [it["query"] for it in dashboard["templating"]["list"] if it["type"] == "query"]

    metrics = emitted()
    unknown = {query: names for query in queries if (names := unknown_names(query, metrics))}
    expect(f"{len(queries)} queries name only what a server emits", not unknown, unknown)
    misspelt = unknown_names("sum by (tol) (rate(trickbook_call_total[5m]))", metrics)
    expect("a misspelt name would be noticed", misspelt == {"tol", "trickbook_call_total"})


main()
