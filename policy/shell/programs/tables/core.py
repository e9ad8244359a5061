"""Rows for coreutils, text tools, archivers, shells and wrappers: GNU's options and BSD's.

`notation.py` explains the notation. Only options that take a value need to be listed.
"""

_SUM = "read* | by filters.checksum"
_OWNER = (
    "text write* | text --reference --from | given --reference | recursive -R --recursive"
    " | follow -L | nofollow -h --no-dereference | keeps | sure | quiet"
)
_PACKER = (
    "read* | text -S --suffix -T --threads -b --format -F -C -M | read -D --patch-from --filelist"
    " --files --files0 | write --output-dir-flat --output-dir-mirror | by archives.pack"
)
_TEXT = "text*"

ROWS = {
    # Text in, text out.
    "echo": "text* | by echo_printf.echo | sure",
    "printf": "text* | by echo_printf.printf | sure",
    "pwd": "text* | by echo_printf.pwd | sure",
    "dirname": "text* | by echo_printf.dirname | sure",
    "basename": "text* | text -s --suffix | by echo_printf.basename | sure",
    "realpath": "text* | text --relative-to --relative-base | by echo_printf.realpath | sure",
    "readlink": "text* | by echo_printf.readlink | sure",
    "which": "text* | by echo_printf.which",
    "seq": "text* | text -f -s --format --separator | by echo_printf.seq | sure",
    "printenv": "text* | by echo_printf.printenv",
    "tr": "text* | by filters.translate | sure",
    "date": "text* | text -d --date -r --reference -s -v | attached -I | read -f --file | sure",
    "sleep": "text* | sure | quiet",
    **dict.fromkeys(("stat", "df", "expr", "type", "hash", "whereis", "namei", "pathchk"), _TEXT),
    **dict.fromkeys(("kill", "pkill", "killall", "pgrep", "ps", "wait", "jobs", "disown"), _TEXT),
    **dict.fromkeys(("id", "whoami", "uname", "hostname", "nproc", "umask", "ulimit"), _TEXT),
    **dict.fromkeys(("yes", "test", "[", "true", "false", "dirs", "unalias", "help"), _TEXT),
    **dict.fromkeys(("logger", "tput", "lsof", "getfacl", "mountpoint", "findmnt"), _TEXT),
    # Readers.
    "cat": "read* | by filters.concatenate | sure",
    "head": "read* | text -n -c --lines --bytes | by filters.some_lines | sure",
    "tail": "read* | text -n -c -s -b --lines --bytes --pid | by filters.some_lines | sure",
    "sort": "read* | write -o --output -T --temporary-directory"
    " | operands --files0-from | read --random-source"
    " | text -k -t -S --key --field-separator --buffer-size"
    " --parallel | shell --compress-program | by filters.some_lines",
    "uniq": "read write | text -f -s -w --skip-fields --skip-chars | by filters.some_lines",
    "tac": "read* | text -s --separator | by filters.some_lines",
    "shuf": "read* | write -o --output | text -n -i --head-count --input-range"
    " | read --random-source"
    " | by filters.shuffle",
    "wc": "read* | operands --files0-from | sure",
    "cut": "read* | text -b -c -d -f --bytes --characters --delimiter --fields --output-delimiter"
    " | by filters.cut",
    "rev": "read* | by filters.reverse",
    "paste": "read* | text -d --delimiters",
    "join": "read* | text -1 -2 -a -e -j -o -t -v",
    "comm": "read* | text --output-delimiter",
    "nl": "read* | text -b -d -f -h -i -l -n -s -v -w",
    "od": "read* | text -A -j -N -t -S | attached -w",
    "xxd": "read write | whole | text -c -g -l -s -o -n -cols -len -seek -groupsize -name -R",
    "hexdump": "read* | text -e -n -s --format --length --skip | read -f --format-file",
    "strings": "read* | text -n -t -e -T -s --bytes | responses",
    "column": "read* | text -c -s -o -N -n -O -l -E -H -R -T -W -r -i -p --separator"
    " --output-separator",
    "fold": "read* | text -w --width",
    "fmt": "read* | text -w -p -g --width --prefix",
    "pr": "read* | text -h -l -o -w -W -D -N | attached -s -n -e -i -S",
    "expand": "read* | text -t --tabs",
    "unexpand": "=expand",
    "base64": "read* | text -w --wrap -b | write -o --output | by filters.decode",
    "iconv": "read* | text -f -t --from-code --to-code | write -o --output",
    "file": "read* | operands -f | read -m | text -F -e -P | nofollow | follow -L --dereference",
    "less": "read* | text -p -P -x -b -h -j -t -y -z --pattern --prompt | read -k -T"
    " | write -o -O --log-file",
    "cmp": "read read | text -i -n --ignore-initial --bytes",
    "diff": "read* | text -U -C -I -L -F -W -D -S --label --ignore-matching-lines --width"
    " | exclude --exclude -x | excludes -X --exclude-from | read --from-file --to-file"
    " | recursive -r --recursive | follow -r --recursive | by diff.diff",
    "sdiff": "read* | write -o --output | text -w -I | shell --diff-program",
    "diff3": "read* | text -L | shell --diff-program",
    "shasum": "read* | text -a --algorithm | by filters.checksum",
    **dict.fromkeys(
        ("md5sum", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum"), _SUM
    ),
    **dict.fromkeys(("b2sum", "cksum", "sum", "md5", "base32", "tsort"), "read*"),
    **dict.fromkeys(("more", "zcat", "bzcat", "xzcat", "zstdcat", "zless", "zdiff", "hd"), "read*"),
    "bat": "read* | text -l -r -H --language --line-range --style --theme",
    "man": "text* | shell -P --pager | read -l -C | text -M -S -s",
    "look": "text read",
    "jq": "text read* | read -f --from-file | given -f --from-file | text -L --indent"
    " | pair --arg --argjson | named --slurpfile --rawfile | by inline.sed_awk_sql.jq",
    "yq": "text read* | inplace -i --inplace | text -o -p -I | pair --arg"
    " | by inline.sed_awk_sql.yq",
    # Listers and searchers.
    "ls": "list* | text -I --ignore --hide -w --width --sort --time-style --format | default ."
    " | by search.ls.ls | sure",
    "dir": "=ls",
    "eza": "=ls",
    "tree": "names* | exclude -I | read --gitfile --infofile --hintro --houtro"
    " | text -L -P -H -T --charset --filelimit --sort | write -o | follow -l"
    " | default . | by search.ls.tree",
    "du": "names* | exclude --exclude -I | text -d --max-depth -B -t --threshold"
    " | excludes -X --exclude-from | operands --files0-from"
    " | nofollow | follow -L --dereference | default .",
    "find": "text* | by search.find.find",
    "fd": "text names* | text -e --extension -t --type -d --max-depth -S -c -j"
    " --search-path --size --changed-within --changed-before --min-depth --color --max-results"
    " --max-buffer-time --owner -o --format --exact-depth --and --batch-size --threads"
    " | read --ignore-file | enter --base-directory"
    " | exclude --exclude -E | follow -L --follow | default . | by search.ls.fd",
    "fdfind": "=fd",
    "grep": "text read* | read -f --file --exclude-from | given -e -f --regexp --file"
    " | text -e --regexp -m --max-count -A -B -C --after-context --before-context --context -d -D"
    " --directories --devices --include --exclude --exclude-dir --label --binary-files"
    " --group-separator -g --glob --iglob -O -t -M -N -J -K --include-dir --depth --max-files"
    " | read --include-from --from | by search.grep.grep",
    **dict.fromkeys(("egrep", "fgrep", "zgrep", "ggrep", "rgrep", "ugrep", "ug"), "=grep"),
    "pcregrep": "text read* | read -f --file | given -e -f --regexp --file | text -e --regexp -A -B"
    " -C -m -N --include --exclude --include-dir --exclude-dir | recursive -r --recursive",
    "pcre2grep": "=pcregrep",
    "rg": "text read* | read -f --file --ignore-file | given -e -f --regexp --file --files"
    " --type-list | text -e --regexp -g --glob --iglob -t --type -T --type-not -m --max-count -A"
    " -B -C -d -E -j -M -r --after-context --before-context --context --max-depth --replace"
    " --color --colors --sort --sortr --type-add --encoding --max-columns --max-filesize --threads"
    " --engine --context-separator --path-separator --maxdepth --hostname-bin"
    " --hyperlink-format --generate | guess --pre | by search.grep.ripgrep",
    "rga": "=rg",
    "ag": "text read* | text -G -A -B -C -m -W --ignore --depth --ignore-dir --after --before"
    " --max-count --file-search-regex --pager --workers | read -p --path-to-ignore | given -g"
    " | by search.grep.ripgrep",
    "ack": "=ag",
    # Editors.
    "sed": "text read* | text -e --expression -l | read -f --file | given -e -f --expression --file"
    " | attached -i -I --in-place | replaces -i -I --in-place | by inline.sed_awk_sql.sed",
    "gsed": "=sed",
    "awk": "text read* | text -F -v -e -i -l -W --field-separator --assign --source --include"
    " | read -f -E --file --exec | attached -d -o -p | given -f -E -e --exec --file --source"
    " | stops"
    " | by inline.sed_awk_sql.awk",
    **dict.fromkeys(("gawk", "mawk", "nawk"), "=awk"),
    "ed": "write* | text -p | by inline.sed_awk_sql.ed",
    "vi": "write* | text -c --cmd -T | read -u -S | dry -R",
    **dict.fromkeys(("vim", "nvim", "ex", "nano"), "=vi"),
    "patch": "write read | enter -d --directory | read -i --input | write -o --output -r"
    " | text -p --strip -F -B -z -D -V -Y -g | dry --dry-run | by inline.sed_awk_sql.patch",
    "dos2unix": "write* | text -c --convmode | dry -i --info",
    "unix2dos": "=dos2unix",
    "sd": "text text write* | text -f -n --flags --max-replacements | dry -p --preview",
    "rename": "text write* | dry -n --nono --no-act",
    "sponge": "write*",
    # Writers.
    "tee": "write* | by filters.tee | sure",
    "touch": "write* | text -d -t -r --date --reference | nofollow -h | keeps | sure | quiet",
    "truncate": "write* | text -s --size -r --reference | sure | quiet",
    "fallocate": "write* | text -l -o --length --offset",
    "mkfifo": "write* | text -m --mode",
    "mkdir": "text* | text -m --mode | by mkdir.mkdir | sure | quiet",
    "mktemp": "text* | text -p --suffix | attached --tmpdir | by mkdir.mktemp | sure",
    "rm": "delete* | recursive -r -R --recursive | sure | quiet",
    "rmdir": "delete* | sure | quiet",
    "unlink": "delete | sure | quiet",
    "trash": "delete* | recursive",
    "shred": "write* | text -n -s --iterations --size | read --random-source",
    "chmod": "text write* | text --reference | given --reference -r -w -x -X -s -t"
    " | recursive -R --recursive | keeps | sure | quiet",
    "chown": _OWNER,
    "chgrp": _OWNER,
    "chattr": "text write* | text -v -p | given -i -a | recursive -R",
    "chflags": "text write* | recursive -R",
    "setfacl": "write* | text -m -x --modify --remove --set"
    " | read -M -X --modify-file --remove-file --set-file --restore | recursive -R --recursive",
    "dd": "text* | by mkdir.dd",
    "split": "read text | text -a -b -C -l -n -t --lines --bytes --number --additional-suffix"
    " | shell --filter | by mkdir.split",
    "csplit": "read text* | text -b -n -f --prefix --suffix-format | by mkdir.split",
    "cp": "read* write | text -t --target-directory -S --suffix"
    " | recursive -r -R -a --recursive --archive | follow -L --dereference | by cp_mv.cp | sure"
    " | quiet",
    "mv": "delete* write | text -t --target-directory -S --suffix | by cp_mv.mv | sure | quiet",
    "ln": "text* write | text -t --target-directory -S --suffix | by cp_mv.ln | sure | quiet",
    "link": "=ln",
    "install": "read* write | text -t --target-directory -m --mode -o --owner -g --group -S"
    " | by cp_mv.install | sure | quiet",
    "ditto": "tree* write",
    **{f"g{name}": f"={name}" for name in ("cp", "mv", "rm", "ln", "ls", "find", "xargs", "tar")},
    # Archives.
    "tar": "text* | text -f --file -C --directory -T --files-from -b -H -K -N -V --format"
    " --owner --group --mode --mtime --newer --strip-components --transform --sort"
    " -L | exclude --exclude | excludes -X --exclude-from"
    " | read --group-map --owner-map"
    " | write -g --listed-incremental --index-file --volno-file"
    " | shell --to-command -I --use-compress-program -F --rsh-command | follow -h --dereference"
    " | by archives.tar",
    "bsdtar": "=tar",
    "zip": "text* | text -P -n -t -tt -Z -s --password --compression-method | shell -TT"
    " --unzip-command | write -b -O --out --output-file --temp-path -lf --logfile-path"
    " | by archives.zip_up",
    "unzip": "text* | text -d -P | by archives.unzip",
    "zipinfo": "read text*",
    "7z": "text* | whole | by archives.seven_zip",
    **dict.fromkeys(("7za", "7zz"), "=7z"),
    **dict.fromkeys(("gzip", "gunzip", "pigz", "bzip2", "bunzip2", "xz", "unxz", "lzma"), _PACKER),
    **dict.fromkeys(("zstd", "unzstd", "lz4", "brotli"), _PACKER + " | write -o --output"),
    "cpio": "text* | read -I -E --pattern-file | write -O -F --file | text -H -R --format"
    " | enter -D --directory | by archives.cpio",
    # Shells, and programs that start another.
    "sh": "text* | text -o -O | read --rcfile --init-file | stops | by wrappers.shell",
    **dict.fromkeys(("bash", "dash", "zsh", "ksh", "ash"), "=sh"),
    "env": "command | text -u --unset -S --split-string | enter -C --chdir | by wrappers.env",
    "sudo": "command | text -u -g -p -C -h -r -t -T -U --user --group | enter -D --chdir"
    " | flags -E -H -n -S -A -b -k -P --preserve-env --non-interactive -e --edit -i -s"
    " | by wrappers.sudo",
    "sudoedit": "write* | text -u -g -p",
    "doas": "command | text -u -C | script -s",
    "su": "text* | shell -c --command --session-command | text -s -g -w -G | script",
    "at": "text* | read -f | text -q -t | script",
    "batch": "=at",
    "tmux": "text* | text -L -S | read -f | sub",
    "tmux new-session": "text* | text -s -n -t -x -y -e -F | enter -c | stops | by wrappers.watch",
    **{f"tmux {name}": "=tmux new-session" for name in ("new", "new-window", "split-window")},
    "tmux run-shell": "shell | text -t -d",
    "screen": "command | text -S -p -t | read -c",
    "systemd-run": "command | text -u --unit -p --property -E --setenv",
    "runuser": "command | text -u -g -s -w -G | shell -c --command --session-command",
    "timeout": "text command | text -s --signal -k --kill-after",
    "gtimeout": "=timeout",
    "time": "command | text -f --format | write -o --output",
    "nice": "command | text -n --adjustment",
    "ionice": "command | text -c -n -p -P -u",
    "taskset": "text command",
    "chrt": "text command | text -T -P -D",
    "stdbuf": "command | text -i -o -e",
    "strace": "command | text -e -p -s -E -u -P -a -b -I -O -S -X | write -o --output"
    " | flags -f -c -t -T -y -q -v",
    "ltrace": "=strace",
    "caffeinate": "command | text -t -w",
    "xvfb-run": "command | text -s -n --server-args",
    "unshare": "command | enter -w --wd | list -R | text -S -G",
    "chroot": "enter command",
    **dict.fromkeys(("nohup", "setsid", "busybox", "unbuffer", "chronic", "fakeroot"), "command"),
    "command": "command | flags -p -v -V",
    "flock": "text* | text -w -E --timeout --wait | stops | by wrappers.flock",
    "script": "write command | shell -c --command | write -I -O -B -T | text -m -E -o",
    "watch": "text* | text -n -q --interval | stops | by wrappers.watch",
    "xargs": "command | text -I -J -L -n -P -s -d -E --max-args --max-procs --delimiter"
    " | attached -i -l -e --replace --max-lines | read -a --arg-file | by wrappers.xargs",
    "parallel": "command | text -j --jobs -n -N -I -S --colsep | read -a --arg-file"
    " | write --joblog --results"
    " | by wrappers.parallel",
    # The guard itself.
    "hedgerow": "text* | write --html --append | text --agent --max-refusals --settings --tool"
    " --timeout --max-cost --daily-cost --max-repeats --older-than | by hedgerow.hedgerow",
    "ledger": "guess* | whole | by hedgerow.ledger",
}
