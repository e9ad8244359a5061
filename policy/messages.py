"""What a refused agent is told: the path, the rule, and what to do instead."""

from __future__ import annotations

from .access import CHANGES, RUN
from .fs.paths import shown, within
from .judge import CLOSED, OUTSIDE, OWN, READ_ONLY, UNRESOLVABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .accepted import Policy
    from .decision import Refusal
    from .judge import Ruling
    from .scope.scope import Scope

_WALLS = {
    CLOSED: "which is closed",
    OWN: "which is or holds one of the guard's own files",
    READ_ONLY: "which is read-only",
    OUTSIDE: "which is outside the scope",
    UNRESOLVABLE: "which cannot be resolved",
}
_CARRY_ON = "Carry on without it, and say in your answer what you needed it for."
_DOORS = {
    CLOSED: _CARRY_ON,
    OWN: "Only a person may change these. Read them with Read or cat; say what should change.",
    UNRESOLVABLE: "Name the file by its real path.",
    "unparsed": "Correct the command, or send it as several simpler ones.",
    "limit": "Send it as several smaller commands, or write the file with the Write tool.",
    "not-analysed": "Use the Bash tool.",
    "unresolved": "Find the value with one call, then write it out in the next.",
}


def reason(policy: Policy, refusal: Refusal) -> str:
    scope, ruling = refusal.scope, refusal.ruling
    file = policy.files.get(scope) or policy.files[policy.scopes[0]]
    what = _what(scope, ruling) if ruling else _brief(refusal.what)
    in_file = "[" in refusal.rule or refusal.rule in ("unresolved", OUTSIDE)
    source = f"{file}, {refusal.rule}" if in_file else f"rule: {refusal.rule}"
    door = _door(scope, ruling) if ruling else refusal.instead or _DOORS.get(refusal.rule)
    lines = [f"hedgerow refused this call: {what} ({source}).", f"Instead: {door or _CARRY_ON}"]
    if policy.drifted:
        lines.append(
            f"{policy.files[policy.scopes[-1]]} has drifted from the accepted scope. Both apply"
            " until a person runs `hedgerow accept`."
        )
    return shown("\n".join(lines))


def cause(refusal: Refusal) -> str:
    """The cause that the scope alone gives a refusal."""
    ruling = refusal.ruling
    if ruling and ruling.objection == CLOSED:
        return ruling.rule.cause or "closed-folder"
    walled = refusal.rule == OWN or (ruling and ruling.objection == READ_ONLY)
    return "closed-folder" if walled else "off-list"


def short(scope: Scope, place: str) -> str:
    """A place as the scope would spell it."""
    project = scope.project
    if place != project.root and within(place, project.root):
        return _brief(place[len(project.root) + 1 :])
    home = project.disk.real(project.home)
    return _brief("~" + place[len(home) :] if home != "/" and within(place, home) else place)


def _what(scope: Scope, ruling: Ruling) -> str:
    access = ruling.access
    place = short(scope, ruling.place)
    verb = "be handed" if access.guessed and access.kind not in CHANGES else access.kind
    named = access.path.removeprefix("./")
    through = "" if place in (named, short(scope, named)) else f" (through {_brief(access.path)})"
    detail = f": {ruling.detail}" if ruling.detail else ""
    return f"it would {verb} {place}{through}, {_WALLS[ruling.objection or OUTSIDE]}{detail}"


def _door(scope: Scope, ruling: Ruling) -> str:
    doors = [ruling.access.instead, ruling.rule.instead]
    if ruling.narrower_call:
        doors.append(f"Leave it out: {_brief(ruling.narrower_call, 1000)}")
    elif ruling.access.walk and ruling.access.kind in CHANGES and ruling.objection != OWN:
        doors.append("Leave the folder that holds it in place, and name the parts that you mean.")
    if ruling.rule.run and ruling.access.kind != RUN:
        doors.append("It may be run, by its path.")
    if any(doors):
        return " ".join(filter(None, doors))
    if ruling.objection in (READ_ONLY, OUTSIDE):
        changes = ruling.access.kind in CHANGES
        rules = scope.write if changes else scope.write + scope.read
        listed = ", ".join("the project" if r.text == "." else r.text for r in rules[:6])
        if not listed:
            return _CARRY_ON
        verb = (
            "Keep to" if ruling.objection == OUTSIDE else "Leave it as it is, and work elsewhere in"
        )
        notes = "".join(f" {rule.instead}" for rule in scope.write if rule.instead)
        more = f" and {len(rules) - 6} more" if len(rules) > 6 else ""
        return f"{verb} {listed}{more}.{notes} If that will not do, say so in your answer."
    return _DOORS[ruling.objection or CLOSED]


def _brief(text: str, most: int = 300) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"
