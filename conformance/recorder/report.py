"""Turns what a finished run left on disk into a report, in the shape of `isrlab run --json`."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from .cluster import ADMIN, Cluster
from .metadata import History, Json

Offsets = dict[str, dict[str, dict[str, tuple[int, int]]]]


def logged(cluster: Cluster, host: str, pattern: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The time, in Unix milliseconds, and the groups of each log line that matches."""
    for line in cluster.lines(host, "log"):
        if found := re.match(r"(\d\S+) .*" + pattern, line):
            yield round(datetime.fromisoformat(found[1]).timestamp() * 1000), found.groups()[1:]


def offsets(cluster: Cluster) -> Offsets:
    """High watermark and log end, by probe, partition and broker."""
    found: Offsets = {}
    for broker in cluster.plan.brokers:
        for line in cluster.lines(broker):
            if line.startswith("log "):
                _, probe, partition, _, hw, leo = line.split()
                found.setdefault(probe, {}).setdefault(partition, {})[broker] = int(hw), int(leo)
    return found


def metrics(cluster: Cluster) -> dict[str, int]:
    total: Counter[str] = Counter()
    for node in cluster.plan.nodes:
        own = {w[1]: int(w[2]) for w in map(str.split, cluster.lines(node)) if w[:1] == ["metric"]}
        if own.pop("ActiveControllerCount", 1) == 0:  # A standby mirrors the active controller's figures.
            own = {name: n for name, n in own.items() if "Election" not in name and "Offline" not in name}
        total.update(own)
    return dict(sorted(total.items()))


def client_events(cluster: Cluster, host: str, zero_ms: int) -> list[tuple[int, list[str]]]:
    events = ((int(w[0]) - zero_ms, w[1:]) for w in map(str.split, cluster.lines(host)) if w and w[0].isdigit())
    return [(t_ms, words) for t_ms, words in events if t_ms <= cluster.plan.duration_ms]


def outcomes(events: list[tuple[int, list[str]]]) -> list[str]:
    """The producer's callbacks, as runs of equal outcome: first and last time, count, outcome."""
    runs: list[list[Any]] = []
    for t_ms, outcome in ((t, w[2] if w[0] == "failed" else w[0]) for t, w in events if w[0] != "sent"):
        if runs and runs[-1][3] == outcome and t_ms - runs[-1][1] < 2500:
            runs[-1][1:3] = t_ms, runs[-1][2] + 1
        else:
            runs.append([t_ms, t_ms, 1, outcome])
    return [f"{first}..{last} {count} {outcome}" for first, last, count, outcome in runs]


def truncations(cluster: Cluster, zero_ms: int) -> list[str]:
    pattern = r"UnifiedLog partition=([^_][^,]*),.* Truncating to offset (\d+)"
    found = [(at - zero_ms, b, *groups) for b in cluster.plan.brokers for at, groups in logged(cluster, b, pattern)]
    return ["{} {} {} to {}".format(*truncation) for truncation in sorted(found)]


def surviving_records(cluster: Cluster, history: History) -> Counter[str]:
    """The copies of each record in the segment files of the partitions' last leaders."""
    held: Counter[str] = Counter()
    pattern = "(?:" + "|".join(map(re.escape, cluster.plan.producers)) + r"):\d+(?=\x00)"
    for partition, replicas in cluster.plan.assignments.items():
        leaders = [c["leader"] for c in history.changes if c["partition"] == partition and c["leader"] is not None]
        log = cluster.disks.segment(str([replicas[0], *leaders][-1]), partition)
        if log.exists():
            held.update(value.decode() for value in re.findall(pattern.encode(), log.read_bytes()))
    return held


def build(cluster: Cluster, zero_ms: int) -> Json:
    plan = cluster.plan
    history, probes = History(cluster, zero_ms), offsets(cluster)
    held, deleted, last = surviving_records(cluster, history), plan.uses("delete-records"), probes.pop("end", {})
    partitions, producers, consumers, callbacks = {}, {}, {}, {}
    for partition, state in history.state.items():
        hw, leo = last.get(partition, {}).get(str(state["leader"]), (None, None))
        partitions[partition] = {"leader": state["leader"], "hw": hw, "leo": leo}
    for name in plan.producers:
        events = client_events(cluster, name, zero_ms)
        n = Counter(words[0] for _, words in events)
        producers[name] = {
            "sent": n["sent"],
            "acked": n["acked"],
            "failed": n["failed"],
            "pending": n["sent"] - n["acked"] - n["failed"],
            "lost": None if deleted else sum(w[0] == "acked" and w[1] not in held for _, w in events),
            "duplicates": sum(copies - 1 for value, copies in held.items() if value.startswith(name + ":")),
            "errors": dict(Counter(w[2] for _, w in events if w[0] == "failed")),
        }
        retried = Counter(error for _, (error,) in logged(cluster, name, r"retrying .*Error: ([A-Z_]+)"))
        callbacks[name] = {"outcomes": outcomes(events), "retried": dict(retried)}
    for name in plan.consumers:
        read = [words[1] for _, words in client_events(cluster, name, zero_ms)]
        consumers[name] = {"read": len(read), "read_then_lost": None if deleted else sum(r not in held for r in read)}
    detail = {
        "brokers": history.brokers,
        "admin": [f"{t} {' '.join(w[1:])}" for t, w in client_events(cluster, ADMIN, zero_ms) if w[1] != "create"],
        "truncations": truncations(cluster, zero_ms),
        "producers": callbacks,
        "hw/leo": [
            f"{probe} {partition} " + " ".join(f"{b}:{hw}/{leo}" for b, (hw, leo) in sorted(brokers.items()))
            for probe in sorted(probes, key=int)
            for partition, brokers in sorted(probes[probe].items())
        ],
    }
    return {
        "changes": history.changes,
        "partitions": partitions,
        "producers": producers,
        "consumers": consumers,
        "metrics": metrics(cluster),
        "detail": detail,
    }
