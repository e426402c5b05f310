import psutil
import pytest

from psdd_core.errors import PsddError
from psdd_core.server.memory import SETTING, memory_limit

GB = 10**9
NONE_IN_VERSION_1 = 9223372036854771712


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": GB}),
        ("0::/pod/app", {"pod/memory.max": GB, "pod/app/memory.max": "max"}),
        ("4:memory:/docker/1f\n3:cpu:/", {"memory/memory.limit_in_bytes": GB}),
        (
            "4:memory:/a\n0::/",
            {"memory/memory.limit_in_bytes": NONE_IN_VERSION_1, "memory/a/memory.limit_in_bytes": GB},
        ),
    ],
)
def test_a_containers_limit_is_followed(tmp_path, monkeypatch, groups, files):
    monkeypatch.delenv(SETTING, raising=False)
    assert memory_limit(tmp_path) == psutil.virtual_memory().total
    for name, content in {
        "proc/self/cgroup": groups,
        **{f"sys/fs/cgroup/{n}": c for n, c in files.items()},
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert memory_limit(tmp_path) == GB
    for setting, limit in ("700MB", 0.7 * GB), ("64 GiB", GB):
        monkeypatch.setenv(SETTING, setting)
        assert memory_limit(tmp_path) == limit


@pytest.mark.parametrize("setting", ["lots", "1000", "5MB", "-1GB"])
def test_a_setting_that_is_no_usable_size_is_refused(monkeypatch, setting):
    monkeypatch.setenv(SETTING, setting)
    with pytest.raises(PsddError, match="such as 2GB"):
        memory_limit()
