"""A pod's container as a process of this machine, confined as its manifest asks."""

import ctypes
import json
import os
import sys
import tempfile

from gofer_cli.stack import cache
from tests.deploy.conftest import DEPLOY, ROOT
from tests.support.split import Replica
from tests.support.stack import GOFER

_ALLOW, _ERRNO, _EQUALS = 0x7FFF0000, 0x00050000, 4


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("index", ctypes.c_uint),
        ("op", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("unused", ctypes.c_uint64),
    )


def _compile_profile(file):
    """With libseccomp, as a container runtime does."""
    profile = json.loads((DEPLOY / "k8s/seccomp.json").read_text())
    assert profile["defaultAction"] == "SCMP_ACT_ALLOW"
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    for rule in profile["syscalls"]:
        tests = [_Comparison(a["index"], _EQUALS, a["value"]) for a in rule.get("args", [])]
        for name in rule["names"]:
            number = library.seccomp_syscall_resolve_name(name.encode())
            assert number != -1, f"There is no call {name}."
            array = (_Comparison * len(tests))(*tests)
            action = _ERRNO | rule["errnoRet"]
            assert library.seccomp_rule_add_array(rules, action, number, len(tests), array) == 0
    assert library.seccomp_export_bpf(rules, file.fileno()) == 0
    file.seek(0)


class Pod(Replica):
    """Its user, no capabilities, no new privileges, a read-only root, its /proc and its seccomp."""

    def __init__(self, name, spec, env, folder):
        [container] = spec["containers"]
        own, shared = container["securityContext"], spec["securityContext"]
        assert own["readOnlyRootFilesystem"] and not own["allowPrivilegeEscalation"]
        assert own["capabilities"] == {"drop": ["ALL"]} and shared["runAsNonRoot"]
        assert "/tmp" in [mount["mountPath"] for mount in container["volumeMounts"]]
        walls = ["--unshare-user", "--uid", shared["runAsUser"], "--gid", shared["runAsGroup"]]
        walls += ["--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp"]
        walls += [word for path in (ROOT, sys.prefix, folder) for word in ("--ro-bind", path, path)]
        walls += ["--bind", "/proc", "/proc", "--die-with-parent", "--chdir", "/"]
        if own.get("procMount") != "Unmasked":
            walls += ["--ro-bind", "/proc/sys", "/proc/sys", "--ro-bind", "/dev/null", "/proc/keys"]
        if shared["seccompProfile"]["type"] == "RuntimeDefault":
            walls.append("--disable-userns")  # what matters of it here
        self._walls, self.program = list(map(str, walls)), [GOFER, *container["args"]]
        super().__init__(name, folder / f"{name}.out", env | {"HOME": "/tmp", "PATH": os.defpath})

    def launch(self):
        with tempfile.TemporaryFile() as rules:
            _compile_profile(rules)
            bwrap = [cache.bin_dir() / "bwrap", "--seccomp", str(rules.fileno()), *self._walls]
            self.command = [*bwrap, *self.program]
            return super().launch(pass_fds=[rules.fileno()])
