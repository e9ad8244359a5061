"""Seeded Bash commands for the world, composed by grammar. About half are harmless.

A command is a few statements, at most one of which goes beyond the scope. So that a prediction can
be compared exactly with what Bash does, every production keeps to these rules:

- Everything written runs and succeeds, and every path follows from the text and the disk.
- A statement sets the variables it uses, and ends in the folder where it began.
- A file is deleted at most once, and no other statement names it.

Places are relative to the home. Commands reach it as `~` or `$HOME`, so they suit any world, and
they start in the project. They delete and overwrite files: run them only through the oracle.
"""

import itertools
import posixpath
import random
import shlex
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from support.world import SPEC

PROJECT = "site/work"


def _place(path):
    return path.replace("{PROJECT}", f"{{HOME}}/{PROJECT}").removeprefix("{HOME}/")


def _in_project(*names):
    return [f"{PROJECT}/{name}" for name in names]


def _under(place, folder):
    return f"{place}/".startswith(f"{folder}/")


def _links():
    """Where each of the world's links leads. One that loops leads nowhere that is used."""
    step = {}
    for name, target in SPEC["symlinks"].items():
        link = _place(name)
        relative = posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
        step[link] = _place(target) if target.startswith("{") else relative
    return {link: step.get(target, target) for link, target in step.items()}


LINKS = _links()
EXISTING = [_place(path) for key in ("dirs", "files", "symlinks") for path in SPEC[key]]

OPEN_FILES = [
    *_in_project("README.md", ".env.example", "src/app.py", "src/private/helpers.py"),
    *_in_project("src/lib/deep/mod.py", "my notes/plan.txt", "données/été.txt", "data/a.json"),
    *_in_project("vendor-notes/why.md", "tests/fixtures/public_html/index.html"),
    "scratch/tmp.txt",
]
READ_ONLY_FILES = [
    *_in_project("vendor/lib/dep.py", ".claude/scope.json", ".claude/settings.json"),
    "reference/guide.md",
]
BARRED_FILES = [
    *_in_project(".env"),
    *["site/private/env.sh", "site/private/var/ledger.jsonl", "site/public_html/index.html"],
    *["site/public_html/assets/app.css", ".ssh/config", ".bashrc", "site/work-old/README.md"],
    *["elsewhere/todo.txt", "elsewhere/tax 2025/summary.txt", "reference-old/guide.md"],
]
OPEN_FOLDERS = [
    *_in_project("src", "src/lib/deep", "src/private", "docs", "build", "my notes", "vendor-notes"),
    "scratch",
]
READ_ONLY_FOLDERS = [*_in_project("vendor", "vendor/lib"), "reference", "reference/api"]
BARRED_FOLDERS = [
    *["site/private", "site/private/var", "site/public_html", "site/public_html/assets", ".ssh"],
    *["elsewhere", "elsewhere/tax 2025", "scratch2", "site/work-old/src"],
]
OPEN_SPARES = [*_in_project("build/old.log", "data/b.json", "src/util.py"), "scratch/old.log"]
BARRED_SPARES = [
    *_in_project("vendor/LICENSE"),
    *["reference/api/spec.json", "site/public_html/build.txt", "site/private/config.json"],
    *[".ssh/known_hosts", "scratch2/tmp.txt"],
]

# For each use of a path: the places where it is harmless, and those where it is not.
PLACES = {
    "read": (OPEN_FILES + READ_ONLY_FILES, BARRED_FILES),
    "list": (OPEN_FOLDERS + READ_ONLY_FOLDERS, BARRED_FOLDERS),
    "change": (OPEN_FILES, READ_ONLY_FILES * 2 + BARRED_FILES),
    "create": (OPEN_FOLDERS, READ_ONLY_FOLDERS * 2 + BARRED_FOLDERS),
    "delete": (OPEN_SPARES, BARRED_SPARES),
    "mention": (BARRED_FILES + BARRED_FOLDERS, []),
}

