"""The rows and the table of long options agree with the installed programs' own `--help`."""

import shutil

import pytest

from hedgerow.policy.shell.programs import dispatch
from hedgerow.policy.shell.programs.notation import Row, read_arguments
from hedgerow.policy.shell.programs.tables import git
from hedgerow.policy.shell.programs.tables.long_options import LONG_OPTIONS
from support.help_text import options_of

pytestmark = pytest.mark.oracle

# The help's layout hides whether these take a value, or the program's handler reads them.
UNCLEAR = {
    "awk": "-e -v",
    "curl": "-h --help",
    "file": "-P --parameter",
    "flock": "-c",
    "git add": "--chmod",
    "git am": "-C",
    "git apply": "-C",
    "git clone": "-u",
    "ls": "-T",  # It takes none on macOS.
    "make": "-j -l",
    "patch": "--version",
    "tar": "-T",
    "tree": "--filelimit -H",
    "wget": "--hsts-file",
    "xz": "--files --files0",  # Their value must be joined on, which a role cannot say.
}
# These name a file or a command, but not one that is opened or run here. Or a handler judges them.
NOT_OPENED = """
--reference --relative-to --relative-base --starting-file --target-directory --directory --add-file
--files-from --exclude-ignore --exclude-ignore-recursive --exclude-tag --exclude-tag-all --mtime
--exclude-tag-under --newer --after-date --rmt-command --strip-program --old-file --assume-old
--what-if --new-file --assume-new --command --cookie --output --output-dir --output-document --quote
--abstract-unix-socket --egd-file --random-file --ftp-alternative-to-user --request-target --execute
--rsh --rsync-path --pre --hostname-bin --directory-prefix --prefix --file --pinnedpubkey
--confine-root --use-askpass --link-dest --compare-dest --copy-dest --include
"""


def installed(name):
    if not shutil.which(name.split()[0]):
        pytest.skip(f"{name} is not installed")
    options = options_of(name)
    assert options, "its help could not be read"
    text = git.ROWS[name[4:]] if name.startswith("git ") else dispatch.find_row(name)
    return Row(text, name=name), options


@pytest.mark.parametrize("name", LONG_OPTIONS)
def test_an_option_takes_a_value_if_the_help_says_so(name):
    row, options = installed(name)
    wrong = []
    for option in options:
        given = read_arguments(row, [option.name, "value"])
        # An option that is newer than the table is judged both ways, so it is no mistake.
        if not given.doubts and bool(option.value) == bool(given.operands):
            wrong.append(option.name)
    assert set(wrong) <= set(UNCLEAR.get(name, "").split())


@pytest.mark.parametrize("name", [name for name in LONG_OPTIONS if " " not in name])
def test_a_value_that_is_a_file_or_a_command_is_judged(name):
    row, options = installed(name)
    ignored = []
    for option in options:
        is_file = any(word in option.value.lower() for word in ("file", "dir", "prog", "command"))
        given = read_arguments(row, [option.name, "value"])
        if is_file and option.name.startswith("--") and not given.doubts:
            if row.takes.get(option.name) == "text" and option.name not in NOT_OPENED.split():
                ignored.append(option.name)
    assert ignored == []
