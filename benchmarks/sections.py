"""One topic's benchmarks, as a section of the manual's page: a row for each task and size."""

import os
import platform
from importlib import import_module
from itertools import groupby
from math import inf

from benchmarks.harness import Comparison

HEAD = "| Feature and input | Ours | Peak MB | Peer | Speed-up |\n|---|--:|--:|---|--:|\n"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{1000 * seconds:.3g} ms"
    if seconds < 600:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.3g} min" if seconds < 7200 else f"{seconds / 3600:.3g} h"


def row(result: Comparison) -> str:
    peer = speed_up = ""
    if result.peer:
        ratio = result.peer.seconds / result.ours.seconds
        peer = f"{result.peer_name}: {duration(result.peer.seconds)}"
        speed_up = f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2f}×"
        if result.target:
            speed_up += (
                f" (aim {result.target:g}×{', **missed**' if ratio < result.target else ''})"
            )
    elif result.peer_name:
        peer = f"{result.peer_name}: not installed"
    if result.budget:
        over = ", **missed**" if result.ours.seconds > result.budget else ""
        speed_up += f" (budget {duration(result.budget)}{over})"
    memory = f"{result.ours.peak_mb:,.0f}" if result.ours.peak_mb else ""
    cells = [
        f"**{result.feature}**, {result.input}",
        duration(result.ours.seconds),
        memory,
        peer,
        speed_up.strip(),
    ]
    return f"| {' | '.join(cells)} |\n"


def section(topic: str) -> str:
    module = import_module(f"benchmarks.bench_{topic}")
    title, _, method = module.__doc__.replace("``", "`").partition("\n")
    rows = []
    for _, alike in groupby(module.comparisons(), lambda each: (each.feature, each.input)):
        rows.append(row(min(alike, key=lambda each: each.peer.seconds if each.peer else inf)))
        print(rows[-1], end="", flush=True)
    machine = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    command = f"`make bench OPTIONS={topic}` on {machine}."
    prose = "\n\n".join(filter(None, [method.strip(), command]))
    return f"<!-- {topic} -->\n## {title.rstrip('.')}\n\n{prose}\n\n{HEAD}{''.join(rows)}"