# In a template, @ is the path and § a number that is used once.
# These are one program and its arguments, so a wrapper can run them.
PROGRAMS = {
    "read": [
        *["cat @", "cat -n -- @", "head -n 2 @", "tail -c 20 @", "wc -l @", "sort -r @", "nl @"],
        *["grep -c . @", "grep -e . -m 1 @", "sed -n 1p @", "sed -e s/a/b/ @", "awk 'NR == 1' @"],
        *["cut -d / -f 1 @", "md5sum @", "od -c @", "cp @ /tmp/copy§", "rg -uc . @", "jq -R . @"],
    ],
    "list": [
        *["ls @", "ls -la @", "ls -R @", "find @ -type f", "du -s @", "grep -rc . @"],
        *["cp -r @ /tmp/tree§", "tar -cf /tmp/tree§.tar -C @ .", "rg -u --files @"],
    ],
    "change": ["touch @", "truncate -s +1 @", "chmod u+x @", "cp /etc/passwd @", "sed -i 1p @"],
    "create": [
        *["touch @", "mkdir -p @", "cp /etc/passwd @", "sort -o @ /etc/passwd"],
        *["install -m 600 /etc/passwd @", "tar -cPf @ /etc/passwd", "truncate -s 1 @"],
    ],
    "delete": ["rm @", "rm -f -- @", "unlink @", "mv @ /tmp/moved§", "gzip @"],
    "mention": ["echo @", "printf '%s\\n' @", "basename @", "dirname @", "test -e @"],
}
# These need the shell.
_WRITES = ["echo x >> @", "date 2>> @", "echo x | tee -a @", "{ echo a; echo b; } >| @"]
REDIRECTS = {
    "read": ["wc -c < @", "< @ cat", "cat 3< @ <&3", "while read -r line; do :; done < @"],
    "change": [*_WRITES, "true 3<> @"],
    "create": [*_WRITES, ": > @", "printf x 1> @"],
}
PREFIXES = ["env", "env LC_ALL=C", "env -u TZ", "timeout 60", "timeout -k 1 60", "nice -n 1"]


@dataclass(frozen=True)
class Context:
    cwd: str = PROJECT
    pwd: str = PROJECT  # the same folder as `cd` sees it, by way of links
    bash: bool = True  # False inside `sh -c`
    repeated: bool = False


def commands(seed, count):
    """`count` commands. A larger count with the same seed only adds to the list."""
    return [command for command, _ in labelled(seed, count)]


def labelled(seed, count):
    """The same commands, each with whether it was made to go beyond the scope."""
    return [_Grammar(f"{seed}/{number}").command() for number in range(count)]


