"""Take a second look at an access that a closed entry refuses, in the light of the whole call."""

from __future__ import annotations

from ..access import DELETE, ENTER, LIST, READ, WRITE
from ..fs.disk import FOLDER, MISSING
from ..fs.paths import is_known, last_name
from ..judge import CLOSED, OUTSIDE, Ruling, judge
from ..scope.path_rule import ClosedRule, first_covering
from .loading import is_activated, is_loaded, is_script
from .table import FOLDER_MAKERS, KEY_MAKERS, TEMPLATE_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..access import Access
    from ..effects import Effects
    from ..scope.scope import Scope
    from ..tools.call import Call


def if_harmless(scope: Scope, first: Ruling, call: Call, effects: Effects) -> Ruling:
    """Return the ruling without each closed entry that lets this use pass. All others hold."""
    access, ruling, rest = first.access, first, scope.copy()
    while ruling.objection == CLOSED and _lets_pass(ruling, call, effects, scope.project.home):
        rest.closed = [rule for rule in rest.closed if rule is not ruling.rule]
        ruling = judge(rest, access, call.session)
    if ruling.objection == OUTSIDE and access.kind == READ and _may_load(first):
        return Ruling(access, ruling.place, first.rule)  # As for a key in ~/.ssh.
    return ruling if ruling.objection in (None, CLOSED) else first


def _may_load(ruling: Ruling) -> bool:
    return isinstance(ruling.rule, ClosedRule) and ruling.rule.load


def _lets_pass(ruling: Ruling, call: Call, effects: Effects, home: str) -> bool:
    access, rule, disk = ruling.access, ruling.rule, ruling.access.disk
    place, named = (disk.real(access.path, access.cwd, follow=each) for each in (True, False))
    any_case = disk.ignores_case(place)
    is_missing = is_known(named) and disk.find(named, follow=False).kind == MISSING
    if not isinstance(rule, ClosedRule):
        return is_missing and access.kind == LIST and rule.cause == "settings"
    if not rule.covers(place, any_case) and not rule.covers(named, any_case):
        # The closed place is only passed on the way, as a link is that leads to an exception.
        return first_covering(rule.exceptions, place, any_case) is not None
    if rule.files_only and disk.find(place).kind == FOLDER:
        return True  # The call itself has made it.
    if is_missing and _passes_while_missing(rule, access, effects):
        return True
    if not rule.load or access.walk:
        return False
    if access.kind == WRITE:
        return _comes_from_template(access, effects) and _spares_the_file(access, call, effects)
    if access.kind != READ:
        return False
    if rule.run and (is_activated(access, effects) or is_script(access, effects)):
        return True
    return is_loaded(access, effects, home)


def _passes_while_missing(rule: ClosedRule, access: Access, effects: Effects) -> bool:
    """Whether a use of a path at which there is nothing passes."""
    if access.kind == LIST:
        return True  # As `ls .env`, which asks whether it exists.
    words = access.command.spellings[0] if access.command else [""]
    may_make_it = access.kind == WRITE or access.guessed
    if rule.files_only and access.kind in (ENTER, DELETE):
        return True
    if rule.files_only and access.guessed and last_name(rule.text).startswith("*"):
        return True  # Such as `api.key`, which is more likely the name of a setting.
    if (rule.files_only or rule.run) and _makes_folder(words):
        return may_make_it
    if rule.load and last_name(words[0]) in KEY_MAKERS:
        return may_make_it
    return rule.load and access.kind == WRITE and _comes_from_template(access, effects)


def _makes_folder(words: list[str]) -> bool:
    """Whether it is `mkdir`, `python -m venv`, `uv venv` or the like."""
    program = last_name(words[0])
    if program.startswith(("python", "uv")):
        return any(word in FOLDER_MAKERS for word in words[1:3])
    return program in FOLDER_MAKERS


def _spares_the_file(write: Access, call: Call, effects: Effects) -> bool:
    """Whether it is `cp -n` with no option that overrides that, or a copy behind a test."""
    if write.command is None or write.command.program != "cp":
        return False
    words = write.command.spellings[0]
    options = {word for word in words if word.startswith("-")}
    sparing = {"-n", "-nv", "-vn", "--no-clobber", "--update=none"}
    if options & sparing:
        return options <= sparing | {"-v", "-p"}
    from .if_missing import runs_only_if_missing

    text = str(call.input.get("command"))
    return write.path == words[-1] and runs_only_if_missing(words, text, effects)


def _comes_from_template(write: Access, effects: Effects) -> bool:
    """Whether the command that makes this write, or whose output it is, reads a template."""
    at = next(at for at, each in enumerate(effects.accesses) if each is write)
    if write.command:
        sources = [each for each in effects.accesses[:at] if each.command is write.command]
    else:  # A redirection stands next to what its command reads.
        sources = effects.accesses[max(at - 1, 0) : at + 2]
        sources = [each for each in sources if each.command is None] + sources[-1:]
    return any(each.kind == READ and _is_template(each.path) for each in sources)


def _is_template(path: str) -> bool:
    parts = last_name(path).replace("-", ".").replace("_", ".").split(".")
    return any(part in TEMPLATE_WORDS for part in parts)
