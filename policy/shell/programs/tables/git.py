"""Rows for git's subcommands. A revision reads as a harmless path in the repository."""

_HISTORY = (
    "read* | nofollow | text -S -G -n -L -I --grep --author --committer --since --until --after"
    " --before --format --date --diff-filter --max-count --skip --exclude --glob"
    " --src-prefix --dst-prefix --line-prefix --word-diff-regex --ignore-matching-lines --anchored"
    " --decorate-refs --decorate-refs-exclude --grep-reflog --diff-algorithm --find-object"
    " --output-indicator-new --output-indicator-old --output-indicator-context"
    " | write --output | read -O | by git.history.show"
)
_MESSAGE = "text -m --message | read -F --file"
_SPECS = "read --pathspec-from-file"
_ABORT = "flags --abort --skip | by git.discard.abort"
_REMOTE = "text* | text -o --depth | shell --upload-pack | by git.commands.exchange"
_STRATEGY = "text -s -X"

ROWS = {
    **dict.fromkeys(("log", "show", "diff", "whatchanged", "shortlog", "cat-file"), _HISTORY),
    **dict.fromkeys(("diff-files", "diff-index", "diff-tree"), _HISTORY),
    **dict.fromkeys(("blame", "annotate"), _HISTORY + " | read -S --contents --ignore-revs-file"),
    "difftool": _HISTORY + " | text -t --tool | shell -x --extcmd",
    **dict.fromkeys(("rev-list", "range-diff", "reflog"), "text* | write --output | read -O"),
    "grep": "text* | text -e -A -B -C -m --max-depth | read -f | given -e -f | attached -O"
    " | flags --no-index --untracked --no-exclude-standard | by git.pathspecs.grep",
    "ls-files": "text* | text -x --exclude | read -X --exclude-from | by git.pathspecs.ls_files",
    "ls-tree": "text* | by git.pathspecs.ls_tree",
    "rev-parse": "text* | by git.commands.rev_parse",
    "hash-object": "read* | text -t --path | by git.commands.hash_object",
    **dict.fromkeys(
        ("add", "stage"),
        f"read* | nofollow | {_SPECS} | text --chmod | flags --force --all | by git.pathspecs.add",
    ),
    "update-index": "text* | text --chmod --cacheinfo | by git.pathspecs.update_index",
    "commit": f"read* | nofollow | {_MESSAGE} | read -t --template | text -c -C --author --date"
    " --fixup --squash --trailer --cleanup | attached -S -u | read --pathspec-from-file",
    **dict.fromkeys(("notes", "commit-tree", "fmt-merge-msg"), f"text* | {_MESSAGE}"),
    "tag": f"text* | {_MESSAGE} | text -u",
    "merge": f"text* | {_MESSAGE} | {_STRATEGY} | {_ABORT}",
    "mergetool": "write* | text -t --tool | read -O",
    **dict.fromkeys(("cherry-pick", "revert"), f"text* | text -m -X --mainline | {_ABORT}"),
    "rm": f"text* | {_SPECS} | flags --force --cached | by git.discard.remove",
    "mv": "text* | flags --dry-run | by git.commands.move",
    "checkout": f"text* | text -b -B --orphan --conflict | {_SPECS} | flags --force --patch"
    " | by git.discard.checkout",
    "restore": f"text* | text -s --source | {_SPECS} | flags --staged --worktree"
    " | by git.discard.checkout",
    "switch": "text* | text -c -C --orphan | flags --force --discard-changes"
    " | by git.discard.switch",
    "reset": f"text* | {_SPECS} | flags --hard --merge | by git.discard.reset",
    "read-tree": "text* | write --index-output | text --prefix | flags --reset"
    " | by git.discard.reset",
    "stash": f"text* | text -m --message | {_SPECS} | write --output"
    " | flags --all --include-untracked | by git.discard.stash",
    "clean": "text* | text -e --exclude | flags --force --dry-run | by git.discard.clean",
    "sparse-checkout": "text* | flags --no-cone --stdin | by git.discard.sparse_checkout",
    "apply": "read* | text -p -C --directory --exclude --include | write --build-fake-ancestor"
    " | flags --reverse | by git.commands.apply_patch",
    "am": f"read* | text -p | write --directory | {_ABORT}",
    **dict.fromkeys(
        ("init", "init-db"),
        "text* | text -b --initial-branch | list --template | write --separate-git-dir"
        " | by git.commands.init",
    ),
    "clone": "text write | shell -u | text -b --branch --depth -o --origin -c --config -j --filter"
    " | list --reference --reference-if-able --template | write --separate-git-dir"
    " | by git.commands.clone",
    "worktree": "text* | text -b -B --reason | by git.commands.worktree",
    "submodule": "text* | text -b --branch --name --depth -j --jobs --filter --ref-format"
    " | list --reference | by git.commands.submodule",
    "remote": "text* | text -t -m | by git.commands.remote",
    "fetch": _REMOTE + " | text -j",
    "pull": f"{_REMOTE} | {_STRATEGY}",
    "push": _REMOTE + " | shell --receive-pack --exec",
    "ls-remote": _REMOTE,
    "maintenance": "text* | text --config-file | by git.commands.maintenance",
    "for-each-repo": "command | text --config | by git.commands.for_each_repo",
    "repack": "text* | write --expire-to --filter-to",
    **dict.fromkeys(("commit-graph", "multi-pack-index"), "text* | write --object-dir"),
    "hook": "text* | read --to-stdin",
    "lfs": "text*",
    "verify-pack": "read*",
    "filter-repo": "text* | read --replace-text --replace-message --paths-from-file --mailmap"
    " --strip-blobs-with-ids | list --source | write --target --report-dir",
    "config": "text* | text -f --file --type --default | by git.commands.config",
    "archive": "text read* | nofollow | write -o --output | text --format --prefix --remote"
    " | shell --exec | read --add-file | by git.pathspecs.archive",
    "format-patch": "text* | write -o --output-directory --output"
    " | text -v | read -O --signature-file --description-file | by git.commands.format_patch",
    **dict.fromkeys(("bugreport", "diagnose"), "text* | write -o --output-directory"),
    **dict.fromkeys(
        ("fast-export", "fast-import"),
        "text* | write --export-marks --export-pack-edges"
        " | read --import-marks --import-marks-if-exists",
    ),
    "interpret-trailers": "read* | inplace --in-place | text --trailer --where --if-exists"
    " --if-missing",
    "mailinfo": "write write",
    "mailsplit": "read* | write -o",
    "send-email": "guess*",
    "pack-objects": "write",
    "index-pack": "read | write -o",
    "credential-store": "text* | write --file",
    "subtree": "text* | text -P --prefix -m --message | by git.commands.subtree",
    "bundle": "text* | text --version | by git.commands.bundle",
    "checkout-index": "text* | write --prefix | flags --force | by git.discard.checkout_index",
    "merge-file": "write read* | text -L | dry -p --stdout",
    "rebase": f"text* | shell -x --exec | text -C | {_STRATEGY} | {_ABORT}",
    "bisect": "text* | stops | by git.commands.bisect",
    "filter-branch": "text* | shell --tree-filter --index-filter --msg-filter --env-filter"
    " --commit-filter --parent-filter --tag-name-filter --setup | write -d",
}