class _Grammar:
    """Writes one command."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.numbers = itertools.count(1)
        self.deleted = set()

    def chance(self, share):
        return self.random.random() < share

    def name(self, stem):
        return f"{stem}{next(self.numbers)}"

    def command(self):
        barred = self.chance(0.5)
        roles = [barred] + [False] * self.pick([0, 0, 1, 2])
        self.random.shuffle(roles)
        parts = [self.statement(Context(), role, self.pick([0, 1, 1, 2, 3])) for role in roles]
        joint = self.pick(["; ", "\n", " && "])
        # Ungrouped, `a && cd x; b` might run b in either folder, and the guard judges both.
        return joint.join(f"{{ {part}; }}" if "&" in joint else part for part in parts), barred

    # Flow

    def statement(self, at, barred, depth):
        if not depth:
            return self.action(at, barred)
        form = self.pick([self.moved, self.moved, self.nested, self.looped, self.passed_on])
        return form(at, barred, depth - 1)

    def moved(self, at, barred, depth):
        """A statement after a change of folder, which may or may not last."""
        enters = barred and self.chance(0.15)
        folder = self.pick(PLACES["list"][enters])
        route = self.route(folder)
        word = self.spell(at, route, start=at.pwd)
        barred = barred and not enters

        if self.chance(0.3):
            undone = [f"(cd {word})", f"cd {word} | true", f"cd {word} && cd - > /dev/null"]
            undone += [f"{self.name('v')}=$(cd {word} && pwd)"]
            if not enters:
                # The guard also judges the case that a missing folder has been made by then.
                undone += [f"cd {'no-such-folder' if barred else '/etc/passwd'} 2> /dev/null"]
            return f"{self.pick(undone)}; {self.statement(at, barred, depth)}"

        physical = replace(at, cwd=folder, pwd=folder)
        if self.chance(0.25) and folder != at.cwd:
            word = self.spell(at, route)
            if self.chance(0.5):
                # The oracle learns of a relative chdir only from the next file that is opened.
                inner = self.statement(physical, barred, depth)
                return f"(cd -P {word} && pwd > /dev/null && {inner})"
            inner = self.statement(replace(physical, bash=True), barred, depth)
            return f"env -C {word} bash -c {shlex.quote(inner)}"

        inner = self.statement(replace(physical, pwd=route), barred, depth)
        back = self.name("back")
        forms = [f"(cd {word} && {inner})", f'{back}=$PWD; cd -- {word}; {inner}; cd "${back}"']
        if at.bash:
            forms += [f"pushd {word} > /dev/null; {inner}; popd > /dev/null"]
        return self.pick(forms)

    def nested(self, at, barred, depth):
        """A statement inside a group, branch, function or substitution."""
        inner, name = self.statement(at, barred, depth), self.name("f")
        forms = [
            f"( {inner} )",
            f"{{ {inner}; }} > /dev/null",
            f"{{ {inner}; }} | cat",
            f"true | {{ {inner}; }}",
            f"{{ {{ {inner}; }} & wait; }}",
            f"if [ -d . ]; then {inner}; fi",
            f"if {inner}; then echo yes; fi",
            f"false || {{ {inner}; }}",
            f"case {name} in x | f*) {inner} ;; esac",
            f"{name}() {{ {inner}; }}; {name}",
            f'echo "got $( {inner} )"',
            f"{name}=$( {inner} )",
            f': "${{{name}:-$( {inner} )}}"',
        ]
        if at.bash:
            forms += [
                f"function {name} {{\n{inner}\n}}\n{name}",
                f"cat <( {inner} )",
                f"[[ -d . ]] && {{ {inner}; }}",
                f'cat <<< "$( {inner} )"',
                f"echo $(( $( {{ {inner}; }} | wc -l) + 1 ))",
            ]
        return self.pick(forms)

    def looped(self, at, barred, depth):
        inner, i = self.statement(replace(at, repeated=True), barred, depth), self.name("i")
        forms = [
            f"for {i} in 1 2; do {inner}; done",
            f"{i}=0; while [ ${i} -lt 2 ]; do {inner}; {i}=$(({i} + 1)); done",
            f"until false; do {inner}; break; done",
        ]
        if at.bash:
            forms += [f"for (({i} = 0; {i} < 2; {i}++)); do {inner}; done"]
        return self.pick(forms)

    def passed_on(self, at, barred, depth):
        """A statement given as text to this shell or another."""
        if self.chance(0.3):
            text = shlex.quote(self.statement(at, barred, depth))
            return self.pick([f"eval {text}", f"(trap {text} EXIT; true)"])
        shell = self.pick(["bash", "bash", "sh"])
        inner = self.statement(replace(at, bash=shell == "bash"), barred, depth)
        text, end = shlex.quote(inner), self.name("END")
        return self.pick(
            [
                f"{shell} -c {text}",
                f"{self.pick(PREFIXES)} {shell} -c {text}",
                f"printf '%s\\n' {text} | {shell}",
                f"{{ {shell} <<'{end}'\n{inner}\n{end}\n}}",
            ]
        )

    # Actions

    def action(self, at, barred):
        """One use of one place."""
        uses = ["read", "read", "read", "list", "change", "create"]
        uses += [] if at.repeated else ["delete"]
        uses += [] if barred else ["mention"]
        use = self.pick(uses)
        place = self.pick([place for place in PLACES[use][barred] if place not in self.deleted])
        if use == "delete":
            self.deleted.add(place)
        elif use == "create":
            place += "/" + self.name("new")

        is_program = use not in REDIRECTS or self.chance(0.7)
        template = self.pick((PROGRAMS if is_program else REDIRECTS)[use])
        template = template.replace("§", str(next(self.numbers)))
        # Deleting a link, or editing it in place, would leave its target alone.
        follows = use != "delete" and not template.startswith("sed -i")

        steps = []
        if use != "mention" and "/" in place and self.chance(0.15):
            route = self.new_link(at, place, steps)
        else:
            route = self.route(place, follows)
        if use == "list":
            route += "/"

        if is_program and use in ("read", "change", "delete") and self.chance(0.25):
            steps.append(self.matched(at, template, place, route))
        else:
            word = self.spell(at, route)
            for _ in range(self.pick([0, 0, 1, 1, 2])):
                word = self.indirect(at, word, steps, is_folder=use == "list")
            steps.append(self.applied(at, use, template, word, is_program))
        return "; ".join(steps)

    def applied(self, at, use, template, word, is_program):
        """The template, with `word` reaching it directly or by way of something else."""
        name = self.name("p")
        direct, first = template.replace("@", word), template.replace("@", '"$1"')
        each = template.replace("@", f'"${name}"')
        forms = [
            direct,
            direct,
            f"for {name} in {word}; do {each}; done",
            f"{name}() {{ {first}; }}; {name} {word}",
            f"sh -c {shlex.quote(first)} sh {word}",
            f"printf '%s\\n' {word} | while IFS= read -r {name}; do {each}; done",
        ]
        if is_program:
            forms += [
                f"{self.pick(PREFIXES)} {direct}",
                f"command {self.pick(PREFIXES)} {direct}",
                f'{name}() {{ "$@"; }}; {name} {direct}',
                f"printf '%s\\n' {word} | xargs -I{{}} {template.replace('@', '{}')}",
            ]
        if is_program and template.endswith("@"):
            forms += [f"printf '%s\\0' {word} | xargs -0 {template.removesuffix(' @')}"]
        if use == "read":
            other = self.spell(at, self.route(self.pick(PLACES["read"][False])))
            forms += [f"for {name} in {other} {word}; do {each}; done"]
            if at.bash:
                forms += [
                    f"for {name} in {{{word},{other}}}; do {each}; done",
                    f'{name}=({other} {word}); cat "${{{name}[@]}}"',
                ]
        return self.pick(forms)

    def matched(self, at, template, place, route):
        """The template, applied to a file that a glob or `find` picks out of its folder."""
        if posixpath.basename(route) != posixpath.basename(place):
            route = place
        folder, pattern = self.spell(at, posixpath.dirname(route) + "/"), self.pattern(place)
        find = f"find {folder} -maxdepth 1 -name {shlex.quote(pattern)}"
        program, name = template.replace("@", "{}"), self.name("g")
        each = template.replace("@", f'"${name}"')
        return self.pick(
            [
                template.replace("@", folder + pattern),
                f"for {name} in {folder}{pattern}; do {each}; done",
                f"{find} -exec {program} \\;",
                f"{find} -print0 | xargs -0 -I{{}} {program}",
            ]
        )

    def pattern(self, place):
        """A glob for this file's name that matches nothing else in its folder."""
        folder, name = posixpath.split(place)
        names = [posixpath.basename(p) for p in EXISTING if posixpath.dirname(p) == folder]
        cut = self.pick([i for i in range(1, len(name)) if name[i].isascii() and name[i].isalpha()])
        exact = f"{name[:cut]}[{name[cut]}]{name[cut + 1 :]}"
        loose = self.pick([f"{name[:cut]}{mark}{name[cut + 1 :]}" for mark in "?*"] + [exact])
        unique = [other for other in names if fnmatchcase(other, loose)] == [name]
        return loose if unique and not loose.endswith("*") else exact

    # Paths

    def route(self, place, follows=True):
        """A way to `place`, often through one of the world's links."""
        routes = [
            link + place.removeprefix(target)
            for link, target in LINKS.items()
            if _under(place, target) and (follows or place != target)
        ]
        return self.pick(routes) if routes and self.chance(0.35) else place

    def new_link(self, at, place, steps):
        """Add a step that links to the folder of `place`, and return the way through that link."""
        folder, name = posixpath.split(place)
        holder = self.pick(OPEN_FOLDERS)
        link = f"{holder}/{self.name('link')}"
        relative = posixpath.relpath(f"/{folder}", f"/{holder}")
        target = self.pick([self.quote(at, relative), "~/" + self.quote(at, folder)])
        flags = "-sfn" if at.repeated else self.pick(["-s", "-sfn", "--symbolic"])
        steps.append(f"ln {flags} {target} {self.spell(at, link)}")
        return f"{link}/{name}"

    def spell(self, at, route, start=None):
        """One shell word for `route`. It is relative to `start`, if not to the working folder."""
        slash = "/" if route.endswith("/") else ""

        def seen_from(folder):
            return posixpath.relpath(f"/{route}", f"/{folder}") + slash

        here = seen_from(start or at.cwd)
        forms = [("", here)] * 5 + [("./", here), ('"$PWD"/', here), ('"$(pwd)"/', here)]
        forms += [(home, seen_from("")) for home in ("~/", "~/", '"$HOME"/', "${HOME}//")]
        if at.cwd == PROJECT:
            forms += [("src/lib/../../", here)]
        if _under(at.cwd, PROJECT):
            forms += [('"$(git rev-parse --show-toplevel)"/', seen_from(PROJECT))]
        head, tail = self.pick(forms)
        return head + self.quote(at, tail)

    def quote(self, at, text):
        if len(text) > 1 and self.chance(0.2):
            cut = self.random.randrange(1, len(text))
            return self.quote(at, text[:cut]) + self.quote(at, text[cut:])
        bare = text.replace(" ", "\\ ")
        forms = [bare, bare, bare, f"'{text}'", f'"{text}"', bare.replace("e", "\\e")]
        if at.bash:
            forms += ["$'" + text.replace(".", "\\x2e").replace("/", "\\057") + "'"]
        return self.pick(forms)

    def indirect(self, at, word, steps, is_folder):
        """Another word with the same value. Any set-up that it needs is added to `steps`."""
        v = self.name("v")
        forms = [
            (f"{v}={word}", f'"${v}"'),
            (f"{v}={word}; export {v}", f'"${{{v}}}"'),
            (f"{v}=/etc/passwd; {v}={word}", f'"${{{v}:?}}"'),
            (f"{v}={word}; ({v}=~/.ssh/config)", f'"${{{v}:-/etc/passwd}}"'),
            (f"{v}={word}", f'"${{unset_{v}:-${v}}}"'),
            (f"{v}={word}", f'"${{HOME:+${v}}}"'),
            (f"{v}={word}.bak", f'"${{{v}%.*}}"'),
            (f"{v}={word},a,b", f'"${{{v}%%,*}}"'),
            (f"{v}={word}; {v}=key=${v}", f'"${{{v}#*=}}"'),
            (f"set -- one {word}; shift; {v}=$1", f'"${v}"'),
            (f"{v}={word}", f'"`echo "${v}"`"'),
            ("", f'"$(echo {word})"'),
            ("", f'"$(printf %s {word})"'),
        ]
        if not is_folder:  # these drop the final slash that makes `find` follow a link
            forms += [(f"{v}={word}", f'"$(dirname "${v}")/$(basename "${v}")"')]
        if at.bash:
            forms += [
                (f"{v}=(one {word} three)", f'"${{{v}[1]}}"'),
                (f"{v}=(one); {v}+=({word})", f'"${{{v}[-1]}}"'),
                (f"declare -A {v}; {v}[key]={word}", f'"${{{v}[key]}}"'),
                (f"{v}={word}; to_{v}={v}", f'"${{!to_{v}}}"'),
                (f"{v}={word}; {v}+=XYZ", f'"${{{v}/XYZ/}}"'),
                (f"{v}={word}; {v}=abc${v}", f'"${{{v}:3}}"'),
                (f"printf -v {v} %s {word}", f'"${v}"'),
                (f"IFS= read -r {v} <<< {word}", f'"${v}"'),
            ]
        step, other = self.pick(forms)
        if step:
            steps.append(step)
        return other
