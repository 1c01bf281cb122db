"""Confines a process for good, with Landlock for files and seccomp for the rest."""

import ctypes
import errno
import os
import socket
import sys
from pathlib import Path

# The versions of Landlock's ABI that took these over from seccomp: Linux 6.2 and 6.12.
GOVERNS_TRUNCATION, GOVERNS_SIGNALS = 3, 6
SYSTEM = """/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
    /dev/urandom /dev/zero"""
DENIED = """socket connect bind ptrace process_vm_readv process_vm_writev process_madvise
    pidfd_getfd io_uring_setup bpf perf_event_open userfaultfd unshare setns memfd_create
    memfd_secret keyctl add_key request_key shmget shmat shmctl msgget msgsnd msgrcv msgctl
    semget semop semtimedop semctl mq_open mq_unlink inotify_add_watch fanotify_init ioprio_set"""
# Landlock does not govern these. Ordinary code calls them (shutil.copy does), so they
# report success and do nothing. Keeping one process group lets one signal end everything.
IGNORED = """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setsid setpgid setpriority"""
ON_OTHER_PROCESSES = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
# By number, as libseccomp may be older: fchmodat2, setxattrat, removexattrat, file_setattr.
TOO_NEW_TO_NAME = (452, 463, 466, 469)
SET_FILE_FLAGS = (0x40086602, 0x401C5820)  # the ioctls behind chattr
FLAGS_ARGUMENT = {"open": 1, "openat": 2}
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def why_unavailable() -> str:
    """Empty if this system can confine."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    try:
        import pyseccomp  # noqa: F401
    except Exception as error:
        return f"libseccomp is missing ({error})"
    try:
        from .landlock import usable_abi

        usable_abi()
    except Exception as error:
        return f"this kernel offers no Landlock ({error})"
    return ""


def readable_paths(hidden: list[Path]) -> list[Path]:
    """Python, its packages and the system's libraries, unless they hold a hidden folder."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    candidates = [prefix / part for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")]
    candidates += [Path(entry) for entry in (*sys.path, *SYSTEM.split()) if entry]
    existing = {path.resolve() for path in candidates if os.path.exists(path)}
    return [path for path in existing if not any(h.is_relative_to(path) for h in hidden)]


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def confine(scratch: Path, readable: list[Path]) -> None:
    from .landlock import restrict, usable_abi

    restrict(scratch, [*readable, Path("/proc/self")])
    _drop_capabilities()
    _filter_system_calls(usable_abi())


def _drop_capabilities() -> None:
    """Root keeps its user id, and loses every power that goes with it."""
    version_3, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(version_3, no_capabilities) != 0:
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def _filter_system_calls(abi: int) -> None:
    import fcntl

    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    rules, denied = SyscallFilter(ALLOW), ERRNO(errno.EPERM)
    for name in DENIED.split():
        rules.add_rule(denied, name)
    for call in (*IGNORED.split(), *TOO_NEW_TO_NAME):
        rules.add_rule(ERRNO(0), call)
    for name in ON_OTHER_PROCESSES.split():
        rules.add_rule(denied, name, Arg(0, NE, 0))
    for request in SET_FILE_FLAGS:
        rules.add_rule(denied, "ioctl", Arg(1, MASKED_EQ, 0xFFFFFFFF, request))
    # asyncio needs a stream pair, but half of a datagram pair could send to any socket file.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add_rule(denied, "socketpair", Arg(1, MASKED_EQ, 0xF, kind))
    # Landlock lets any file or device be opened for neither reading nor writing, which is enough
    # to empty or to control it. openat2 hides its flags from seccomp; callers fall back on openat.
    for name, flags in FLAGS_ARGUMENT.items():
        rules.add_rule(denied, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_ACCMODE))
    rules.add_rule(ERRNO(errno.ENOSYS), "openat2")
    if abi < GOVERNS_TRUNCATION:
        # The other ways to shorten a file need it open for writing, which Landlock does govern.
        for name in ("truncate", "truncate64"):
            rules.add_rule(denied, name)
        for name, flags in FLAGS_ARGUMENT.items():
            read_only_yet_emptied = Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_TRUNC)
            rules.add_rule(denied, name, read_only_yet_emptied)
    if abi < GOVERNS_SIGNALS:
        for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
            rules.add_rule(ERRNO(errno.ESRCH), name, Arg(0, NE, os.getpid()))
        rules.add_rule(denied, "pidfd_send_signal")
        # Naming another process as a file's owner sends it SIGIO.
        set_owner = {"fcntl": (fcntl.F_SETOWN, 15), "ioctl": (0x8901, 0x8902)}
        for name, requests in set_owner.items():
            for request in requests:
                rules.add_rule(denied, name, Arg(1, MASKED_EQ, 0xFFFFFFFF, request))
    rules.load()
