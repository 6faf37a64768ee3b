"""A file replaced in place keeps its attributes or warns of them, and lets nobody new in."""

import os
import stat
import struct
from pathlib import Path

import pytest
from file_tools import make, needs_root, needs_strace, stopped_after, traced, without_privilege
from harness import PROGRAM, imgkiln, run

ACL = "system.posix_acl_access"
OWNER, USER, OWNING_GROUP, GROUP, MASK, OTHERS = 1, 2, 4, 8, 16, 32
STRANGER = 4321


def access_list(owner, group, mask, others, *, users=None, groups=None):
    entries = [(OWNER, owner, -1), (OWNING_GROUP, group, -1), (MASK, mask, -1)]
    entries += [(OTHERS, others, -1)]
    entries += [(USER, rights, user) for user, rights in (users or {}).items()]
    entries += [(GROUP, rights, named) for named, rights in (groups or {}).items()]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *e) for e in sorted(entries))


def set_attribute(name, value, path="a.jpg"):
    try:
        os.setxattr(path, name, value)
    except OSError:
        pytest.skip(f"this file system has no {name}")


def mode():
    return stat.S_IMODE(os.stat("a.jpg").st_mode)


def replace_without_privilege(**options):
    command = [*without_privilege(), PROGRAM, "-b", "cpu", "--in-place", "invert", "a.jpg"]
    return run(command, **options).messages


@pytest.fixture(autouse=True)
def original(in_scratch_directory):
    make("a.jpg")


@needs_root
def test_root_keeps_the_owner_the_group_and_their_bits():
    os.chown("a.jpg", 1234, 5678)
    os.chmod("a.jpg", 0o6754)
    assert imgkiln("--in-place", "invert", "a.jpg").messages == ""
    assert (os.stat("a.jpg").st_uid, os.stat("a.jpg").st_gid, mode()) == (1234, 5678, 0o6754)


@needs_root
@pytest.mark.parametrize(
    ("old", "new"), [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600), (0o2755, 0o755)]
)
def test_a_group_that_cannot_be_kept_passes_no_rights_on(old, new):
    os.chown("a.jpg", -1, STRANGER)
    os.chmod("a.jpg", old)
    messages = replace_without_privilege()
    assert mode() == new
    assert f"its group from {STRANGER} to 0, its mode from {old:04o} to {new:04o}" in messages


@needs_root
def test_an_owner_that_cannot_be_kept_is_warned_of():
    os.chown("a.jpg", STRANGER, 0)
    os.chmod("a.jpg", 0o4664)
    assert f"its owner from {STRANGER} to 0" in replace_without_privilege()
    assert mode() == 0o664


@needs_root
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (access_list(6, 6, 6, 0, users={7: 4}), access_list(6, 0, 6, 0, users={7: 4})),
        (access_list(6, 4, 4, 4, groups={0: 0}), access_list(6, 0, 4, 4, groups={0: 0})),
        (access_list(6, 0, 6, 4, users={7: 6}), access_list(6, 0, 6, 0, users={7: 6})),
    ],
)
def test_an_access_list_is_narrowed_for_another_group(old, new):
    os.chown("a.jpg", -1, STRANGER)
    set_attribute(ACL, old)
    assert "its group" in replace_without_privilege()
    assert os.getxattr("a.jpg", ACL) == new


@pytest.mark.parametrize("umask", [0o022, 0o277])
def test_a_read_only_file_keeps_its_access_list_and_its_tags(umask):
    rights = access_list(4, 0, 4, 0, users={STRANGER: 4})
    set_attribute(ACL, access_list(6, 0, 4, 0, users={STRANGER: 4}))
    set_attribute("user.xdg.tags", b"holiday")
    set_attribute(ACL, rights)
    assert replace_without_privilege(umask=umask) == ""
    assert (os.getxattr("a.jpg", ACL), mode()) == (rights, 0o440)
    assert os.getxattr("a.jpg", "user.xdg.tags") == b"holiday"


def test_the_directory_s_default_list_is_not_inherited():
    set_attribute("system.posix_acl_default", access_list(7, 7, 7, 7, users={STRANGER: 7}), ".")
    os.chmod("a.jpg", 0o640)
    assert replace_without_privilege() == ""
    assert mode() == 0o640 and ACL not in os.listxattr("a.jpg")


@needs_strace
def test_what_cannot_be_set_is_warned_of_and_opens_nothing():
    set_attribute(ACL, access_list(6, 0, 6, 4, users={STRANGER: 0}))
    set_attribute("user.xdg.tags", b"holiday")
    messages = traced(["fsetxattr:error=EINVAL"], "--in-place", "invert", "a.jpg").messages
    assert "attribute user.xdg.tags could not be kept" in messages
    assert "access control list could not be kept" in messages and mode() == 0o600


@needs_strace
def test_a_mode_that_is_narrowed_meanwhile_stays_narrow():
    with stopped_after("writev", "--in-place", "invert", "a.jpg") as process:
        os.chmod("a.jpg", 0o600)
    assert process.returncode == 0 and mode() == 0o600


def test_a_hard_link_that_is_split_is_warned_of():
    os.link("a.jpg", "b.jpg")
    before = Path("b.jpg").read_bytes()
    messages = imgkiln("--in-place", "invert", "a.jpg").messages
    assert "a.jpg: warning: it had other hard links" in messages
    assert Path("b.jpg").read_bytes() == before != Path("a.jpg").read_bytes()
