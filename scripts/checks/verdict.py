"""How a check reports."""

import subprocess
import sys
from pathlib import Path


def expect(claim: str, holds: object, evidence: object = "") -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}\n{evidence}")
    print(f"ok: {claim}")


def output(*command: str | Path, stdin: str = "") -> str:
    """Runs a command that has to succeed."""
    ran = attempt(*command, stdin=stdin)
    if ran.returncode:
        sys.exit(f"FAILED: {' '.join(map(str, command))}\n{ran.stdout}{ran.stderr}")
    return ran.stdout


def attempt(*command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
