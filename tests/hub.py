"""A real JupyterHub on loopback, installed by hub/install.sh, with accounts that vanish with it.

The accounts exist only in a mount namespace with its own copy of /etc, and every process is in a
PID namespace that ends with the test.
"""

import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support import ROOT

GROUPS = {"professor": "sl-staff", "ta": "sl-staff", "ann": "sl-students", "bob": "sl-students"}
GROUPS = {f"sample-{name}": group for name, group in GROUPS.items()}
PROFESSOR, TA, ANN, BOB = GROUPS
OUTSIDER = "sample-outsider"
FIRST_ID = 61000
PORTS = """
c.JupyterHub.bind_url = "http://127.0.0.1:{}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{}"
c.ConfigurableHTTPProxy.command = [{proxy!r}]
c.Spawner.args = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
c.Spawner.args += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
"""


class Hub:
    def __init__(self, folder, namespaces):
        self.folder, self.top, self.password = folder, folder / "srv", secrets.token_hex(12)
        self.course = self.top / "course"
        self.enter = [
            "nsenter",
            f"--mount={namespaces}/mnt",
            f"--pid={namespaces}/pid_for_children",
        ]

    def as_root(self, *command, status=0, **options):
        done = subprocess.run(
            [*self.enter, *map(str, command)], capture_output=True, text=True, **options
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr

    def home(self, account):
        return self.folder / "home" / account / "statlabs"

    def shell(self, account, script, status=0):
        """As in a terminal with the environment active and the usual umask."""
        is_staff = account in (PROFESSOR, TA)
        path = f"{self.top / ('staff' if is_staff else 'students')}/bin:/usr/bin:/bin"
        start = self.course if is_staff else self.home(account)
        script = f"umask 022; cd {start} 2>/dev/null; {script}"
        clean = ["env", "-i", f"PATH={path}", f"HOME={self.home(account)}", "LANG=C.UTF-8"]
        return self.as_root(
            "runuser", "-u", account, "--", *clean, "sh", "-c", script, status=status
        )

    def add_accounts(self):
        """With open home folders and one primary group for all, as on many departments' servers."""
        (self.folder / "home").mkdir()
        for number, group in enumerate(("sl-everyone", "sl-staff", "sl-students"), FIRST_ID):
            self.as_root("groupadd", "--gid", number, group)
        for number, account in enumerate((*GROUPS, OUTSIDER), FIRST_ID):
            home, group = self.home(account).parent, GROUPS.get(account, "sl-everyone")
            options = ["--no-log-init", "--uid", number, "-g", "sl-everyone", "-G", group]
            self.as_root("useradd", *options, "--create-home", "--home-dir", home, account)
            home.chmod(0o755)
            self.as_root("chpasswd", input=f"{account}:{self.password}")

    def install(self):
        return self.as_root(ROOT / "hub/install.sh", self.top, PROFESSOR, "sl-staff", "sl-students")

    def start(self):
        proxy = shutil.which("configurable-http-proxy")
        if not proxy:
            self.as_root("npm", "install", "--prefix", self.folder, "configurable-http-proxy@5")
            proxy = str(self.folder / "node_modules/.bin/configurable-http-proxy")
        with ExitStack() as stack:
            free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
            ports = [listener.getsockname()[1] for listener in free]
        with open(config := self.top / "hub/jupyterhub_config.py", "a") as file:
            file.write(PORTS.format(*ports, proxy=proxy))
        self.url = f"http://127.0.0.1:{ports[0]}"
        process = subprocess.Popen([*self.enter, self.top / "staff/bin/jupyterhub", "-f", config])
        while not _listens(ports[1]) or not _listens(ports[0]):
            assert process.poll() is None
            time.sleep(0.5)
        return process


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_hub():
    # Other accounts cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory(prefix="statlabs-hub-") as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "private").mkdir(0o700)
        script = 'cp -a /etc "$0" && mount --bind "$0/etc" /etc && echo ready && read end'
        apart = ["unshare", "--mount", "--propagation=private", "--pid", "--fork", "--mount-proc"]
        with subprocess.Popen(
            [*apart, "sh", "-c", script, folder / "private"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as holder:
            assert holder.stdout.readline() == b"ready\n"
            hub = Hub(folder, f"/proc/{holder.pid}/ns")
            hub.add_accounts()
            hub.install()
            process = hub.start()
            yield hub
        process.wait()
