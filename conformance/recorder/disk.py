"""The nodes' configuration files and log folders, and the imitation of a page cache."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from .jars import Release
from .network import Network
from .plan import OFFSETS_TOPIC, Plan, Settings

CLUSTER_IDS = {"primary": "aXNybGFiLXJlY29yZGVyIQ", "standby": "aXNybGFiLXN0YW5kYnkhIQ"}
ELR_FEATURE = "eligible.leader.replicas.version"
SMALL_FOOTPRINT = {"log.cleaner.dedupe.buffer.size": "2097152", "num.network.threads": "2", "num.io.threads": "4"}
WRITEBACK_SECONDS = 30


def node_id(host: str) -> int:
    return 9000 + int(host[1:]) if host.startswith("c") else int(host)


class Disks:
    def __init__(self, plan: Plan, release: Release, net: Network, folder: Path) -> None:
        self.plan, self.release, self.net, self.folder = plan, release, net, folder
        self.sizes: dict[tuple[str, str], list[tuple[float, int]]] = {}

    def config(self, node: str) -> Path:
        return self.folder / f"{node}.properties"

    def write_config(self, host: str, settings: Settings) -> None:
        self.config(host).write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def segment(self, node: str, partition: str) -> Path:
        return self.folder / node / partition / f"{0:020}.log"

    def properties(self, node: str) -> Settings:
        plan, here = self.plan, self.net.address(node)
        listeners = {"broker": f"PLAINTEXT://{here}:9092"} if node in plan.brokers else {}
        listeners |= {"controller": f"CONTROLLER://{here}:9093"} if node in plan.voters else {}
        voters = plan.voters_in(plan.region_of(node))
        identity = {
            "node.id": str(node_id(node)),
            "log.dirs": str(self.folder / node),
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": ",".join(f"{node_id(v)}@{self.net.address(v)}:9093" for v in voters),
            "auto.create.topics.enable": "false",
            "process.roles": ",".join(listeners),
            "listeners": ",".join(listeners.values()),
        }
        settings = {key: value for key, value in plan.settings.items() if key != ELR_FEATURE}
        for topic in plan.topics:  # A broker hashes groups by this, unless the topic was there when it started.
            if topic.name == OFFSETS_TOPIC and plan.region_of_topic(topic) == plan.region_of(node):
                settings["offsets.topic.num.partitions"] = str(len(topic.replicas))
        return identity | plan.brokers.get(node, {}) | SMALL_FOOTPRINT | settings

    def format(self, node: str) -> None:
        """Gives the node an empty disk, copied from one that Kafka's storage tool formatted earlier."""
        self.write_config(node, self.properties(node))
        features = [f"{key}={value}" for key, value in self.plan.settings.items() if key == ELR_FEATURE]
        combined = ["voter"] if node in self.plan.voters and node in self.plan.brokers else []
        region = self.plan.region_of(node)
        blank, disk = self.release.home / "-".join(["blank", region, node, *features, *combined]), self.folder / node
        if not blank.exists():
            tool = ["kafka.tools.StorageTool", "format", "-t", CLUSTER_IDS[region], "-c", str(self.config(node))]
            tool += [f"--feature={feature}" for feature in features]
            subprocess.run([*self.release.java(), *tool], check=True, capture_output=True)
            shutil.move(disk, blank)
        shutil.rmtree(disk, ignore_errors=True)
        shutil.copytree(blank, disk)
        # Without an id, Kafka gives the disk a new one.
        meta = disk / "meta.properties"
        lines = meta.read_text().splitlines(keepends=True)
        meta.write_text("".join(line for line in lines if not line.startswith("directory.id")))

    def note_sizes(self) -> None:
        for partition in self.plan.assignments:
            for broker in self.plan.brokers:
                try:
                    size = self.segment(broker, partition).stat().st_size
                except FileNotFoundError:
                    continue
                self.sizes.setdefault((broker, partition), []).append((time.time(), size))

    def drop_page_cache(self, node: str) -> None:
        """Cuts each log back to its size one writeback interval ago."""
        for (broker, partition), history in self.sizes.items():
            topic = self.plan.topic(partition.rsplit("-", 1)[0])
            segment = self.segment(broker, partition)
            if broker == node and segment.exists() and topic.settings.get("flush.messages") != "1":
                written_back = [size for at, size in history if at <= time.time() - WRITEBACK_SECONDS] or [0]
                os.truncate(segment, min(written_back[-1], segment.stat().st_size))
