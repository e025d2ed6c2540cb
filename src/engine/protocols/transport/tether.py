"""Ties an engine and all that it starts to this process, so that they end with it however it ends."""

import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _KILL_ON_JOB_CLOSE = 0x2000
    _EXTENDED_LIMIT_INFORMATION = 9
    _SET_QUOTA_AND_TERMINATE = 0x0101

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set_sizes", ctypes.c_size_t * 2),
            ("process_limit", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory_limits", ctypes.c_size_t * 4),
        )

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE
    POPEN_OPTIONS: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

    class Tether:
        """A job object, whose processes the system ends when its last handle closes."""

        def __init__(self) -> None:
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )

        def attach(self, pid: int) -> None:
            process = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
            _kernel.AssignProcessToJobObject(self._job, process)
            _kernel.CloseHandle(process)

        def cut(self) -> None:
            _kernel.CloseHandle(self._job)

else:
    # A session of its own makes the engine lead a process group, and keeps the terminal's Ctrl-C from it.
    POPEN_OPTIONS: dict[str, Any] = {"start_new_session": True}
    _WATCH = 'read group && { read never; kill -s KILL -- "-$group"; }'

    class Tether:
        """A sleeping shell that kills the engine's process group once its pipe from us closes."""

        def __init__(self) -> None:
            theirs, self._pipe = os.pipe()
            quiet = subprocess.DEVNULL
            self._watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCH], stdin=theirs, stdout=quiet, stderr=quiet, **POPEN_OPTIONS
            )
            os.close(theirs)

        def attach(self, pid: int) -> None:
            os.write(self._pipe, b"%d\n" % pid)

        def cut(self) -> None:
            with suppress(OSError):
                os.write(self._pipe, b"\n")  # Closing is not enough if a fork of ours shares the pipe.
            os.close(self._pipe)
            self._watcher.wait()
