"""One call kept under load, for a profiler to look at."""

import shlex
import subprocess
import time

from bench.cost import Server, measure
from bench.options import Options
from bench.report import micros, note, table
from bench.stage import stage
from bench.workload import CALLS

SLICE_SECONDS = 5


def run(options: Options) -> str:
    call, rows = CALLS[options.calls[0]], []
    with stage(options.size()) as at, at.replicas() as [replica]:
        servers, requests = [Server(replica.url, replica.pid)], call.requests(at.database)
        measure(at, servers, requests, 1, options.connections, writes=call.writes)
        note(f"replica pid {replica.pid}, mongod pid {at.mongod.pid}, {replica.url}, {at.uri}")
        profiler = None
        if options.during:
            command = options.during.replace("{pid}", str(replica.pid))
            command = command.replace("{mongod}", str(at.mongod.pid))
            profiler = subprocess.Popen(shlex.split(command))
        started = time.monotonic()
        try:
            while (left := started + options.seconds - time.monotonic()) > 0.5:
                seconds = min(left, SLICE_SECONDS)
                cost = measure(
                    at, servers, requests, seconds, options.connections, writes=call.writes
                )
                figures = [f"{cost.load.calls:,}", micros(cost.server), micros(cost.mongod)]
                note("{} calls: replica {} µs, mongod {} µs".format(*figures))
                rows.append([call.title, *figures])
                if profiler and profiler.poll() is not None:
                    break
        finally:
            if profiler:
                profiler.terminate()
                profiler.wait()
    return table(["Call", "Calls", "Replica µs", "mongod µs"], rows)
