"""A scenario as the project's parser resolved it. The recorder never reads scenario text itself."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MANIFEST = Path(__file__).parent.parent / "Cargo.toml"
OFFSETS_TOPIC = "__consumer_offsets"

Settings = dict[str, str]


class RecorderError(Exception):
    """A failure to report in one line."""


@dataclass(frozen=True)
class Topic:
    name: str
    replicas: list[list[int]]
    settings: Settings
    copy_of: str | None
    shown: bool  # Not so for a `__consumer_offsets` that no line lays out. Each cluster may have one.

    @property
    def assignments(self) -> dict[str, list[int]]:
        return {f"{self.name}-{index}": replicas for index, replicas in enumerate(self.replicas)}


@dataclass(frozen=True)
class Step:
    at_ms: int
    verb: str
    hosts: list[str] = field(default_factory=list)
    links: list[list[str]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    kafka: str
    duration_ms: int
    brokers: dict[str, Settings]
    voters: list[str]
    standby: list[str]  # Its hosts, clients included.
    settings: Settings
    topics: list[Topic]
    producers: dict[str, Settings]
    consumers: dict[str, Settings]
    mirrors: dict[str, Settings]
    steps: list[Step]

    @property
    def nodes(self) -> list[str]:
        return list(dict.fromkeys([*self.voters, *self.brokers]))

    @property
    def assignments(self) -> dict[str, list[int]]:
        return {name: replicas for it in self.topics if it.shown for name, replicas in it.assignments.items()}

    @property
    def clients(self) -> list[str]:
        return [*self.producers, *self.consumers, *self.mirrors]

    @property
    def regions(self) -> list[str]:
        return ["primary", "standby"] if self.standby else ["primary"]

    @property
    def expires_records(self) -> bool:
        keys = [*self.settings, *(key for topic in self.topics for key in topic.settings)]
        keys += [step.words[0].split("=")[0] for step in self.steps if step.verb == "set"]
        return any(key.endswith(("retention.ms", "retention.bytes")) for key in keys)

    def region_of(self, host: str) -> str:
        return "standby" if host in self.standby else "primary"

    def region_of_topic(self, topic: Topic) -> str:
        return self.region_of(str(topic.replicas[0][0]))

    def brokers_in(self, region: str) -> list[str]:
        return [broker for broker in self.brokers if self.region_of(broker) == region]

    def voters_in(self, region: str) -> list[str]:
        return [voter for voter in self.voters if self.region_of(voter) == region]

    def topic(self, name: str) -> Topic:
        return next(topic for topic in self.topics if topic.name == name)

    def uses(self, *verbs: str) -> bool:
        return any(step.verb in verbs for step in self.steps)


def from_text(text: str, name: str) -> Plan:
    command = ["cargo", "run", "--quiet", "--manifest-path", str(MANIFEST), "--", "plan", name]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RecorderError(done.stderr.strip())
    fields: dict[str, Any] = json.loads(done.stdout)
    fields["topics"] = [Topic(**topic) for topic in fields["topics"]]
    fields["steps"] = [Step(**step) for step in fields["steps"]]
    return Plan(**fields)
