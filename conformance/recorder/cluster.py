"""Starts a plan's servers and clients, and performs its steps on them."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

from . import starts
from .disk import Disks
from .jars import Release
from .network import Link, Network
from .plan import Plan, RecorderError, Step

ADMIN = "@admin"  # No scenario can give a client this name.
SIGNALS = {"stop": signal.SIGTERM, "kill": signal.SIGKILL, "pause": signal.SIGSTOP, "resume": signal.SIGCONT}
PATIENCE_SECONDS = 180

interrupted = threading.Event()


def sleep(seconds: float) -> None:
    if interrupted.wait(seconds):
        raise RecorderError("interrupted")


class Cluster:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder = plan, folder
        self.release = Release(plan.kafka)
        self.net = Network([*plan.nodes, *plan.producers, *plan.consumers, ADMIN])
        self.disks = Disks(plan, self.release, self.net, folder)
        self.processes: dict[str, subprocess.Popen[str]] = {}
        self.paused: set[str] = set()
        self.niceness = 0  # Set-up yields to the recordings that run beside it.

    def set_up(self) -> None:
        plan = self.plan
        self.net.open()
        for node in plan.nodes:
            self.disks.format(node)
        self.launch(ADMIN, ["Client", "admin", ADMIN])
        for group in (plan.voters, [b for b in plan.brokers if b not in plan.voters]):
            starts.wait_for_gap()
            for node in group:
                self.start(node)
            for node in group:
                self.wait_for(node, "ready")
        for name, topic in plan.topics.items():
            replicas = "/".join(",".join(map(str, partition)) for partition in topic.replicas)
            self.administer(["create", name, replicas, *(f"{k}={v}" for k, v in topic.settings.items())])
            self.wait_for(ADMIN, f"create {name} ")
        if refused := [line for line in self.lines(ADMIN) if "=>" in line and not line.endswith("=> ok")]:
            raise RecorderError(f"Kafka refused a topic: {refused[0]}")
        starts.wait_for_gap()
        bootstrap = f"bootstrap.servers={self.addresses(list(plan.brokers))}"
        for kind, clients in (("producer", plan.producers), ("consumer", plan.consumers)):
            for name, settings in clients.items():
                self.launch(name, ["Client", kind, name, bootstrap, *(f"{k}={v}" for k, v in settings.items())])
        for name in [*plan.producers, *plan.consumers]:
            self.wait_for(name, "ready")
        self.niceness = -20  # From here on a start is part of the scenario, and should take its usual time.
        for process in self.processes.values():
            os.setpriority(os.PRIO_PGRP, process.pid, -8)

    def launch(self, host: str, main: list[str]) -> None:
        java = self.release.java(slow_disk=self.plan.uses("slow"))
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

    def start(self, node: str) -> None:
        if self.running(node):
            raise RecorderError(f"{node} was still running when it was to start")
        if not self.net.plugged(node):
            self.net.plug(node)
        self.launch(node, ["Node", str(self.disks.config(node))])

    def running(self, host: str) -> bool:
        return host in self.processes and self.processes[host].poll() is None

    def lines(self, host: str, suffix: str = "out") -> list[str]:
        return (self.folder / f"{host}.{suffix}").read_text().splitlines()

    def wait_for(self, host: str, text: str) -> None:
        deadline = time.time() + PATIENCE_SECONDS
        while not any(text in line for line in self.lines(host)):
            if not self.running(host) or time.time() > deadline:
                raise RecorderError(
                    "\n".join([f"{host} did not come up; its log ends:", *self.lines(host, "log")[-8:]])
                )
            sleep(0.1)

    def tell(self, host: str, line: str) -> None:
        stdin = self.processes[host].stdin
        if stdin and self.running(host) and host not in self.paused:
            with contextlib.suppress(BrokenPipeError):
                stdin.write(line + "\n")

    def addresses(self, brokers: list[str]) -> str:
        return ",".join(f"{self.net.address(broker)}:9092" for broker in brokers)

    def administer(self, words: list[str]) -> None:
        if live := [b for b in self.plan.brokers if self.running(b) and b not in self.paused]:
            self.tell(ADMIN, " ".join([self.addresses(live), *words]))

    def perform(self, step: Step) -> None:
        links = {Link(pair) for pair in step.links}
        match step.verb:
            case "cut":
                self.net.set_cuts(self.net.cuts | links)
            case "heal":
                self.net.set_cuts(self.net.cuts - links)
            case "set" | "elect" | "delete-records":
                self.administer([step.verb, *step.words])
            case _:
                for host in step.hosts:
                    self.perform_on(host, step)

    def perform_on(self, host: str, step: Step) -> None:
        match step.verb:
            case "send" | "rate" | "slow" | "probe":
                self.tell(host, " ".join([step.verb, *step.words]))
            case "start":
                self.paused.discard(host)
                self.start(host)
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
        for process in self.processes.values():
            process.send_signal(signal.SIGSTOP)  # All at once, so that none sees another die.
        for process in self.processes.values():
            process.kill()
            process.wait()
        self.net.close()
