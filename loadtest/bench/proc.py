"""What Linux says of a process, all threads together."""

import os
import time
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    """This is the clock that clock_getcpuclockid gives, which Python lacks."""
    return time.clock_gettime(~pid << 3 | 2)


def resident_mb(pid: int) -> float:
    return _megabytes(f"/proc/{pid}/status", "VmRSS")


def peak_mb(pid: int) -> float:
    return _megabytes(f"/proc/{pid}/status", "VmHWM")


def reset_peak(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def machine() -> str:
    memory = _megabytes("/proc/meminfo", "MemTotal") / 1000
    model = _field("/proc/cpuinfo", "model name") or os.uname().machine
    return f"{len(os.sched_getaffinity(0))} cores of {model}, {memory:.0f} GB"


def _megabytes(file: str, name: str) -> float:
    return int(_field(file, name).removesuffix(" kB")) * 1024 / 1e6


def _field(file: str, name: str) -> str:
    fields = (line.partition(":") for line in Path(file).read_text().splitlines())
    return next((value.strip() for key, _, value in fields if key.strip() == name), "")
