"""Validates the chart's examples and k8s/ on a real kube-apiserver, and the compose file."""

import argparse
import json
import os
import sys
from pathlib import Path

import yaml

import rig
from checks.calls import Json
from checks.kubernetes.api import CHART, api_server
from checks.verdict import attempt, expect, output

APPLY = ["kubectl", "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f-"]
GATEWAY_CRD = rig.ROOT.parent / "shared/crds/gateway.networking.k8s.io_httproutes.yaml"
CUSTOM_KINDS = {"HTTPRoute", "ServiceMonitor", "PrometheusRule"}
A_BOT = "companion.bots.telegram.enabled=true,companion.modelUrl=http://a/v1,companion.model=m"
# A change to examples/ingress.yaml, and what the refusal has to name.
REFUSED = {
    "mongodb.existingSecret=": "SQLite",
    "auth.mode=header": "setByGateway",
    "auth.mode=header,ingress.enabled=false,service.type=LoadBalancer": "setByGateway",
    "auth.mode=header,ingress.enabled=false,httpRoute.enabled=true": "setByGateway",
    "auth.jwt.existingSecret=": "auth.jwt.issuer",
    "auth.jwt.audience=mcp": "auth.jwt.issuer",
    "auth.jwt.scopePrefix=api/": "auth.jwt.issuer",
    "trustedProxies[0]=ingress": "trustedProxies",
    "ingress.host=": "ingress.host",
    "httpRoute.enabled=true,httpRoute.host=a.example": "parentRefs",
    "networkPolicy.enabled=true": "mcpFrom",
    "extraEnv[0].name=MCP_AUTH,extraEnv[0].value=header": "MCP_AUTH",
    "replicas=2": "replicas",
    "companion.bots.telegram.enabled=true": "companion.existingSecret",
    f"{A_BOT},companion.existingSecret=one,mongodb.existingSecret=one": "of its own",
}
# What no example sets.
OTHER_VALUES = (
    "auth.mode=header,auth.header.setByGateway=true,nodeSelector.disk=ssd,priorityClassName=high,"
    "tolerations[0].operator=Exists,image.pullSecrets[0].name=pull,podAnnotations.a=b,"
    "extraVolumes[0].name=ca,extraVolumes[0].secret.secretName=ca,service.annotations.a=b,"
    "extraVolumeMounts[0].name=ca,extraVolumeMounts[0].mountPath=/ca,ingress.annotations.a=b"
)
EVERY_BOT = (
    f"{A_BOT},companion.bots.whatsapp.enabled=true,companion.bots.bluesky.enabled=true,"
    "companion.existingSecret=bots,serviceMonitor.enabled=true,networkPolicy.enabled=true,"
    "networkPolicy.mcpFrom[0].ipBlock.cidr=10.0.0.0/8,httpRoute.enabled=true,"
    "httpRoute.host=a.example,httpRoute.parentRefs[0].name=gateway"
)


def template(example: Path = CHART / "examples/ingress.yaml") -> list[str | Path]:
    return ["helm", "template", "check", CHART, "--namespace=trickbook", "--values", example]


def rendered(kind: str, *options: str) -> Json:
    """The first object of this kind."""
    objects = yaml.safe_load_all(output(*template(), *options))
    return dict(next(it for it in objects if it and it["kind"] == kind))


def settings_with(values: str) -> dict[str, str]:
    pod = rendered("Deployment", "--set", values, "--show-only=templates/deployment.yaml")
    variables = pod["spec"]["template"]["spec"]["containers"][0]["env"]
    return {it["name"]: it.get("value", "from a Secret") for it in variables}


def check_values_reach_the_service() -> None:
    provider = "auth.jwt.issuer=https://a.example,auth.jwt.riderClaim=id,auth.jwt.scopePrefix=p/"
    for values, name, expected in [
        (provider, "JWT_RIDER_CLAIM", "id"),
        (provider, "JWT_SCOPE_PREFIX", "p/"),
        ("auth.jwt.appGraceDays=30", "JWT_APP_GRACE_DAYS", "30"),
        ("auth.mode=token", "JWT_SECRET", None),
        ("trustedProxies={35.191.0.0/16,::1}", "MCP_TRUSTED_PROXIES", "35.191.0.0/16,::1"),
        ("service.type=LoadBalancer", "MCP_TRUSTED_PROXIES", None),
    ]:
        got = settings_with(values).get(name)
        expect(f"{name} is {expected} with {values}", got == expected, got)
    paths = rendered("Ingress")["spec"]["rules"][0]["http"]["paths"]
    dotted = {it["pathType"] for it in paths if "." in it["path"]}
    expect("ingress-nginx would take each path with a dot", dotted == {"ImplementationSpecific"})