# These change a repository's files or its history. Others may, but mostly only list things.
CHANGING = (
    "add am apply checkout cherry-pick clean commit fetch filter-branch gc merge mv prune pull"
    " read-tree rebase reset restore revert rm sparse-checkout stage stash switch update-index"
    " update-ref"
)
# The commonest of the rest. For a name that is not here either, git's settings are read.
OTHERS = (
    "branch check-attr check-ignore check-ref-format cherry count-objects describe for-each-ref"
    " fsck help merge-base name-rev show-branch show-ref status symbolic-ref var version"
)
# Given with -c, the value of each of these is a command that git may run, or a file that it reads.
# A `*` stands for a name of the user's choice, or for none.
COMMAND_SETTINGS = (
    "core.pager core.editor core.sshcommand core.fsmonitor core.askpass core.gitproxy diff.external"
    " sequence.editor interactive.difffilter credential.*.helper gpg.*.program diff.*.textconv"
    " diff.*.command filter.*.clean filter.*.smudge filter.*.process merge.*.driver difftool.*.cmd"
    " mergetool.*.cmd remote.*.uploadpack remote.*.receivepack trailer.*.cmd tar.*.command"
)
FILE_SETTINGS = (
    "include.path includeif.*.path commit.template format.signaturefile core.excludesfile"
    " core.attributesfile blame.ignorerevsfile diff.orderfile mailmap.file http.*.cookiefile"
)
# The same for variables of the environment.
COMMAND_VARIABLES = (
    "GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND GIT_SSH GIT_EXTERNAL_DIFF GIT_ASKPASS"
    " GIT_PROXY_COMMAND PAGER EDITOR VISUAL"
)
FILE_VARIABLES = "GIT_CONFIG GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_TEMPLATE_DIR"
# With no options but these, `git log` shows nothing of what a file holds.
NO_CONTENTS = (
    "-n --max-count --skip --oneline --all --branches --tags --remotes --full-history --follow"
    " --format --pretty --date --since --until --after --before --author --committer --grep"
    " --graph --decorate --reverse --no-merges --first-parent --abbrev-commit --diff-filter"
    " --name-only --name-status --stat --shortstat --summary"
)
# With one of these, a diff shows none either.
NAMES_ONLY = (
    "--stat --shortstat --numstat --name-only --name-status --summary --compact-summary --raw"
    " --quiet -s --no-patch"
)
