"""Landlock's part of confinement: which files a process may open, at any version of its ABI."""

import os
from functools import cache
from pathlib import Path

from py_landlock import AccessFs, RulesetError, abi, landlock_sys, prctl

READ = AccessFs.READ_FILE | AccessFs.EXECUTE
SCRATCH = (
    AccessFs.READ_FILE
    | AccessFs.READ_DIR
    | AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.MAKE_SYM
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)


def _forbid_all(version: abi.ABIVersion) -> landlock_sys.RulesetFd:
    handled = landlock_sys.RulesetAttr()
    handled.handled_access_fs = abi.get_supported_fs(version)
    handled.handled_access_net = abi.get_supported_net(version)
    handled.scoped = abi.get_supported_scope(version)
    return landlock_sys.create_ruleset(handled)


@cache
def usable_abi() -> abi.ABIVersion:
    """The newest version that the kernel accepts. RHEL 9 claims 6, and rejects a part of it."""
    version = min(landlock_sys.get_abi_version(), abi.MAX_KNOWN_ABI)
    while True:
        try:
            os.close(_forbid_all(version))
            return version
        except RulesetError:
            if version <= abi.MIN_FS_ABI:
                raise
            version = abi.ABIVersion(version - 1)


def restrict(scratch: Path, readable: list[Path]) -> None:
    allowed = {path: READ | AccessFs.READ_DIR if path.is_dir() else READ for path in readable}
    allowed[Path(os.devnull)] = AccessFs.READ_FILE | AccessFs.WRITE_FILE
    allowed[scratch] = SCRATCH
    ruleset, known = _forbid_all(usable_abi()), abi.get_supported_fs(usable_abi())
    for path, access in allowed.items():
        rule = landlock_sys.PathBeneathAttr()
        rule.allowed_access, rule.parent_fd = access & known, os.open(path, os.O_PATH)
        landlock_sys.add_rule(ruleset, rule)
        os.close(rule.parent_fd)
    prctl.set_no_new_privs()
    landlock_sys.restrict_self(ruleset, None)
    os.close(ruleset)
