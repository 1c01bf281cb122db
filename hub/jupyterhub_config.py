"""The hub's settings. People sign in with their Unix accounts."""

import grp
import os
import pwd
from pathlib import Path

c = get_config()
STAFF, STUDENTS = "STAFF_GROUP", "STUDENT_GROUP"
here = Path(__file__).resolve().parent

# Put a web server with HTTPS in front of this address.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.JupyterHub.db_url = f"sqlite:///{here / 'jupyterhub.sqlite'}"
c.JupyterHub.cookie_secret_file = str(here / "cookie_secret")
c.ConfigurableHTTPProxy.pid_file = str(here / "proxy.pid")

c.PAMAuthenticator.allowed_groups = {STAFF, STUDENTS}
c.Spawner.default_url = "/lab"
c.Spawner.http_timeout = 120  # a whole class starts at once
c.Spawner.env_keep = ["LANG", "LC_ALL"]
c.Spawner.environment = {"PATH": "/usr/local/bin:/usr/bin:/bin"}


def choose_environment(spawner):
    account = pwd.getpwnam(spawner.user.name)
    is_staff = grp.getgrnam(STAFF).gr_gid in os.getgrouplist(account.pw_name, account.pw_gid)
    spawner.cmd = [str(here.parent / ("staff" if is_staff else "students") / "bin/start-server")]


c.Spawner.pre_spawn_hook = choose_environment
