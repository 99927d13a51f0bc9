"""Plays one plan once, from an empty folder to a report."""

import contextlib
import tempfile
import threading
import time
from pathlib import Path

from . import plan as plans
from . import report, starts
from .cluster import Cluster, sleep
from .jars import Release
from .metadata import Json
from .plan import Plan, RecorderError, Step

PROBE_MS = 5000
SETTLE_MS = 3000
SLOWEST_START_MS = 2200
TRIES = 4
FIRST_RETENTION_CHECK_MS = 30_000
# Loads the classes that a recording will need, for the archive that makes a broker start in about 1.5 s.
WARM_UP = """
duration 10s
brokers 1 2
controllers 1
topic warm replicas=1,2/2,1
producer app rate=5/s
consumer reader
at 1s set min.insync.replicas=2 topic=warm
at 2s stop 2
"""
WARM_UP_MIRROR = """
set offsets.topic.replication.factor=1
standby brokers=11 controllers=1 latency=1ms
mirror mm replication.factor=1 emit.checkpoints.interval.seconds=1
consumer member group.id=warm
at 6s failover member offsets=translated
"""

setting_up = threading.Lock()  # One set-up at a time leaves the processor to the runs that are being timed.


class SlowStart(Exception):
    """The run shows a busy machine, not the scenario, and is made again."""


def prepare(kafka: str) -> None:
    release = Release(kafka)
    release.fetch()
    if not release.archive.exists():
        with tempfile.TemporaryDirectory() as folder:
            text = f"kafka {kafka}{WARM_UP}{WARM_UP_MIRROR if release.has_mirror_jar else ''}"
            play(Cluster(plans.from_text(text, "warm-up"), Path(folder)))
            release.build_archive(list(Path(folder).glob("*.classes")))


def record(plan: Plan, name: str, keep: Path | None) -> Json:
    for _ in range(TRIES):
        with tempfile.TemporaryDirectory() as scratch:
            cluster = Cluster(plan, Path(tempfile.mkdtemp(prefix=f"{name}-", dir=keep or scratch)).resolve())
            with contextlib.suppress(SlowStart):
                return report.build(cluster, play(cluster))
    raise RecorderError(f"a broker took over {SLOWEST_START_MS} ms to start in each of {TRIES} tries; use fewer --jobs")


def play(cluster: Cluster) -> int:
    """Returns time 0 in Unix milliseconds."""
    plan = cluster.plan
    probes = [Step(t, "probe", plan.nodes, words=[str(t)]) for t in range(PROBE_MS, plan.duration_ms, PROBE_MS)]
    end = Step(plan.duration_ms, "probe", plan.nodes, words=["end"])
    try:
        with setting_up:
            sleep(0)
            cluster.set_up()
        zero_ms = time_zero(cluster)
        (cluster.folder / "zero").write_text(f"{zero_ms}\n")
        for step in sorted([*probes, *plan.steps, end], key=lambda step: step.at_ms):
            while (left := (zero_ms + step.at_ms) / 1000 - time.time()) > 0:
                cluster.disks.note_sizes()
                sleep(min(left, 0.1))
            cluster.perform(step)
            if step.verb == "probe" and slowest_start(cluster, zero_ms) > SLOWEST_START_MS:
                raise SlowStart
        sleep(1)
    finally:
        cluster.close()
    return zero_ms


def time_zero(cluster: Cluster) -> int:
    """After a pause to settle; and in step with the controller's periodic task, where the scenario shortens one."""
    zero_ms, settings = round(time.time() * 1000) + SETTLE_MS, cluster.plan.settings
    if cluster.plan.expires_records:  # The engine's brokers have been up for long, so their checks have begun.
        zero_ms = max(zero_ms, cluster.serving_since_ms + FIRST_RETENTION_CHECK_MS)
    period = 1000 * int(settings.get("leader.imbalance.check.interval.seconds", 0))
    period = period or int(settings.get("unclean.leader.election.interval.ms", 0))
    activations = [at for v in cluster.plan.voters for at, _ in report.logged(cluster, v, "Becoming the active contr")]
    if period and activations:
        zero_ms += (max(activations) - zero_ms) % period
    return starts.book(zero_ms, [step.at_ms for step in cluster.plan.steps if step.verb == "start"], period)


def slowest_start(cluster: Cluster, zero_ms: int) -> int:
    """The longest time from a `start` line until that broker first tried to register."""
    slowest = 0
    for step in (step for step in cluster.plan.steps if step.verb == "start"):
        for broker in set(step.hosts) & set(cluster.plan.brokers):
            delays = (at - zero_ms - step.at_ms for at, _ in report.logged(cluster, broker, "is now STARTING"))
            slowest = max(slowest, min((delay for delay in delays if delay > 0), default=0))
    return slowest
