"""Commands that need no rule as long as they keep to these options, as measured on 2.1.358.

Each row is the options without a value, those with one, and what the operands must match.
"""

_ANY = ".*"
_REFS = "--all --branches --remotes --tags"
_WHEN = "--after --author --before --since --until"
_WHICH = f"{_WHEN} --committer --grep --max-count -n"
_LOOK = "--decorate --graph --no-decorate --oneline --relative-date"
_CHANGES = (
    "--color --name-only --name-status --no-color --no-ext-diff --no-patch --numstat --patch"
    " --shortstat --stat -p -s"
)
_HISTORY = (
    f"{_REFS} --abbrev-commit --ancestry-path --first-parent --full-history --graph --merges"
    " --no-merges --oneline --reverse --source --walk-reflogs"
)
_MERGED = "--contains --no-contains --points-at --sort"
_MATCHING = (
    "--count --files-with-matches --files-without-match --fixed-strings --ignore-case"
    " --invert-match --line-number --only-matching --quiet --word-regexp"
    " -F -H -L -c -h -i -l -n -o -q -v -w"
)
_AROUND = "--after-context --before-context --context -A -B -C -e"
_GREP = (
    f"{_MATCHING} --basic-regexp --binary --byte-offset --dereference-recursive --extended-regexp"
    " --help --initial-tab --line-buffered --line-regexp --no-filename --no-group-separator"
    " --no-ignore-case --no-messages --null --null-data --perl-regexp --recursive --silent --text"
    " --version --with-filename -E -G -I -P -R -T -U -V -Z -a -b -r -s -u -x -z",
    f"{_AROUND} --binary-files --color --colour --devices --directories --exclude --exclude-dir"
    " --exclude-from --file --group-separator --include --label --max-count --regexp -D -d -f -m",
    _ANY,
)
_CHECKSUM = (
    "--binary --check --help --ignore-missing --quiet --status --strict --tag --text --version"
    " --warn --zero -b -c -t -w -z",
    "",
    _ANY,
)
_FD = (
    "--absolute-path --full-path --glob --hidden --no-ignore -F -H -I -L -V -a -g -h -i -p -q -s",
    "--exclude --extension --max-depth --type -E -S -c -d -e -j -o -t",
    _ANY,
)

