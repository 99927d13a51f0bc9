"""A scenario as the project's parser resolved it. The recorder never reads scenario text itself."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MANIFEST = Path(__file__).parent.parent / "Cargo.toml"

Settings = dict[str, str]


class RecorderError(Exception):
    """A failure to report in one line."""


@dataclass(frozen=True)
class Topic:
    replicas: list[list[int]]
    settings: Settings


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
    settings: Settings
    topics: dict[str, Topic]
    producers: dict[str, Settings]
    consumers: dict[str, Settings]
    steps: list[Step]

    @property
    def nodes(self) -> list[str]:
        return list(dict.fromkeys([*self.voters, *self.brokers]))

    @property
    def assignments(self) -> dict[str, list[int]]:
        return {
            f"{name}-{index}": replicas
            for name, topic in self.topics.items()
            for index, replicas in enumerate(topic.replicas)
        }

    def uses(self, verb: str) -> bool:
        return any(step.verb == verb for step in self.steps)


def from_text(text: str, name: str) -> Plan:
    command = ["cargo", "run", "--quiet", "--manifest-path", str(MANIFEST), "--", "plan", name]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RecorderError(done.stderr.strip())
    fields: dict[str, Any] = json.loads(done.stdout)
    fields["topics"] = {topic: Topic(**value) for topic, value in fields["topics"].items()}
    fields["steps"] = [Step(**step) for step in fields["steps"]]
    return Plan(**fields)
