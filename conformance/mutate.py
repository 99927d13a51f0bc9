"""Breaks one Kafka rule at a time in a copy of the engine, and shows that the sweep notices."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SWEEP = ["cargo", "test", "--quiet", "--package", "isrlab-sweep", "--test", "sweep"]


class Mutation(NamedTuple):
    what: str
    file: str
    right: str
    wrong: str


MUTATIONS = [
    Mutation(
        "the watermark moves below min ISR",
        "broker/partition/writing.rs",
        "spec.version.has_strict_min_isr() && self.is_under_min_isr()",
        "spec.version.has_strict_min_isr() && false",
    ),
    Mutation(
        "a follower joins the ISR without reaching the watermark",
        "broker/isr.rs",
        "offset >= high_watermark.max(leadership.epoch_start)",
        "offset >= 0",
    ),
    Mutation(
        "a leader does not check a follower's last epoch",
        "broker/partition/reading.rs",
        "end.epoch < last_epoch || end.end_offset < wanted.fetch_offset",
        "false",
    ),
    Mutation(
        "a consumer reads to the log end",
        "broker/partition/reading.rs",
        "if request.replica.is_some() { log.end_offset() }",
        "if request.max_bytes > 0 { log.end_offset() }",
    ),
    Mutation(
        "a new leader forgets its producers' batches",
        "broker/partition/producers.rs",
        "if !self.by_id.entry(producer_id).is_complete {",
        "if false {",
    ),
    Mutation(
        "a crashed broker stays in the ELR",
        "controller/liveness.rs",
        "previous_epoch == Some(old.broker_epoch)",
        "true",
    ),
    Mutation(
        "the winner of an unclean election also drops what it holds above its watermark",
        "broker/metadata.rs",
        "if new_epoch || leaving {",
        """if new_epoch && state.recovering && state.leader == Some(self.id) {
            partition.log.truncate_to(partition.log.high_watermark());
        }
        if new_epoch || leaving {""",
    ),
    Mutation(
        "a new leader moves the watermark once below min ISR",
        "broker/metadata.rs",
        "self.advance_watermark(ctx, place);",
        """let min_isr = partition.min_isr;
        partition.min_isr = if new_epoch { 1 } else { min_isr };
        self.advance_watermark(ctx, place);
        self.partitions[place].min_isr = min_isr;""",
    ),
    Mutation(
        "the controller ignores unclean.leader.election.enable",
        "rules.rs",
        "topic.unclean_leader_election_enable &&",
        "topic.unclean_leader_election_enable && false &&",
    ),
]


def verdict(copy: Path, mutation: Mutation) -> str | None:
    """The sweep's first complaint, if it has one."""
    file = copy / "crates/engine/src" / mutation.file
    source = file.read_text()
    if source.count(mutation.right) != 1:
        sys.exit(f"{mutation.file} does not hold `{mutation.right}` exactly once")
    file.write_text(source.replace(mutation.right, mutation.wrong))
    environment = os.environ | {"CARGO_TARGET_DIR": str(copy / "target")}
    done = subprocess.run(SWEEP, cwd=copy, env=environment, capture_output=True, text=True, check=False)
    file.write_text(source)
    complaint = next((line for line in done.stdout.splitlines() if line.startswith("# seed")), None)
    if done.returncode != 0 and complaint is None:
        sys.exit(done.stdout + done.stderr)
    return complaint


def main() -> int:
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "isrlab"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", ".tools", "target", "node_modules", "dist"))
        for mutation in MUTATIONS:
            complaint = verdict(copy, mutation)
            print(f"{mutation.what}\n    {complaint or 'NOT CAUGHT'}", flush=True)
            missed += complaint is None
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
