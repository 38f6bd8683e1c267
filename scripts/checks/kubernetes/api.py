"""etcd and kube-apiserver on loopback."""

import json
import os
import secrets
import ssl
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import rig
from checks.calls import Json
from checks.verdict import output

CHART = rig.ROOT / "helm/trickbook-mcp"
NAMESPACE = "trickbook"


@dataclass(frozen=True)
class Api:
    url: str
    token: str
    authority: Path

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"authorization": f"Bearer {self.token}", "content-type": kind}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        context = ssl.create_default_context(cafile=self.authority)
        with urllib.request.urlopen(request, timeout=60, context=context) as response:
            return dict(json.load(response))

    def create_namespace(self) -> bool:
        """False until the server is far enough up."""
        levels = {
            f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("warn", "enforce")
        }
        try:
            self.request("GET", "/api/v1/namespaces/default")
            metadata = {"name": NAMESPACE, "labels": levels}
            self.request("POST", "/api/v1/namespaces", {"metadata": metadata})
        except OSError:
            return False
        return True

    def kubeconfig(self) -> Json:
        cluster = {"server": self.url, "certificate-authority": str(self.authority)}
        context = {"cluster": "check", "user": "check", "namespace": NAMESPACE}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "check", "cluster": cluster}],
            "users": [{"name": "check", "user": {"token": self.token}}],
            "contexts": [{"name": "check", "context": context}],
            "current-context": "check",
        }


@contextmanager
def api_server() -> Iterator[Api]:
    """Points KUBECONFIG at it, so that no command can reach a cluster of the user's."""
    with rig.scratch() as directory:
        port, key, tokens = rig.free_port(), directory / "accounts.key", directory / "tokens.csv"
        api = Api(f"https://127.0.0.1:{port}", secrets.token_hex(), directory / "apiserver.crt")
        output("openssl", "genrsa", "-out", key, "2048")
        tokens.write_text(f"{api.token},check,check,system:masters\n")
        (directory / "kubeconfig").write_text(json.dumps(api.kubeconfig()))
        os.environ["KUBECONFIG"] = str(directory / "kubeconfig")
        os.environ["KUBECACHEDIR"] = str(directory / "cache")
        for name in [name for name in os.environ if name.startswith("HELM_")]:
            del os.environ[name]

        clients, peers = (f"http://127.0.0.1:{rig.free_port()}" for _ in range(2))
        etcd = [
            "etcd",
            f"--data-dir={directory / 'etcd'}",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
        ]
        server = [
            "kube-apiserver",
            f"--etcd-servers={clients}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--cert-dir={directory}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
        ]
        with (
            rig.running(rig.Process(etcd, directory / "etcd.log")),
            rig.running(rig.Process(server, directory / "apiserver.log")) as process,
        ):
            process.wait_for("kube-apiserver", api.create_namespace)
            yield api
