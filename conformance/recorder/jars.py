"""Fetches Apache's own jars from Maven Central and compiles the drivers against them, once."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("ISRLAB_RECORDER_CACHE", Path.home() / ".cache" / "isrlab-recorder"))
DRIVERS = sorted((Path(__file__).parent / "java").glob("*.java"))
RELEASES = {"4.4": "4.4.0", "3.9": "3.9.2", "3.6": "3.6.1"}
JVM = [
    "java",
    "-Xmx256m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Xlog:disable",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.showThreadName=false",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
]


class Release:
    """One Kafka release in the cache. Changing a driver gives it a new folder."""

    def __init__(self, kafka: str) -> None:
        self.version = RELEASES[kafka]
        digest = hashlib.sha256(b"".join(driver.read_bytes() for driver in DRIVERS)).hexdigest()
        self.home = CACHE / f"{self.version}-{digest[:8]}"
        self.archive = self.home / "classes.jsa"
        self.has_tools_jar = not kafka.startswith("3.")
        self.has_mirror_jar = kafka.startswith("3.")

    def fetch(self) -> None:
        if (self.home / "drivers.jar").exists():
            return
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "pom.xml").write_text(self.pom())
        for command in (
            ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=libs"],
            ["javac", "-nowarn", "-proc:none", "-cp", "libs/*", "-d", "classes", *map(str, DRIVERS)],
            ["java", "-cp", "classes:libs/*", "Slowdowns", "slow"],
            ["jar", "cf", "drivers.jar", "-C", "classes", "."],
        ):
            subprocess.run(command, cwd=self.home, check=True, stdout=sys.stderr)

    def pom(self) -> str:
        wanted = [
            ("org.apache.kafka", "kafka_2.13", self.version),
            ("org.slf4j", "slf4j-simple", "1.7.36"),
            ("org.javassist", "javassist", "3.30.2-GA"),
        ]
        if self.has_tools_jar:
            wanted.append(("org.apache.kafka", "kafka-tools", self.version))
        if self.has_mirror_jar:
            wanted.append(("org.apache.kafka", "connect-mirror", self.version))
        name = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        dependencies = "".join(f"<dependency>{name.format(*artifact)}</dependency>" for artifact in wanted)
        own = name.format("isrlab", "recorder", 1)
        return f"<project><modelVersion>4.0.0</modelVersion>{own}<dependencies>{dependencies}</dependencies></project>"

    def java(self, slowed: bool = False) -> list[str]:
        """The command up to the main class. The class archive only shortens start-up."""
        path = [self.home / "drivers.jar", *sorted((self.home / "libs").glob("*.jar"))]
        if slowed:
            return [*JVM, "-cp", ":".join(map(str, [self.home / "slow", *path]))]
        archive = [f"-XX:SharedArchiveFile={self.archive}"] if self.archive.exists() else []
        return [*JVM, *archive, "-cp", ":".join(map(str, path))]

    def build_archive(self, class_lists: list[Path]) -> None:
        # A killed process leaves half a line. Classes lose their per-process ids; lambdas, marked @, stay whole.
        lines = (line for listing in class_lists for line in listing.read_text().split("\n")[:-1])
        names = dict.fromkeys(line if line[0] == "@" else line.split()[0] for line in lines if line[:1] not in "#")
        listing = self.home / "classes.txt"
        listing.write_text("\n".join(names) + "\n")
        dump = ["-Xshare:dump", f"-XX:SharedClassListFile={listing}", f"-XX:SharedArchiveFile={self.archive}"]
        subprocess.run([*self.java(), *dump], check=True, capture_output=True)
