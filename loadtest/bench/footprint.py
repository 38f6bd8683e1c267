"""Time to ready, and memory under the mix, without the embedding model and with it."""

from statistics import median

from bench import k6, proc
from bench.options import Options
from bench.report import note, table
from bench.stage import restart, stage, wait_for_model


def run(options: Options) -> str:
    rows = []
    models = {"Without the model": None, "With the model": options.fetched_model()}
    with stage(options.size()) as at:
        for title, model in models.items():
            with at.replicas(1, model) as [replica]:
                ready = median(restart(replica) for _ in range(options.rounds))
                if model:
                    wait_for_model(replica)
                at_rest = proc.resident_mb(replica.pid)
                note(f"{title}: ready in {ready:.2f} s; running the mix for {options.seconds} s")
                settings = {"LOAD_SECONDS": options.seconds, "LOAD_VUS": options.connections}
                outcome = k6.run("mix", [replica], settings).passed()
                memory = [at_rest, *outcome.memory_by_quarter(), proc.peak_mb(replica.pid)]
            figures = (f"{megabytes:.1f}" for megabytes in memory)
            rows.append([title, f"{ready:.2f}", f"{outcome.calls:,}", *figures])
    quarters = ["1st quarter", "2nd", "3rd", "4th"]
    return table(["Replica", "Ready, s", "Requests", "MB at start", *quarters, "Peak"], rows)
