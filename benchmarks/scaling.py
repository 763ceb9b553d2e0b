"""Large runs: cat and mouse at side 30, memory at ten times the families' sizes, and MPI ranks.

Usage: scaling.py [cat] [memory] [ranks]. Memory is read from /proc, so that part needs Linux.
"""

import json
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from timing import duration, print_row, timed

import tabmdp
from tabmdp import worlds

SIDE = 30
TENFOLD = {
    "maze": 1581,
    "tandem": 949,
    "pursuit": 36,
    "garnet": 10**6,
    "inventory": 30_000,
    "dense": 3162,
}


def memory(field: str) -> int:
    found = re.search(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text())
    assert found
    return 1024 * int(found[1])


def cat() -> None:
    building, world = timed(partial(worlds.cat_and_mouse, SIDE))
    times = [timed(partial(tabmdp.solve, world.with_adversary(rho)), 3)[0] for rho in (1, 0.5, 0)]
    print_row(["Build", "ρ = 1", "ρ = 0.5", "ρ = 0"], header=True)
    print_row([f"{duration(each)} ({each / times[0]:.2f})" for each in (building, *times)])


def tenfold(name: str) -> None:
    """The peak of building and solving, beyond the caller's own arrays."""
    import families

    P, R, gamma = getattr(families, name)(TENFOLD[name])
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = memory("VmRSS")
    mdp = tabmdp.from_arrays(P, R, layout="state,action,next")
    seconds, result = timed(partial(tabmdp.solve, mdp, gamma), most=1)
    peak, model = memory("VmHWM") - before, 12 * P.nnz
    vectors = max(peak - 2 * model, 0) / (8 * len(R))
    sizes = f"{model / 1e6:,.0f} MB", f"{peak / 1e6:,.0f} MB", f"{vectors:.0f}"
    print_row([name, f"{len(R):,}", duration(seconds), f"{result.error_bound:.0e}", *sizes])


def one_rank() -> None:
    from mpi4py import MPI

    from tabmdp import cluster

    comm, before, best, sent = MPI.COMM_WORLD, memory("VmRSS"), float("inf"), 0
    peak = 0
    for _ in range(3):
        comm.Barrier()
        began = time.perf_counter()
        cluster.solve("catmouse", comm, side=SIDE)
        best, peak = min(best, time.perf_counter() - began), peak or memory("VmHWM")
    part = cluster.parts.load_part("catmouse", SIDE, comm.rank, comm.size)
    sent = 8 * len(cluster.halo.Halo(comm, part).offered)
    reports = comm.gather((best, peak, peak - before, sent))
    if comm.rank == 0:
        print(json.dumps([max(column) for column in zip(*reports, strict=True)]))


def ranks() -> None:
    print_row(["Ranks", "Build and solve", "Peak a rank", "Beyond start-up", "Sent a sweep"], True)
    alone = None
    for count in (1, 2):
        launcher = [str(Path(sys.executable).with_name("mpiexec")), "-n", str(count)]
        output = subprocess.check_output([*launcher, sys.executable, __file__, "--rank"])
        seconds, peak, growth, sent = report = json.loads(output)
        alone = alone or report
        speed = f"{duration(seconds)} ({alone[0] / seconds:.2f}x)"
        held = [
            f"{own / 1e6:.0f} MB ({own / one:.0%})"
            for own, one in ((peak, alone[1]), (growth, alone[2]))
        ]
        print_row([count, speed, *held, f"{sent:,} bytes"])


def all_tenfold() -> None:
    titles = [
        "Family",
        "States",
        "solve",
        "Bound",
        "12 bytes a transition",
        "Peak",
        "Vectors beyond 2x",
    ]
    print_row(titles, header=True)
    for name in TENFOLD:
        subprocess.run([sys.executable, __file__, "--tenfold", name], check=True)


if __name__ == "__main__":
    parts = {"cat": cat, "memory": all_tenfold, "ranks": ranks}
    if sys.argv[1:] == ["--rank"]:
        one_rank()
    elif sys.argv[1:2] == ["--tenfold"]:
        tenfold(sys.argv[2])
    else:
        for part in sys.argv[1:] or parts:
            parts[part]()
            print()
