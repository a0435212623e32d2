"""The arguments that start Python in bubblewrap, with no network and no files of the host."""

import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

_LIBRARIES = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/share/zoneinfo")


def around_python(
    scratch_bytes: int, also_shown: Sequence[str] = (), mounts: Sequence[str] = ()
) -> list[str]:
    """A program's text follows. It sees, read-only, Python and the system's shared libraries."""
    python = Path(sys.executable).resolve()
    standard = Path(sysconfig.get_path("stdlib"))
    shown = dict.fromkeys([*_LIBRARIES, str(standard.parent), str(python), *also_shown])
    installed = [each for each in (standard / "site-packages",) if each.is_dir()]
    # A Python such as Docker's finds its library beside itself, and the loader asks this link.
    own_path = () if "--proc" in mounts else ("--symlink", str(python), "/proc/self/exe")
    return [
        *("--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534"),
        *("--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "sandbox"),
        *("--size", str(scratch_bytes), "--tmpfs", "/tmp", "--chdir", "/tmp"),
        *(word for path in shown for word in ("--ro-bind-try", path, path)),
        *(word for path in map(str, installed) for word in ("--tmpfs", path, "--remount-ro", path)),
        *("--dev", "/dev", "--remount-ro", "/dev", *own_path, *mounts, "--remount-ro", "/"),
        *(str(python), "-I", "-S", "-X", "utf8", "-c"),
    ]
