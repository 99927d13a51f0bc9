"""MirrorMaker 2's configuration: one dedicated process that copies from the primary to the standby."""

import re
from collections.abc import Callable

from .plan import Plan, Settings

STARTED = "WorkerSourceTask{{id={}-0}} Source task finished initialization and start"


def properties(plan: Plan, name: str, addresses: Callable[[list[str]], str]) -> Settings:
    own = dict(plan.mirrors[name])
    primary, standby = (plan.brokers_in(region) for region in plan.regions)
    settings = {
        "clusters": "primary,standby",
        "primary.bootstrap.servers": addresses(primary),
        "standby.bootstrap.servers": addresses(standby),
        "primary->standby.enabled": "true",
        "primary->standby.topics": re.sub(r"\.", "[.]", own.pop("topic")),
        "primary.consumer.interceptor.classes": "Mirror",
        "offset-syncs.topic.replication.factor": str(min(3, len(primary))),
        # These only shorten its start.
        "plugin.discovery": "service_load",
        "standby.plugin.discovery": "service_load",
        "offset.storage.partitions": "1",
        "status.storage.partitions": "1",
    }
    for topic in ("checkpoints.topic", "heartbeats.topic", "offset.storage", "status.storage", "config.storage"):
        settings[f"{topic}.replication.factor"] = str(min(3, len(standby)))
    if "offset.flush.interval.ms" in own:  # It is the worker's, which takes it only with its target's prefix.
        settings["standby.offset.flush.interval.ms"] = own.pop("offset.flush.interval.ms")
    return settings | own


def signs_of_life(plan: Plan, name: str) -> list[str]:
    """What its log says once its tasks run. Without a group to translate there is no task for checkpoints."""
    has_group = any("group.id" in it and it["topic"] == plan.mirrors[name]["topic"] for it in plan.consumers.values())
    connectors = ["MirrorSourceConnector", *(["MirrorCheckpointConnector"] if has_group else [])]
    return [STARTED.format(connector) for connector in connectors]
