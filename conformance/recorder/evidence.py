"""What a finished run shows of each record: who sent, acknowledged and read it, and which log holds it."""

from collections import Counter
from dataclasses import dataclass

from . import segments
from .cluster import Cluster
from .metadata import History
from .plan import OFFSETS_TOPIC
from .segments import Log


@dataclass(frozen=True)
class Passage:
    """A record that was sent, acknowledged or read. One that was only sent has no offset."""

    t_ms: int
    record: str
    partition: str
    offset: int = -1


def client_events(cluster: Cluster, host: str, zero_ms: int) -> list[tuple[int, list[str]]]:
    events = ((int(w[0]) - zero_ms, w[1:]) for w in map(str.split, cluster.lines(host)) if w and w[0].isdigit())
    return [(t_ms, words) for t_ms, words in events if t_ms <= cluster.plan.duration_ms]


class Evidence:
    def __init__(self, cluster: Cluster, history: History, zero_ms: int) -> None:
        plan = self.plan = cluster.plan
        self.events = {host: client_events(cluster, host, zero_ms) for host in plan.clients}
        self.logs: dict[str, Log] = {}  # Of each partition's last leader.
        self.served: set[str] = set()  # The partitions whose leader ran at the end.
        self.survivors = cluster.survivors
        for partition, replicas in plan.assignments.items():
            if not partition.startswith(f"{OFFSETS_TOPIC}-"):
                leaders = [c["leader"] for c in history.changes if c["partition"] == partition]
                last = [replicas[0], *(leader for leader in leaders if leader is not None)][-1]
                self.logs[partition] = segments.read(cluster.folder / str(last) / partition)
                if str(history.state[partition]["leader"]) in cluster.survivors:
                    self.served.add(partition)

    def passages(self, host: str, kind: str) -> list[Passage]:
        return [Passage(t, w[1], w[2], *map(int, w[3:])) for t, w in self.events[host] if w[0] == kind]

    def partitions(self, topic: str) -> list[str]:
        return list(self.plan.topic(topic).assignments)

    def held(self, topic: str) -> Counter[str]:
        """The copies of each record in the topic's logs."""
        return Counter(record for partition in self.partitions(topic) for record in self.logs[partition].values())

    def around(self, consumer: str, partitions: list[str]) -> tuple[list[str], list[str]]:
        """The records in these logs that lie before its last read, and those that lie after it."""
        last = {read.partition: read.offset for read in self.passages(consumer, "read")}
        held = [(record, at <= last.get(it, -1)) for it in partitions for at, record in self.logs[it].items()]
        return [record for record, is_past in held if is_past], [record for record, is_past in held if not is_past]
