"""Starts a plan's servers and clients, and performs its steps on them."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

from . import mirror, starts
from .disk import Disks
from .jars import Release
from .network import Link, Network
from .plan import Plan, RecorderError, Step

ADMIN = "@admin"  # No scenario can give a client this name.
SIGNALS = {"stop": signal.SIGTERM, "kill": signal.SIGKILL, "pause": signal.SIGSTOP, "resume": signal.SIGCONT}
ADMIN_VERBS = ("set", "elect", "delete-records", "delete-topic", "reassign", "throttle")
PATIENCE_SECONDS = 180

interrupted = threading.Event()


def sleep(seconds: float) -> None:
    if interrupted.wait(seconds):
        raise RecorderError("interrupted")


class Cluster:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder = plan, folder
        self.release = Release(plan.kafka)
        self.net = Network([*plan.nodes, *plan.clients, ADMIN])
        self.disks = Disks(plan, self.release, self.net, folder)
        self.processes: dict[str, subprocess.Popen[str]] = {}
        self.paused: set[str] = set()
        self.rates: dict[str, str] = {}  # What each producer was last told.
        self.survivors: set[str] = set()  # The hosts that ran at the end.
        self.serving_since_ms = 0
        self.niceness = 0  # Set-up yields to the recordings that run beside it.

    def set_up(self) -> None:
        plan = self.plan
        self.net.open()
        for node in plan.nodes:
            self.disks.format(node)
        self.launch(ADMIN, ["Tools"])
        for group in (plan.voters, [b for b in plan.brokers if b not in plan.voters]):
            starts.wait_for_gap()
            for node in group:
                self.start(node)
            for node in group:
                self.wait_for(node, "ready")
        self.serving_since_ms = round(time.time() * 1000)
        self.create_topics()
        starts.wait_for_gap()
        self.start_clients()
        self.niceness = -20  # From here on a start is part of the scenario, and should take its usual time.
        for process in self.processes.values():
            os.setpriority(os.PRIO_PGRP, process.pid, -8)

    def create_topics(self) -> None:
        for topic in self.plan.topics:
            replicas = "/".join(",".join(map(str, partition)) for partition in topic.replicas)
            brokers = self.plan.brokers_in(self.plan.region_of_topic(topic))
            self.administer(brokers, ["create", topic.name, replicas, *(f"{k}={v}" for k, v in topic.settings.items())])
            self.wait_for(ADMIN, f"create {topic.name} {replicas} ")
        if refused := [line for line in self.lines(ADMIN) if "=>" in line and not line.endswith("=> ok")]:
            raise RecorderError(f"Kafka refused a topic: {refused[0]}")

    def start_clients(self) -> None:
        """A twin's JVM starts now too, so that a failover does not wait for one."""
        plan = self.plan
        twins = {twin for step in plan.steps if step.verb == "failover" for _, twin in step.links}
        declared = [name for name in [*plan.producers, *plan.consumers] if name not in plan.standby]
        for name in [*declared, *twins]:
            self.launch_client(name)
        for name in declared:
            if name in plan.consumers:  # A mirror looks for new groups only every ten minutes.
                self.tell(name, "committed" if plan.mirrors else "settled")
        for name in [*declared, *twins]:
            self.wait_for(name, "waiting" if name in twins and name in plan.consumers else "ready")
        for name in plan.mirrors:
            self.start(name)
            for text in mirror.signs_of_life(plan, name):
                self.wait_for(name, text, "log")

    def launch_client(self, name: str) -> None:
        plan = self.plan
        if name in plan.producers:
            sent = sum(line.split()[1:2] == ["sent"] for line in self.lines(name))
            kind, settings = "producer", plan.producers[name] | {"sent": str(sent)}
        else:
            count = len(plan.topic(plan.consumers[name]["topic"]).replicas)
            kind, settings = "consumer", plan.consumers[name] | {"partitions": str(count)}
        settings["bootstrap.servers"] = self.addresses(plan.brokers_in(plan.region_of(name)))
        self.launch(name, ["Client", kind, name, *(f"{key}={value}" for key, value in settings.items())])

    def launch(self, host: str, main: list[str]) -> None:
        java = self.release.java(slowed=host in self.plan.nodes and self.plan.uses("slow", "slow-leader"))
        if not self.release.archive.exists():
            java.append(f"-XX:DumpLoadedClassList={self.folder / host}.classes")
        command = [
            "nice",
            f"-n{self.niceness - os.nice(0)}",
            "ip",
            "netns",
            "exec",
            self.net.namespace(host),
            *java,
            *main,
        ]
        with open(self.folder / f"{host}.out", "a") as out, open(self.folder / f"{host}.log", "a") as log:
            self.processes[host] = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=log,
                text=True,
                bufsize=1,
                process_group=0,
            )

    def start(self, host: str) -> None:
        if self.running(host):
            raise RecorderError(f"{host} was still running when it was to start")
        if not self.net.plugged(host):
            self.net.plug(host)
        if host in self.plan.nodes:
            self.launch(host, ["Node", str(self.disks.config(host))])
        elif host in self.plan.mirrors:
            self.disks.write_config(host, mirror.properties(self.plan, host, self.addresses))
            self.launch(host, ["Mirror", str(self.disks.config(host)), "--clusters", "standby"])
        else:
            self.launch_client(host)
            self.tell(host, f"rate {self.rates.get(host, 0)}" if host in self.plan.producers else "group")

    def fail_over(self, client: str, twin: str, offsets: str) -> None:
        self.processes[client].kill()
        if client in self.plan.producers:
            self.rates[twin] = self.rates[client]
        self.tell(twin, f"rate {self.rates[twin]}" if client in self.plan.producers else offsets)

    def running(self, host: str) -> bool:
        return host in self.processes and self.processes[host].poll() is None

    def lines(self, host: str, suffix: str = "out") -> list[str]:
        file = self.folder / f"{host}.{suffix}"
        return file.read_text().splitlines() if file.exists() else []

    def wait_for(self, host: str, text: str, suffix: str = "out") -> None:
        deadline = time.time() + PATIENCE_SECONDS
        while not any(text in line for line in self.lines(host, suffix)):
            if not self.running(host) or time.time() > deadline:
                raise RecorderError(
                    "\n".join([f"{host} did not come up; its log ends:", *self.lines(host, "log")[-8:]])
                )
            sleep(0.1)

    def tell(self, host: str, line: str) -> None:
        if self.running(host) and host not in self.paused and (stdin := self.processes[host].stdin):
            with contextlib.suppress(BrokenPipeError):
                stdin.write(line + "\n")

    def addresses(self, brokers: list[str]) -> str:
        return ",".join(f"{self.net.address(broker)}:9092" for broker in brokers)

    def administer(self, brokers: list[str], words: list[str]) -> None:
        if live := [b for b in brokers if self.running(b) and b not in self.paused]:
            self.tell(ADMIN, " ".join([self.addresses(live), *words]))

    def perform(self, step: Step) -> None:
        links = {Link(pair) for pair in step.links}
        match step.verb:
            case "cut":
                self.net.set_cuts(self.net.cuts | links)
            case "heal":
                self.net.set_cuts(self.net.cuts - links)
            case "loss":
                self.net.set_loss(links, int(step.words[0]))
            case "failover":
                for client, twin in step.links:
                    self.fail_over(client, twin, step.words[0])
            case verb if verb in ADMIN_VERBS:
                self.administer(step.hosts, [verb, *step.words])
            case _:
                for host in step.hosts:
                    self.perform_on(host, step)

    def perform_on(self, host: str, step: Step) -> None:
        match step.verb:
            case "rate":
                self.rates[host] = step.words[0]
                self.tell(host, f"rate {self.rates[host]}")
            case "send" | "slow" | "slow-leader" | "probe":
                self.tell(host, " ".join([step.verb, *step.words]))
            case "start":
                self.paused.discard(host)
                self.start(host)
            case _ if host not in self.processes:  # A twin that no failover needs.
                pass
            case "wipe":
                if self.running(host):
                    raise RecorderError(f"{host} was still running when it was to be wiped")
                self.disks.format(host)
            case "poweroff":
                if self.net.plugged(host):
                    self.net.unplug(host)
                self.processes[host].kill()
                self.processes[host].wait()
                self.disks.drop_page_cache(host)
            case verb:
                self.paused = self.paused | {host} if verb == "pause" else self.paused - {host}
                self.processes[host].send_signal(SIGNALS[verb])

    def close(self) -> None:
        self.survivors = set(filter(self.running, self.processes))
        for process in self.processes.values():
            process.send_signal(signal.SIGSTOP)  # All at once, so that none sees another die.
        for process in self.processes.values():
            process.kill()
            process.wait()
        self.net.close()
