"""The `recovery` figures of a real run, by the definitions in the manual."""

from collections import Counter, defaultdict

from .evidence import Evidence, Passage
from .metadata import Json
from .plan import Topic

HEALTHY_WRITE_MS = 1011  # A second, six hops and the default linger. A shorter wait is no outage.


def figures(evidence: Evidence, topic: Topic) -> Json:
    plan = evidence.plan
    copies = [it.name for it in plan.topics if it.copy_of == topic.name]
    producers, consumers = (
        [name for name, it in clients.items() if it["topic"] in (topic.name, *copies)]
        for clients in (plan.producers, plan.consumers)
    )
    sent, acked = ([it for name in producers for it in evidence.passages(name, kind)] for kind in ("sent", "acked"))
    kept = {name: served_records(evidence, name) for name in (topic.name, *copies)}
    # Each application is a consumer, with its twin if there is a standby.
    applications = [[it for it in consumers if it.split("@")[0] == name] for name in consumers if "@" not in name]
    reads = [[read for name in names for read in evidence.passages(name, "read")] for names in applications]
    found: Json = {}
    if not plan.expires_records:  # Otherwise the logs do not tell a planned deletion from a loss.
        lost = {it.record for it in acked if not any(it.record in held for held in kept.values())}
        times = [it.t_ms for it in (*sent, *acked) if it.record in lost] or [0]
        found |= {"lost": len(lost), "lost_span_ms": max(times) - min(times)}
    return found | {
        "write_outage_ms": outage(sent, [acked], plan.duration_ms),
        "read_outage_ms": outage(sent, reads, plan.duration_ms),
        "read_twice": sum(len(own) - len({read.record for read in own}) for own in reads),
        "never_read": sum(never_read(evidence, names, acked) for names in applications),
        "duplicates": sum(count - 1 for name in copies for count in kept[name].values()),
    }


def served_partitions(evidence: Evidence, topic: str) -> list[str]:
    return [partition for partition in evidence.partitions(topic) if partition in evidence.served]


def served_records(evidence: Evidence, topic: str) -> Counter[str]:
    return Counter(record for it in served_partitions(evidence, topic) for record in evidence.logs[it].values())


def never_read(evidence: Evidence, application: list[str], acked: list[Passage]) -> int:
    active = next((name for name in application if "@" in name and name in evidence.survivors), application[0])
    _, ahead = evidence.around(active, served_partitions(evidence, evidence.plan.consumers[active]["topic"]))
    read = {it.record for name in application for it in evidence.passages(name, "read")}
    return len({it.record for it in acked} - read - set(ahead))


def outage(sent: list[Passage], workers: list[list[Passage]], end_ms: int) -> int | None:
    """The longest from a record's sending to a worker's next progress in its partition; None while that goes on."""
    longest = 0
    for progress in workers:
        since: dict[str, list[int]] = defaultdict(list)
        for t_ms, is_progress, partition in sorted(
            (it.t_ms, is_progress, it.partition.rsplit("-", 1)[1])
            for is_progress, passages in enumerate((sent, progress))
            for it in passages
        ):
            if is_progress:
                longest = max(longest, t_ms - since.pop(partition, [t_ms])[0])
            else:
                since[partition].append(t_ms)
        if any(end_ms - waiting[0] > HEALTHY_WRITE_MS for waiting in since.values()):
            return None
    return longest if longest > HEALTHY_WRITE_MS else 0