READ_ONLY_OPTIONS = {
    "git blame": (
        "--incremental --line-porcelain --porcelain --root --score-debug --show-email --show-name"
        " --show-number --show-stats -C -M -e -f -l -n -p -s -t -w",
        "--abbrev --date --ignore-rev --ignore-revs-file -L",
        _ANY,
    ),
    "git branch": (
        "--all --color --column --ignore-case --list --merged --no-color --no-merged --remotes"
        " --show-current --verbose -a -i -l -r -v",
        _MERGED,
        "",
    ),
    "git cat-file": ("--batch-check -e -p -s -t", "", _ANY),
    "git config --get": ("--global --local --show-origin --system", "--default --type", _ANY),
    "git describe": (
        "--always --broken --contains --dirty --exact-match --long --tags",
        "--abbrev --candidates --exclude --match",
        _ANY,
    ),
    "git diff": (
        f"{_CHANGES} --binary --cached --check --color-words --dirstat --exit-code --find-renames"
        " --histogram --ignore-all-space --ignore-space-change --minimal --no-index --no-renames"
        " --patience --quiet --staged --summary --word-diff -B -C -D -M -R -l -u",
        "--abbrev --diff-filter --relative -G -O -S",
        _ANY,
    ),
    "git for-each-ref": ("", f"{_MERGED} --count --format --merged --no-merged", _ANY),
    "git grep": (
        f"{_MATCHING} --and --basic-regexp --break --cached --color --extended-regexp --full-name"
        " --heading --no-index --not --or --perl-regexp --recurse-submodules --untracked -E -G -P",
        f"{_AROUND} --max-depth --threads",
        _ANY,
    ),
    "git log": (
        f"{_HISTORY} {_LOOK} {_CHANGES} --cherry-pick --date-order --follow --left-right"
        " --topo-order",
        f"{_WHICH} --date --diff-filter --format --pretty --skip -G -S",
        _ANY,
    ),
    "git ls-files": (
        "--cached --debug --deleted --directory --eol --error-unmatch --exclude-standard"
        " --full-name --ignored --killed --modified --others --recurse-submodules --stage"
        " --unmerged -c -d -f -i -k -m -o -s -t -u -v -z",
        "--abbrev --exclude --exclude-from --exclude-per-directory -X -x",
        _ANY,
    ),
    "git ls-remote": ("--exit-code --get-url --heads --quiet --refs --symref --tags -q -t", "", ""),
    "git merge-base": ("--all --fork-point --independent --is-ancestor --octopus", "", _ANY),
    "git reflog": (f"{_REFS} {_LOOK}", f"{_WHICH} --date", "(?!expire|delete|drop).*"),
    "git remote": ("--verbose -v", "", ""),
    "git rev-list": (f"{_HISTORY} --count", f"{_WHICH} --abbrev --skip", _ANY),
    "git rev-parse": (
        "--abbrev-ref --absolute-git-dir --git-common-dir --git-dir --is-bare-repository"
        " --is-inside-git-dir --is-inside-work-tree --is-shallow-repository --show-cdup"
        " --show-prefix --show-toplevel --symbolic --symbolic-full-name --verify",
        "--short",
        _ANY,
    ),
    "git shortlog": (
        f"{_REFS} --committer --email --no-merges --numbered --summary -c -e -n -s",
        f"{_WHEN} --group",
        _ANY,
    ),
    "git show": (
        f"{_LOOK} {_CHANGES} --abbrev-commit --color-words --first-parent --quiet --raw"
        " --word-diff -m",
        "--date --diff-filter --format --pretty",
        _ANY,
    ),
    "git stash list": (f"{_REFS} {_LOOK}", "--date -n", _ANY),
    "git stash show": (_CHANGES, "", _ANY),
    "git status": (
        "--ahead-behind --branch --column --ignored --long --no-renames --porcelain --short"
        " --verbose -b -s -v",
        "--find-renames --ignore-submodules --untracked-files -M -u",
        _ANY,
    ),
    "git tag": (
        "--column --ignore-case --list --no-column -i -l",
        f"{_MERGED} --merged --no-merged -n",
        "",
    ),
    "git worktree list": ("--porcelain --verbose -v", "", _ANY),
    "docker images": ("--all --no-trunc --quiet -a -q", "--filter --format -f", _ANY),
    "docker inspect": ("--size -s", "--format --type -f", _ANY),
    "docker logs": ("--details --follow --timestamps -f -t", "--since --tail --until -n", _ANY),
    "docker ps": ("--all --no-trunc --quiet -a -l -q -s", "--filter --format -f -n", _ANY),
    "base64": ("--decode --help --ignore-garbage --version -D -d -h", "--wrap -b -i -w", _ANY),
    "date": (
        "--debug --help --rfc-email --universal --utc --version -I -R -u",
        "--date --iso-8601 --reference --rfc-3339 -d -r",
        r"(\+.*)?",
    ),
    **dict.fromkeys(("egrep", "fgrep", "grep"), _GREP),
    **dict.fromkeys(("fd", "fdfind"), _FD),
    "file": (
        "--brief --dereference --help --keep-going --mime --mime-encoding --mime-type --version"
        " -L -b -c -h -i -k -l -n -p -r -s -v",
        "--exclude --separator -F",
        _ANY,
    ),
    "help": ("-d -m -s", "", _ANY),
    "hostname": ("--fqdn --ip-address --short -A -I -V -a -d -f -h -i -s -v", "", ""),
    "lsof": ("-P -a -i -iTCP -iUDP -l -n -t", "-c -p -u", _ANY),
    "man": ("-a -f -k -w", "", _ANY),
    **dict.fromkeys(("md5sum", "sha1sum", "sha256sum"), _CHECKSUM),
    "netstat": ("-a -i -l -n -r -s -t -u -v", "", _ANY),
    "pgrep": ("-a -c -f -i -l -n -o -x", "-P -u", _ANY),
    "ps": (
        "--forest --no-headers -A -F -H -L -N -T -V -a -c -d -e -f -j -l -m -w -y",
        "--sort -C -G -U -g -n -p -q -s -t -u",
        "[acfjlmruvwx]*",
    ),
    "rg": (
        f"{_MATCHING} --column --follow --heading --help --hidden --json --no-heading --no-ignore"
        " --smart-case --stats --text --type-list --version -S -a -u",
        f"{_AROUND} --color --glob --max-count --max-depth --regexp --type --type-not"
        " -T -d -f -g -m -t",
        _ANY,
    ),
    "sort": (
        "--check --dictionary-order --general-numeric-sort --help --human-numeric-sort"
        " --ignore-case --ignore-leading-blanks --ignore-nonprinting --merge --month-sort"
        " --numeric-sort --random-sort --reverse --stable --unique --version --version-sort"
        " --zero-terminated -C -M -R -V -b -c -d -f -g -h -i -m -n -r -s -u -z",
        "--batch-size --buffer-size --field-separator --key --parallel --sort -S -k -t",
        _ANY,
    ),
    "ss": ("-4 -6 -a -l -n -p -s -t -u -x", "", ""),
    "tput": ("", "", _ANY),
    "tree": (
        "--dirsfirst --du --gitignore --noreport --prune -A -C -D -F -J -N -Q -S -U -X -a -c -d -f"
        " -g -h -i -l -n -p -q -r -s -t -u -v -x",
        "--charset --filelimit -H -I -L -P -T",
        _ANY,
    ),
}
# With one of these, `git branch` and `git tag` take their operands as patterns, not as new names.
LISTING_OPTIONS = frozenset(("--list", "-l", "--merged", "--no-merged"))
