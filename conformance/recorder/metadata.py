"""Reads the history of partitions and brokers from the controller's metadata log."""

import json
import re
import subprocess
from collections.abc import Iterator
from typing import Any

from . import starts
from .cluster import Cluster

Json = dict[str, Any]

LISTS = {"isr": "isr", "eligibleLeaderReplicas": "elr", "lastKnownElr": "last_known_elr"}
NO_ELR: Json = {"elr": [], "last_known_elr": []}


def records(cluster: Cluster, region: str) -> Iterator[tuple[int, str, Json]]:
    logs = (cluster.disks.segment(voter, "__cluster_metadata-0") for voter in cluster.plan.voters_in(region))
    longest = max(logs, key=lambda log: log.stat().st_size)
    package = "org.apache.kafka.tools" if cluster.release.has_tools_jar else "kafka.tools"
    tool = [f"{package}.DumpLogSegments", "--cluster-metadata-decoder", "--files", str(longest)]
    starts.wait_for_gap()
    dump = subprocess.run([*cluster.release.java(), *tool], check=True, capture_output=True, text=True)
    for at, payload in re.findall(r"^\| offset: \d+ \w+Time: (\d+) .*? payload: (\{.*)$", dump.stdout, re.MULTILINE):
        record = json.loads(payload)
        yield int(at), record["type"], record["data"]


class History:
    """What the controller committed between time 0 and the end."""

    def __init__(self, cluster: Cluster, zero_ms: int) -> None:
        self.changes: list[Json] = []
        self.brokers: list[str] = []
        self.topics: dict[str, str] = {}
        self.state: dict[str, Json] = {
            partition: {"leader": replicas[0], "leader_epoch": 0, "isr": sorted(replicas)}
            | NO_ELR
            | {"replicas": replicas}
            for partition, replicas in cluster.plan.assignments.items()
        }
        for region in cluster.plan.regions:
            self.topics.clear()
            hidden = {
                it.name for it in cluster.plan.topics if not it.shown and cluster.plan.region_of_topic(it) == region
            }
            for at, kind, data in records(cluster, region):
                if at - zero_ms <= cluster.plan.duration_ms and data.get("name") not in hidden:
                    self.replay(at - zero_ms, kind, data)
        self.changes.sort(key=lambda change: change["t_ms"])

    def replay(self, t_ms: int, kind: str, data: Json) -> None:
        match kind:
            case "TOPIC_RECORD":
                self.topics[data["topicId"]] = data["name"]
            case "PARTITION_CHANGE_RECORD":
                partition = f"{self.topics.get(data['topicId'])}-{data['partitionId']}"
                if partition not in self.state:  # It is a mirror's own, or one that the report does not show.
                    return
                fields: Json = {ours: sorted(data[key]) for key, ours in LISTS.items() if data.get(key) is not None}
                if data.get("replicas") is not None:
                    fields["replicas"] = data["replicas"]
                if "leader" in data:
                    fields["leader"] = data["leader"] if data["leader"] >= 0 else None
                    fields["leader_epoch"] = self.state[partition]["leader_epoch"] + 1
                self.change(t_ms, partition, fields)
            case "REMOVE_TOPIC_RECORD":  # A report tells of it as a last change, to no leader and no ISR.
                for partition in self.partitions_of([self.topics.pop(data["topicId"], "")]):
                    epoch = self.state[partition]["leader_epoch"] + 1
                    self.change(t_ms, partition, {"leader": None, "leader_epoch": epoch, "isr": []} | NO_ELR)
            case "CLEAR_ELR_RECORD":
                for partition in self.partitions_of(
                    [it for it in self.topics.values() if data["topicName"] in ("", it)]
                ):
                    self.change(t_ms, partition, NO_ELR)
            case "REGISTER_BROKER_RECORD" if t_ms > 0:
                self.brokers.append(f"{t_ms} {data['brokerId']} registered")
            case "BROKER_REGISTRATION_CHANGE_RECORD" if t_ms > 0:
                fencing = {1: "fenced", -1: "unfenced"}.get(data.get("fenced", 0))
                if what := "shutting down" if data.get("inControlledShutdown") else fencing:
                    self.brokers.append(f"{t_ms} {data['brokerId']} {what}")

    def partitions_of(self, topics: list[str]) -> list[str]:
        return [partition for partition in self.state if partition.rsplit("-", 1)[0] in topics]

    def change(self, t_ms: int, partition: str, fields: Json) -> None:
        if (new := self.state[partition] | fields) != self.state[partition]:
            self.changes.append({"t_ms": t_ms, "partition": partition} | new)
            self.state[partition] = new
