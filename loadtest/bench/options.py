"""The command line's choices. Each command takes only some of them."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import rig
from bench.dataset import SPOT_FILES, Size


@dataclass(frozen=True)
class Options:
    data: Path
    seconds: float
    rounds: int = 1
    connections: int = 8
    calls: Sequence[str] = ()
    model_dir: Path | None = None
    starter_spots: bool = False
    times: int = 10
    scenario: str = "mix"
    replicas: int = 1
    rate: int | None = None
    storms: int | None = None
    actions: str | None = None
    model: bool = False
    out: Path = Path()
    during: str | None = None

    def size(self, times: int = 1) -> Size:
        if self.starter_spots:
            return Size(None, times)
        if missing := [name for name in SPOT_FILES if not (self.data / name).is_file()]:
            raise SystemExit(
                f"{self.data} lacks {' and '.join(missing)}. Pass their folder as --data; "
                "docs/performance.md says where they come from."
            )
        return Size(self.data, times)

    def fetched_model(self) -> Path:
        if self.model_dir:
            return self.model_dir
        folder = rig.ROOT / "target/model"
        subprocess.run([rig.binary(), "fetch-model", folder], check=True, stdout=subprocess.DEVNULL)
        return folder
