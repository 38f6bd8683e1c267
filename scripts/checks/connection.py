"""What start-up says of a MongoDB that has TLS and passwords, when the URI is slightly wrong."""

import secrets
from pathlib import Path

from pymongo import MongoClient

import rig
from checks.calls import Json
from checks.verdict import attempt, expect, output

PASSWORD = secrets.token_hex()


def make_certificates(directory: Path) -> tuple[Path, Path]:
    """A private CA's certificate, and the key and certificate that it gave 127.0.0.1."""
    authority, authority_key = directory / "ca.pem", directory / "ca.key"
    certificate, key = directory / "server.crt", directory / "server.key"
    new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "2"]
    output(*new, "-subj", "/CN=check", "-keyout", authority_key, "-out", authority)
    output(
        *new,
        *("-subj", "/CN=mongod", "-keyout", key, "-out", certificate),
        *("-CA", authority, "-CAkey", authority_key),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"),
    )
    both = directory / "server.pem"
    both.write_text(key.read_text() + certificate.read_text())
    return authority, both


def expect_seed_to_say(uri: str, situation: str, words: str) -> None:
    ran = attempt(rig.binary(), "seed", "--mongodb-uri", uri, "--mongodb-database=TrickList2")
    said = ran.stdout + ran.stderr
    expect(f'{situation}, it says "{words}"', words in said and PASSWORD not in said, said)


def main() -> None:
    with rig.scratch() as directory:
        authority, server = make_certificates(directory)
        key_file = directory / "key"
        key_file.touch(0o600)
        key_file.write_text(secrets.token_hex())
        # The rig's own connections have no TLS, so it is required only once they are done.
        options = [f"--keyFile={key_file}", "--tlsMode=preferTLS", f"--tlsCAFile={authority}"]
        options += [f"--tlsCertificateKeyFile={server}", "--tlsAllowConnectionsWithoutCertificates"]
        with rig.replica_set(options=options) as mongo:
            mongo.primary().admin({"createUser": "mcp", "pwd": PASSWORD, "roles": ["root"]})
            with MongoClient[Json](mongo.uri, username="mcp", password=PASSWORD) as root:
                root.admin.command("setParameter", tlsMode="requireTLS")

            address = f"mongodb://mcp:{PASSWORD}@{mongo.hosts}/TrickList2"
            tls, source = f"tls=true&tlsCAFile={authority}", "authSource=admin"
            sound = f"{address}?{tls}&{source}"
            for uri, situation, words in [
                (f"{address}?tls=true&{source}", "without the CA", "CA that is not trusted"),
                (f"{address}?{source}", "without TLS", "tls=true"),
                (sound.replace("ca.pem", "absent.pem"), "with no such CA file", "tlsCAFile"),
                (sound.replace("127.0.0.1", "localhost"), "by another name", "host name"),
                (f"{address}?{tls}", "without authSource", "authSource=admin"),
                (f"{sound}&replicaSet=other", "with the wrong set", "replicaSet"),
                (f"{sound}&compressors=zstd,snappy", "with compressors", "Added"),
            ]:
                expect_seed_to_say(uri, situation, words)


main()
