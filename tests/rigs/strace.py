"""Where a command and its child processes connect to. Some libraries keep quiet only while CI is set."""

import os
import re

from tests.rigs.program import run

_QUIETENERS = re.compile("^CI$|TELEMETRY|^HF_HUB_OFFLINE$|^DO_NOT_TRACK$")


class Strace:
    def __init__(self, folder):
        self._calls = folder / "calls"
        unset = [f"--unset={name}" for name in os.environ if _QUIETENERS.search(name)]
        self.command = [
            *("env", *unset, f"HF_HOME={folder / 'hub'}", "OMP_NUM_THREADS=1"),
            *("strace", "-D", "-f", "--seccomp-bpf", "-qq", "-e", "connect,sendto,sendmsg,sendmmsg"),
            *("-A", "-o", self._calls),
        ]

    def run(self, *arguments, **options):
        return run(*arguments, under=self.command, **options)

    def destinations(self):
        """Looking a name up shows too, as a call to the name server."""
        calls = self._calls.read_text()
        found = re.findall(r'sa_family=AF_INET6?, sin6?_port=htons\((\d+)\).*?"(.*?)"', calls)
        return {(host, int(port)) for port, host in found}
