"""A private network: one namespace a host, joined by a bridge that leads nowhere else."""

import itertools
import os
import subprocess

Link = frozenset[str]

NUMBERS = itertools.count()


def sh(command: str, *stdin: str) -> None:
    subprocess.run(command.split(), input="".join(f"{line}\n" for line in stdin), text=True, check=True)


class Network:
    def __init__(self, hosts: list[str]) -> None:
        self.hub = f"isrlab-{os.getpid()}-{next(NUMBERS)}"
        self.index = {host: i + 1 for i, host in enumerate(hosts)}
        self.cuts: set[Link] = set()
        self.losses: dict[Link, int] = {}  # In packets a million.
        self.made: set[str] = set()  # The only namespaces that it ever changes or deletes.

    def open(self) -> None:
        self.make(self.hub)
        sh(f"ip -n {self.hub} -batch -", "link add name hub type bridge", "link set hub up")
        for host in self.index:
            self.plug(host)

    def make(self, namespace: str) -> None:
        sh(f"ip netns add {namespace}")
        self.made.add(namespace)

    def delete(self, namespace: str) -> None:
        sh(f"ip netns del {namespace}")
        self.made.remove(namespace)

    def namespace(self, host: str) -> str:
        return f"{self.hub}-{self.index[host]}"

    def address(self, host: str) -> str:
        return f"10.77.0.{self.index[host]}"

    def mac(self, host: str) -> str:
        return f"02:00:00:00:00:{self.index[host]:02x}"

    def plugged(self, host: str) -> bool:
        return self.namespace(host) in self.made

    def plug(self, host: str) -> None:
        namespace, port = self.namespace(host), f"port{self.index[host]}"
        self.make(namespace)
        sh(
            f"ip -n {self.hub} -batch -",
            f"link add name {port} type veth peer name eth0 netns {namespace}",
            f"link set {port} master hub up",
        )
        sh(
            f"ip -n {namespace} -batch -",
            "link set lo up",
            f"link set eth0 address {self.mac(host)} up",
            f"address add {self.address(host)}/24 dev eth0",
            # Fixed neighbours: a vanished host is then silence, not a failed ARP lookup.
            *(f"neigh add {self.address(h)} lladdr {self.mac(h)} dev eth0" for h in self.index if h != host),
        )
        self.filter(host)

    def unplug(self, host: str) -> None:
        sh(f"ip -n {self.hub} link del port{self.index[host]}")
        self.delete(self.namespace(host))

    def set_cuts(self, cuts: set[Link]) -> None:
        changed = {host for link in cuts ^ self.cuts for host in link}
        self.cuts = cuts
        for host in filter(self.plugged, changed):
            self.filter(host)

    def set_loss(self, links: set[Link], per_million: int) -> None:
        self.losses |= dict.fromkeys(links, per_million)
        for host in filter(self.plugged, {host for link in links for host in link}):
            self.filter(host)

    def filter(self, host: str) -> None:
        losses = {self.address(h): self.losses.get(Link((host, h))) for h in self.index}
        sh(
            f"ip netns exec {self.namespace(host)} nft -f -",
            "flush ruleset",
            "table ip lab {\nchain in {\ntype filter hook input priority 0",
            *(f"ip saddr {self.address(h)} drop" for h in self.index if Link((host, h)) in self.cuts),
            *(f"ip saddr {peer} numgen random mod 1000000 < {lost} drop" for peer, lost in losses.items() if lost),
            "}\n}",
        )

    def close(self) -> None:
        for namespace in sorted(self.made, reverse=True):
            self.delete(namespace)
