"""A stand-in for the scheduler and the kubelet.

Each Pod becomes a process with the Pod's own arguments and environment. It listens on an address
of its own where the image would listen on all. No image is pulled and no limit is enforced.
"""

import base64
import os
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import rig
from checks.calls import Json
from checks.kubernetes.api import NAMESPACE, Api
from checks.verdict import output

OBJECTS = f"/api/v1/namespaces/{NAMESPACE}"


@dataclass
class Pod:
    address: str
    process: rig.Process
    ready: bool = False
    exit_status: int | None = None


class Node:
    def __init__(self, api: Api, directory: Path) -> None:
        self.pods: dict[str, Pod] = {}
        self._api = api
        self._directory = directory

    def tend(self, stop: threading.Event) -> None:
        stopping = set()
        with ThreadPoolExecutor() as stoppers:
            while not stop.wait(0.5):
                for manifest in self._api.request("GET", f"{OBJECTS}/pods")["items"]:
                    name = manifest["metadata"]["name"]
                    if name not in self.pods:
                        self._start(name, manifest["spec"]["containers"][0])
                    elif "deletionTimestamp" not in manifest["metadata"]:
                        self._probe(name, manifest["spec"]["containers"][0])
                    elif name not in stopping:
                        stopping.add(name)
                        grace = manifest["spec"]["terminationGracePeriodSeconds"]
                        stoppers.submit(self._stop, name, grace)

    def _start(self, name: str, container: Json) -> None:
        binding = {"metadata": {"name": name}, "target": {"kind": "Node", "name": "node"}}
        self._api.request("POST", f"{OBJECTS}/pods/{name}/binding", binding)
        address = f"10.42.0.{len(self.pods) + 10}"
        env = {"MCP_HOST": address, "MCP_EMBEDDINGS": "false"}
        for variable in container["env"]:
            env[variable["name"]] = self._value(variable, env)
        command = [rig.binary(), *container["args"]]
        self.pods[name] = Pod(address, rig.Process(command, self._directory / name, env))

    def _value(self, variable: Json, earlier: dict[str, str]) -> str:
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                secret = self._api.request("GET", f"{OBJECTS}/secrets/{name}")
                return base64.b64decode(secret["data"][key]).decode()
            case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}:
                return NAMESPACE
        return re.sub(r"\$\((\w+)\)", lambda it: earlier[it[1]], variable["value"])

    def _probe(self, name: str, container: Json) -> None:
        pod, probe = self.pods[name], container["readinessProbe"]["httpGet"]
        port = next(it["containerPort"] for it in container["ports"] if it["name"] == probe["port"])
        if not pod.ready and rig.answers_ok(f"http://{pod.address}:{port}{probe['path']}"):
            pod.ready = True
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            status = {
                "phase": "Running",
                "podIP": pod.address,
                "podIPs": [{"ip": pod.address}],
                "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": now}],
            }
            self._api.request("PATCH", f"{OBJECTS}/pods/{name}/status", {"status": status})

    def _stop(self, name: str, grace: int) -> None:
        self.pods[name].exit_status = self.pods[name].process.terminate(grace)
        self._api.request("DELETE", f"{OBJECTS}/pods/{name}", {"gracePeriodSeconds": 0})


def enter_pod_network() -> None:
    if output("ip", "-oneline", "address").strip():
        raise SystemExit("this needs a new network namespace; run scripts/check ingress")
    output("ip", "link", "set", "lo", "up")
    # On the loopback device, this makes every address of the range local.
    output("ip", "address", "add", "10.42.0.1/24", "dev", "lo")


@contextmanager
def node(api: Api) -> Iterator[Node]:
    """With the real controllers that turn a Deployment into Pods, and Pods into endpoints."""
    api.request("POST", "/api/v1/nodes", {"metadata": {"name": "node"}})
    controllers = [
        "kube-controller-manager",
        f"--kubeconfig={os.environ['KUBECONFIG']}",
        "--controllers=deployment,replicaset,endpointslice,serviceaccount",
        "--leader-elect=false",
        "--secure-port=0",
    ]
    with rig.scratch() as directory, rig.running(rig.Process(controllers, directory / "log")):
        started, stop = Node(api, directory), threading.Event()
        tending = threading.Thread(target=started.tend, args=[stop])
        tending.start()
        try:
            yield started
        finally:
            stop.set()
            tending.join()
            for pod in started.pods.values():
                pod.process.kill()