def check_the_webhook_reaches_only_its_bot() -> None:
    objects = [it for it in yaml.safe_load_all(output(*template(), "--set", EVERY_BOT)) if it]
    specs = {(it["kind"], it["metadata"]["name"]): it["spec"] for it in objects}
    name = "check-trickbook-mcp"
    path = specs["Ingress", name]["rules"][0]["http"]["paths"][-1]
    rule = specs["HTTPRoute", name]["rules"][-1]
    routes = {
        (path["path"], path["backend"]["service"]["name"]),
        (rule["matches"][0]["path"]["value"], rule["backendRefs"][0]["name"]),
    }
    expect("both routes lead /webhook to one Service", routes == {("/webhook", f"{name}-whatsapp")})
    selector = specs["Service", f"{name}-whatsapp"]["selector"]
    pods = [spec["template"] for (kind, _), spec in specs.items() if kind == "Deployment"]
    selected = [pod for pod in pods if selector.items() <= pod["metadata"]["labels"].items()]
    commands = [pod["spec"]["containers"][0]["args"] for pod in selected]
    expect("it selects the WhatsApp bot alone", commands == [["whatsapp"]], commands)
    probed = [pod for pod in pods if "readinessProbe" in pod["spec"]["containers"][0]]
    expect("the service and three bots have probes", len(probed) == 4)


def check_without_a_cluster() -> None:
    output("helm", "lint", "--strict", CHART, "--values", CHART / "examples/ingress.yaml")
    for change, named in REFUSED.items():
        ran = attempt(*template(), "--set", change)
        expect(f"the chart refuses {change}", ran.returncode and named in ran.stderr, ran.stderr)
    with rig.scratch() as fresh:
        output(rig.ROOT / "scripts/render-k8s", fresh)
        for path in fresh.rglob("*.yaml"):
            kept = Path("k8s") / path.relative_to(fresh)
            same = (rig.ROOT / kept).read_text() == path.read_text()
            expect(f"{kept} follows the chart", same, "run scripts/render-k8s")
    every_service = ["docker-compose", "--profile=*", f"--file={rig.ROOT / 'compose.yaml'}"]
    compose = output(*every_service, "config", "--format=json")
    services = json.loads(compose)["services"].values()
    addresses = {port.get("host_ip") for it in services for port in it.get("ports", [])}
    expect("compose.yaml is valid and publishes on loopback only", addresses == {"127.0.0.1"})


def install_definitions(paths: list[Path]) -> set[str]:
    """Returns the kinds that they define."""
    for path in paths:
        output("kubectl", "create", "--filename", path)
        output("kubectl", "wait", "--for=condition=Established", "--timeout=2m", "-f", path)
    return {yaml.safe_load(path.read_text())["spec"]["names"]["kind"] for path in paths}


def validate(name: str, manifests: str, undefined: set[str]) -> None:
    objects: list[Json] = [it for it in yaml.safe_load_all(manifests) if it]
    for kind in sorted(undefined & {it["kind"] for it in objects}):
        print(f"not validated: the {kind} of {name}; pass its definition with --crd")
    known = [it for it in objects if it["kind"] not in undefined]
    ran = attempt(*APPLY, stdin=yaml.safe_dump_all(known))
    expect(f"{name} passes validation and Pod Security", not ran.returncode, ran.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check manifests", description=__doc__)
    parser.add_argument("--crd", type=Path, action="append", default=[], help="a CRD to install")
    definitions = parser.parse_args().crd
    if GATEWAY_CRD.exists():
        definitions.append(GATEWAY_CRD)
    elif os.environ.get("CI") == "true":
        sys.exit(f"{GATEWAY_CRD} is missing")

    check_without_a_cluster()
    check_values_reach_the_service()
    check_the_webhook_reaches_only_its_bot()
    with api_server():
        undefined = CUSTOM_KINDS - install_definitions(definitions)
        for example in sorted(CHART.glob("examples/*.yaml")):
            validate(example.name, output(*template(example)), undefined)
        validate("the other values", output(*template(), "--set", OTHER_VALUES), undefined)
        validate("every bot", output(*template(), "--set", EVERY_BOT), undefined)
        for folder in ("k8s/base", "k8s/overlays/example"):
            validate(folder, output("kubectl", "kustomize", rig.ROOT / folder), undefined)
        sound = output(*template())
        for right, wrong, named in [
            ("minReadySeconds", "minReadySecond", "unknown field"),
            ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
        ]:
            ran = attempt(*APPLY, stdin=sound.replace(right, wrong))
            expect(
                f"the server refuses {wrong}", ran.returncode and named in ran.stderr, ran.stderr
            )


main()
