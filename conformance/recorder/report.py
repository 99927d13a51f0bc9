"""Turns what a finished run left on disk into a report, in the shape of `isrlab run --json`."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from . import recovery
from .cluster import ADMIN, Cluster
from .evidence import Evidence, Passage, client_events
from .metadata import History, Json
from .plan import OFFSETS_TOPIC, Settings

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


def producer(evidence: Evidence, name: str, is_deleting: bool) -> Json:
    events, held = evidence.events[name], evidence.held(evidence.plan.producers[name]["topic"])
    n = Counter(words[0] for _, words in events)
    return {
        "sent": n["sent"],
        "acked": n["acked"],
        "failed": n["failed"],
        "pending": n["sent"] - n["acked"] - n["failed"],
        "lost": None if is_deleting else sum(w[0] == "acked" and w[1] not in held for _, w in events),
        "duplicates": sum(copies - 1 for value, copies in held.items() if value.startswith(name + ":")),
        "errors": dict(Counter(w[2] for _, w in events if w[0] == "failed")),
    }


def consumer(evidence: Evidence, name: str, settings: Settings, is_deleting: bool) -> Json:
    read, held = [it.record for it in evidence.passages(name, "read")], evidence.held(settings["topic"])
    found = {"read": len(read), "read_then_lost": None if is_deleting else sum(it not in held for it in read)}
    if "group.id" in settings:
        passed, _ = evidence.around(name, evidence.partitions(settings["topic"]))
        seen = set(read)
        found |= {"read_again": len(read) - len(seen), "skipped": sum(it not in seen for it in passed)}
    return found


def stretches(reads: list[Passage]) -> list[str]:
    """A consumer's reads, as runs of consecutive offsets without a long wait: times, partition, offsets."""
    runs: list[list[Passage]] = []
    for read in sorted(reads, key=lambda read: read.partition):
        last = runs[-1][1] if runs else None
        if last and (last.partition, last.offset + 1) == (read.partition, read.offset) and read.t_ms - last.t_ms < 2500:
            runs[-1][1] = read
        else:
            runs.append([read, read])
    return [f"{a.t_ms}..{b.t_ms} {a.partition} {a.offset}..{b.offset}" for a, b in runs]


def build(cluster: Cluster, zero_ms: int) -> Json:
    plan = cluster.plan
    history, probes = History(cluster, zero_ms), offsets(cluster)
    evidence, last = Evidence(cluster, history, zero_ms), probes.pop("end", {})
    is_deleting = plan.uses("delete-records", "delete-topic") or plan.expires_records
    partitions, callbacks, readers = {}, {}, plan.consumers | plan.mirrors
    for partition, state in history.state.items():
        hw, leo = last.get(partition, {}).get(str(state["leader"]), (None, None))
        partitions[partition] = {"leader": state["leader"]} | (
            {"hw": hw, "leo": leo} if partition in evidence.logs else {}
        )
    for name in plan.producers:
        retried = Counter(error for _, (error,) in logged(cluster, name, r"retrying .*Error: ([A-Z_]+)"))
        callbacks[name] = {"outcomes": outcomes(evidence.events[name]), "retried": dict(retried)}
    detail = {
        "brokers": history.brokers,
        "admin": [f"{t} {' '.join(w[1:])}" for t, w in client_events(cluster, ADMIN, zero_ms) if w[1] != "create"],
        "truncations": truncations(cluster, zero_ms),
        "producers": callbacks,
        "consumers": {name: stretches(evidence.passages(name, "read")) for name in readers},
        "hw/leo": [
            f"{probe} {partition} " + " ".join(f"{b}:{hw}/{leo}" for b, (hw, leo) in sorted(brokers.items()))
            for probe in sorted(probes, key=int)
            for partition, brokers in sorted(probes[probe].items())
            if partition in history.state
        ],
    }
    report = {
        "changes": history.changes,
        "partitions": partitions,
        "producers": {name: producer(evidence, name, is_deleting) for name in plan.producers},
        "consumers": {name: consumer(evidence, name, settings, is_deleting) for name, settings in readers.items()},
    }
    if plan.standby or plan.expires_records or plan.uses("delete-topic"):
        sources = (it for it in plan.topics if not it.copy_of and it.name != OFFSETS_TOPIC)
        report["recovery"] = {topic.name: recovery.figures(evidence, topic) for topic in sources}
    # Kafka's gauges would also count the partitions that the report does not show.
    is_all_shown = all(topic.shown for topic in plan.topics) and not plan.mirrors
    return report | {"metrics": metrics(cluster) if is_all_shown else {}, "detail": detail}
