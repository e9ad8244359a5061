"""Rows for git's subcommands. A revision reads as a harmless path in the repository."""

_HISTORY = (
    "read* | nofollow | text -S -G -n -L -I --grep --author --committer --since --until --after"
    " --before --format --date --diff-filter --max-count --skip --exclude --glob"
    " | write --output | by git.commands.history"
)
_MESSAGE = "text -m --message | read -F --file"
_REMOTE = "text* | text -o --depth --upload-pack | by git.commands.exchange"

ROWS = {
    **dict.fromkeys(("log", "show", "diff", "whatchanged", "shortlog", "cat-file"), _HISTORY),
    **dict.fromkeys(("blame", "annotate", "difftool"), _HISTORY + " | read --contents"),
    "grep": "text* | text -e -A -B -C -m --max-depth | read -f | given -e -f"
    " | by git.pathspecs.grep",
    "ls-files": "text* | text -x --exclude | read -X --exclude-from | by git.pathspecs.ls_files",
    "rev-parse": "text* | by git.commands.rev_parse",
    "hash-object": "read* | text -t --path",
    "add": "read* | nofollow | read --pathspec-from-file | text --chmod | by git.pathspecs.add",
    "commit": f"read* | nofollow | {_MESSAGE} | read -t --template | text -c -C --author --date"
    " --fixup --squash --trailer --cleanup | attached -S -u",
    **dict.fromkeys(("tag", "merge", "notes", "commit-tree"), f"text* | {_MESSAGE}"),
    "rm": "text* | by git.discard.remove",
    "mv": "text* | by cp_mv.mv",
    "checkout": "text* | text -b -B --orphan --conflict | by git.discard.checkout",
    "restore": "text* | text -s --source | by git.discard.checkout",
    "switch": "text* | text -c -C | by git.discard.switch",
    "reset": "text* | by git.discard.reset",
    "stash": "text* | text -m --message | by git.discard.stash",
    "clean": "text* | text -e --exclude | by git.discard.clean",
    "apply": "read* | text -p --directory --exclude --include | by git.commands.apply_patch",
    "am": "read* | text -p",
    "init": "text* | text -b --initial-branch | list --template | write --separate-git-dir"
    " | by git.commands.init",
    "clone": "text* | text -b --branch --depth -o --origin -c --config -j --filter"
    " | list --reference --template | write --separate-git-dir | by git.commands.clone",
    "worktree": "text* | text -b -B --reason | by git.commands.worktree",
    "submodule": "text* | text -b --name | by git.commands.submodule",
    **dict.fromkeys(("fetch", "pull", "push", "ls-remote"), _REMOTE),
    "config": "text* | text -f --file --type --default | by git.commands.config",
    "archive": "text read* | nofollow | write -o --output | text --format --prefix --remote"
    " | read --add-file",
    "format-patch": "text* | write -o --output-directory --output",
    "bundle": "text* | by git.commands.bundle",
    "checkout-index": "text* | write --prefix",
    "merge-file": "write read* | text -L | dry -p --stdout",
    "rebase": "text* | shell -x --exec",
    "bisect": "text* | stops | by git.commands.bisect",
    "filter-branch": "text* | shell --tree-filter --index-filter --msg-filter --env-filter",
}

# These change a repository's files or its history. Others may, but mostly only list things.
CHANGING = (
    "add am apply checkout cherry-pick clean commit fetch filter-branch gc merge mv prune pull"
    " rebase reset restore revert rm stash switch update-index update-ref"
)
# Given with -c, the value of each of these is a command that git may run.
COMMAND_SETTINGS = "core.pager core.editor core.sshcommand core.fsmonitor diff.external"
