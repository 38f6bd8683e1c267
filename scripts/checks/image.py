"""Builds the Dockerfile with buildah, and calls tools in the result on a read-only root."""

import argparse
import json
import os
import shutil
import subprocess
import urllib.request
from pathlib import Path

import rig
from checks.calls import Connection
from checks.verdict import expect, output

CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")
# All that distroless/cc offers the binary.
LIBRARIES = ["libc.so.6", "libm.so.6", "libgcc_s.so.1"]


class Buildah:
    """With storage of its own, and no need of a container runtime."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.command = ["buildah", "--storage-driver=vfs", f"--root={directory / 'storage'}"]
        self.command.append(f"--runroot={directory / 'run'}")

    def __call__(self, *arguments: str | Path) -> str:
        return output(*self.command, *arguments).strip()

    def new_base(self, name: str, root: Path, env: dict[str, str]) -> None:
        container = self("from", "scratch")
        self("add", container, root, "/")
        self("config", *(f"--env={key}={value}" for key, value in env.items()), container)
        self("commit", "--rm", container, name)


def stand_in_bases(buildah: Buildah, warm_target: Path | None) -> list[str]:
    """Makes bases out of this machine's own files, and returns the arguments that choose them."""
    runtime = buildah.directory / "runtime"
    linked = [Path(word) for word in output("ldd", "/bin/sh").split() if word.startswith("/")]
    libc, loader = linked
    for file in (loader, CERTIFICATES, *(libc.with_name(name) for name in LIBRARIES)):
        copy = runtime / file.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    buildah.new_base("runtime-base", runtime, {"PATH": "/usr/local/bin"})

    # The toolchain is mounted, because vfs storage would copy it for every layer.
    build = buildah.directory / "build"
    (build / "tmp").mkdir(parents=True)
    for name in ("bin", "lib", "lib64"):
        (build / name).symlink_to(f"usr/{name}")
    toolchain = output("rustc", "--print=sysroot").strip()
    cargo_home = os.environ.get("CARGO_HOME", str(Path.home() / ".cargo"))
    mounts = [f"{path}:{path}:ro" for path in ("/usr", "/etc/alternatives", "/etc/ssl", toolchain)]
    mounts.append(f"{cargo_home}:{cargo_home}")
    if warm_target:
        mounts.append(f"{warm_target.resolve()}:/src/target")
    env = {"PATH": f"{toolchain}/bin:/usr/bin", "CARGO_HOME": cargo_home}
    buildah.new_base("build-base", build, env)
    return [
        "--build-arg=BUILD_BASE=localhost/build-base",
        "--build-arg=RUNTIME_BASE=localhost/runtime-base",
        *(f"--volume={mount}" for mount in mounts),
    ]


def expect_image_to_serve(buildah: Buildah, mongodb_uri: str) -> None:
    config = json.loads(buildah("inspect", "--type=image", "trickbook-mcp"))["OCIv1"]["config"]
    root = buildah("mount", buildah("from", "trickbook-mcp"))
    print(f"the image holds {output('du', '-sh', root).split()[0]}")
    port, admin_port = rig.free_port(), rig.free_port()
    settings = [*config["Env"], "MCP_HOST=127.0.0.1", f"MCP_PORT={port}", "MCP_AUTH=header"]
    settings += [f"MCP_ADMIN_PORT={admin_port}", f"MONGODB_URI={mongodb_uri}"]
    read_only = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount --bind -o ro "$0" "$0" && exec "$@"',
        root,
    ]
    chroot = [str(shutil.which("chroot")), f"--userspec={config['User']}", root]
    enter = [*read_only, "env", "--ignore-environment", *settings, *chroot, *config["Entrypoint"]]

    output(*enter, "seed")
    log = buildah.directory / "server.log"
    with rig.running(rig.Process([*enter, *config["Cmd"]], log)) as server:
        server.wait_for("the model", lambda: has_model(port))
        process = Path(f"/proc/{server.pid}")
        expect("it is not root", "Uid:\t65532" in (process / "status").read_text())
        expect("its root is read-only", os.statvfs(process / "root").f_flag & os.ST_RDONLY)
        connection, rider = Connection(port), {"x-user-id": "sam"}
        found = connection.call("search_trickipedia", {"search": "kickflip"}, {})
        expect("it answers a tool call", found["results"])
        for fact in ("Broke an ankle in March", "Lives in Lisbon", "Has a dog"):
            connection.call("remember_user_info", {"fact": fact}, rider)
        facts = connection.call("recall_user_info", {"query": "injuries"}, rider)["facts"]
        expect("it recalls by meaning", "ankle" in facts[0]["text"], facts)
        expect("SIGTERM ends it with 0", server.terminate() == 0)


def has_model(port: int) -> bool:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/ready", timeout=5) as response:
            return bool(json.load(response)["embeddings"])
    except OSError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check image", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--real-bases", action="store_true", help="pull the Dockerfile's own bases")
    choice.add_argument(
        "--warm-target",
        type=Path,
        help="reuse, and write to, the target folder of "
        "`cargo build --profile dist --no-default-features`",
    )
    options = parser.parse_args()
    with rig.scratch() as directory:
        buildah = Buildah(directory)
        bases = [] if options.real_bases else stand_in_bases(buildah, options.warm_target)
        build = ["build", "--isolation=chroot", "--tag=trickbook-mcp", *bases, str(rig.ROOT)]
        subprocess.run([*buildah.command, *build], check=True)
        with rig.replica_set() as mongo:
            expect_image_to_serve(buildah, mongo.uri)


main()
