"""The system calls that confined programs may make, compiled to seccomp filters.

Anything not named fails with ENOSYS, which a newer C library takes as a reason to fall back.
Landlock decides which files can be opened, made and removed. These filters cover what its first
ABI misses: truncation, file attributes, sockets, signals and ioctl.

Loading a filter costs time in proportion to its size, so the launcher loads the long allow-list
once, on itself. Each child inherits that, and adds a short list that takes away what only the
launcher or another profile needs.
"""

import errno
import fcntl
import mmap
import os
import socket
import termios
from typing import Any, get_args

from judge.model.errors import JudgeError
from judge.sandbox.command import Profile
from judge.sandbox.launcher.confine import NOTIF_RECV, NOTIF_SEND, PID_PLACEHOLDER, PR_SET_PDEATHSIG
from judge.sandbox.streams import Stream

_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close
    sendfile copy_file_range ftruncate fsync fdatasync fadvise64 dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk munmap mremap mprotect madvise msync mincore membarrier
    poll ppoll select pselect6 eventfd eventfd2
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield getcpu
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min getpriority
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait
    sigaltstack pause restart_syscall
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times
    alarm setitimer getitimer timer_create timer_settime timer_gettime timer_getoverrun
    timer_delete timerfd_create timerfd_settime timerfd_gettime
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit setrlimit getrusage sysinfo uname getrandom capget
    execve wait4 waitid exit exit_group
"""
# Allowed by the long list, and narrowed or taken away by the short one.
_FOR_THE_LAUNCHER = "setpgid getpgid seccomp sched_setaffinity"
_LANDLOCK = (444, 445, 446)
_FOR_PARENTS = "fork vfork flock"
_SIGNALS = "kill tkill tgkill"
# Refused in plain words, for the sake of the error message.
_FORBIDDEN = """
    socket ptrace process_vm_readv process_vm_writev setsid setpriority
    sched_setscheduler truncate link linkat symlink symlinkat mknod mknodat
    memfd_create shmget semget msgget mq_open setxattr lsetxattr fsetxattr
    removexattr lremovexattr fremovexattr
"""
_ATTRIBUTES = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat"
# No socket can be made. These serve the channel that a Python checker is handed.
_ON_OPEN_SOCKETS = "getsockname getpeername getsockopt sendto recvfrom recvmsg"

_CLONE_VM, _CLONE_FILES, _CLONE_PARENT, _CLONE_THREAD = 0x100, 0x400, 0x8000, 0x10000
_CLONE_NAMESPACES = 0x7E020000
_MAP_HUGETLB = 0x40000
_CLOSE_RANGE_UNSHARE = 2
_FCNTL = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD),
    *(fcntl.F_GETFL, fcntl.F_SETFL),
)
_IOCTL = (
    *(termios.TCGETS, termios.TIOCGWINSZ, termios.FIONREAD, termios.FIONBIO),
    *(termios.FIOCLEX, termios.FIONCLEX),
    # Of use only on the listener, which no child holds.
    *(NOTIF_RECV, NOTIF_SEND),
)
_PR_SET_NAME, _PR_GET_NAME = 15, 16


def compile_filters() -> dict[str, Any]:
    """The two filters that the launcher puts on itself, and a child's for each profile."""
    try:
        import pyseccomp
    except (ImportError, OSError, RuntimeError) as error:
        message = f"libseccomp cannot be loaded ({error}). Install it, or pass --no-sandbox"
        raise JudgeError("sandbox", message) from None

    threads = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    threads.add_rule(pyseccomp.NOTIFY, "clone", _masked(0, _CLONE_THREAD, _CLONE_THREAD))
    return {
        "profiles": {profile: _export(_narrowing(profile)) for profile in get_args(Profile)},
        "allowed": _export(_allow_list()),
        "threads": _export(threads),
        "seccomp_call": pyseccomp.resolve_syscall(pyseccomp.system_arch(), "seccomp"),
    }


def _allow_list() -> Any:
    from pyseccomp import ALLOW, EQ, ERRNO, Arg, Attr, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.ENOSYS))
    # As a binary tree.
    rules.set_attr(Attr.CTL_OPTIMIZE, 2)
    for names, action in (
        (f"{_ALLOWED} {_ON_OPEN_SOCKETS}", ALLOW),
        (f"{_FOR_THE_LAUNCHER} {_FOR_PARENTS} {_SIGNALS} prlimit64", ALLOW),
        (f"{_FORBIDDEN} {_ATTRIBUTES}", ERRNO(errno.EPERM)),
        ("fallocate", ERRNO(errno.EOPNOTSUPP)),
    ):
        for name in names.split():
            rules.add_rule(action, name)
    for number in _LANDLOCK:
        rules.add_rule(ALLOW, number)

    # Landlock before ABI 3 lets O_TRUNC through unless the file is opened for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, _masked(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, _masked(flags, os.O_ACCMODE, mode))
    # Shared anonymous pages and huge pages can be held without being resident.
    for absent in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        rules.add_rule(ALLOW, "mmap", _masked(3, absent | _MAP_HUGETLB, 0))

    # A thread with descriptors of its own would escape their cap.
    thread = _CLONE_THREAD | _CLONE_VM | _CLONE_FILES
    rules.add_rule(ALLOW, "clone", _masked(0, thread | _CLONE_NAMESPACES, thread))
    rules.add_rule(ALLOW, "clone", _masked(0, _CLONE_THREAD | _CLONE_PARENT | _CLONE_NAMESPACES, 0))
    rules.add_rule(ALLOW, "close_range", _masked(2, _CLOSE_RANGE_UNSHARE, 0))
    # Joined to each other for good, unlike datagram sockets, so they can reach nothing.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), _masked(1, 0xF, kind))
    for name, position, values in (
        ("fcntl", 1, _FCNTL),
        ("ioctl", 1, _IOCTL),
        ("prctl", 0, (_PR_SET_NAME, _PR_GET_NAME, PR_SET_PDEATHSIG)),
    ):
        for value in values:
            rules.add_rule(ALLOW, name, Arg(position, EQ, value))
    return rules


def _narrowing(profile: Profile) -> Any:
    from pyseccomp import ALLOW, EQ, ERRNO, NE, Arg, SyscallFilter

    rules, refuse = SyscallFilter(ALLOW), ERRNO(errno.EPERM)
    for call in (*_FOR_THE_LAUNCHER.split(), *_LANDLOCK):
        rules.add_rule(refuse, call)
    rules.add_rule(refuse, "prctl", Arg(0, EQ, PR_SET_PDEATHSIG))
    rules.add_rule(refuse, "prlimit64", Arg(0, NE, 0))
    for name in _SIGNALS.split():
        rules.add_rule(refuse, name, Arg(0, NE, PID_PLACEHOLDER))
    if profile == "processes":
        # Build scripts stop if chmod fails, so there it succeeds and does nothing.
        for name in _ATTRIBUTES.split():
            rules.add_rule(ERRNO(0), name)
        return rules
    for name in _FOR_PARENTS.split():
        rules.add_rule(refuse, name)
    rules.add_rule(refuse, "clone", _masked(0, _CLONE_THREAD, 0))
    if profile == "plain":
        rules.add_rule(refuse, "socketpair")
    return rules


def _masked(position: int, mask: int, value: int) -> Any:
    from pyseccomp import MASKED_EQ, Arg

    return Arg(position, MASKED_EQ, mask, value)


def _export(rules: Any) -> bytes:
    with Stream.empty() as stream, open(stream.descriptor, "wb", closefd=False) as file:
        rules.export_bpf(file)
        return stream[:]
