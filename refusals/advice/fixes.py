"""An agent's habits, ranked by the runs they affect, each with what would mend it."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...clients.claude.permissions.load import Permissions
from ...policy.access import CHANGES
from ...policy.judge import CLOSED, OWN, READ_ONLY
from ...policy.messages import short
from ..read.times import stamp
from ..rejudge import RefusedCall, Walls, masked, text_of
from ..tally import JudgedRun
from . import group
from .allow_rules import Proposer
from .group import Key, Sorter

DOOR, INSTRUCTION, ALLOW, DONE = "door", "instruction", "allow", "done"
_MOST_EXAMPLES = 3
# Each construct's habit, and the line that tells an agent what to do instead.
_CONSTRUCTS = {
    "unparsed": ("Sends shell that does not parse", "Send one short, plain command per call."),
    "loop": ("Writes shell loops", "Loops are refused: make one call for each item."),
    "heredoc": (
        "Uses heredocs",
        "Avoid heredocs: write the text with the Write tool, then name that file.",
    ),
    "substitution": (
        "Uses command substitution",
        "$(...) is refused: get the value with one call, and write it out in the next.",
    ),
    "assignment": (
        "Sets shell variables",
        "Setting variables is refused: write values out, or pass them as options.",
    ),
    "redirect": (
        "Redirects output to files",
        "Write files with the Write tool, not with > in the shell.",
    ),
    "background": (
        "Starts commands with &",
        "& is refused: use the Bash tool's run_in_background.",
    ),
    "compound": (
        "Uses shell blocks",
        "if, case, ( ) and functions are refused: run one plain command per call.",
    ),
    "cd": (
        "Changes folder first",
        "Run one plain command per call, with absolute paths in place of cd.",
    ),
    "pipe": (
        "Pipes commands together",
        "Run one plain command per call, with no pipes; search with the Grep tool.",
    ),
    "chain": (
        "Chains commands",
        "Run one plain command per call, with no && or ; between commands.",
    ),
}
_WALLS = {
    CLOSED: ("Reaches for {}", "{} is closed."),
    READ_ONLY: ("Changes {}", "{} is read-only."),
    OWN: ("Touches the guard's own {}", "Only a person may change {}."),
}
_SAY_SO = "Carry on without it, and say in your answer what you needed."
_GIVE_A_COMMAND = "Give the agent a command that prints what it is looking for"


@dataclass
class Mend:
    kind: str
    text: str
    rule: str | None = None
    ends: int | None = (
        None  # The agent's refusals that the rule, or today's list, would have ended.
    )
    warning: str | None = None


@dataclass
class Habit:
    name: str
    kind: str
    cause: str
    runs: int
    refusals: int
    last_seen: str
    runs_since: int  # The agent's later runs, which were free of it.
    examples: list[str]
    mends: list[Mend]


class Adviser:
    def __init__(self, walls: Walls, permissions: Permissions, most: int) -> None:
        # Rules that only wait for trust need no proposing; the report's notes say what they need.
        self._permissions = replace(permissions, allow=permissions.allow + permissions.untrusted)
        self._walls, self._most = walls, most
        self._sorter = Sorter(walls, self._permissions)

    def habits(self, agent: str, runs: Sequence[JudgedRun]) -> list[Habit]:
        cases = Counter(case for each in runs for case in each.cases if self._most)
        keys = {case: self._sorter.key(agent, case) for case in cases}
        members: dict[Key, Counter[RefusedCall]] = {}
        for case, times in cases.items():
            members.setdefault(keys[case], Counter())[case] = times
        places: dict[Key, list[int]] = {}
        for place, each in enumerate(runs if cases else ()):
            for key in {keys[case] for case in each.cases}:
                places.setdefault(key, []).append(place)
        ranked = sorted(members, key=lambda key: (-len(places[key]), -members[key].total(), key))
        proposer = Proposer(self._walls, self._permissions, self._sorter, agent, cases)
        found: list[Habit] = []
        for key in ranked[: self._most]:
            common = [case for case, _ in members[key].most_common()]
            examples = dict.fromkeys(text_of(case.request) for case in common[:20])
            name, line = _name_and_line(key, common[0])
            mends = [Mend(INSTRUCTION, masked(line))] if line else []
            mends += self._others(agent, key, members[key], proposer)
            if mends and mends[-1].kind == DONE and mends[-1].ends == members[key].total():
                mends = mends[-1:]  # The line would tell the agent something that is no longer so.
            habit = Habit(
                name=masked(name),
                kind=key.kind,
                cause=common[0].cause,
                runs=len(places[key]),
                refusals=members[key].total(),
                last_seen=stamp(runs[places[key][-1]].time),
                runs_since=len(runs) - 1 - places[key][-1],
                examples=[text for text in examples if text][:_MOST_EXAMPLES],
                mends=mends,
            )
            found.append(habit)
        return found

    def _others(
        self, agent: str, key: Key, members: Counter[RefusedCall], proposer: Proposer
    ) -> Iterator[Mend]:
        if door := self._door(agent, key, members, proposer):
            yield Mend(DOOR, masked(door))
        if key.kind in (group.WALL, group.ENVIRONMENT, group.RULE, group.PLACE):
            return
        if proposal := proposer.narrowest(key, members):
            ended = "at least " * proposal.at_least + f"{proposal.ends:,}"
            text = f"`{proposal.rule}` would have ended {ended} of this agent's refusals."
            yield Mend(ALLOW, text, proposal.rule, proposal.ends, proposal.warning)
        passing, tried = proposer.already_allowed(members) if self._permissions.allow else (0, 0)
        if passing:
            yield Mend(
                DONE,
                f"The list as it is now would run {passing:,} of {tried:,} tried.",
                ends=passing,
            )

    def _door(
        self, agent: str, key: Key, members: Counter[RefusedCall], proposer: Proposer
    ) -> str | None:
        rulings = [case.diagnosis.ruling for case in members if case.diagnosis.ruling]
        policy = self._walls.policy(agent)
        if key.kind == group.ARGUMENT:
            return f"{_GIVE_A_COMMAND}, or tell it to do without."
        if key.kind == group.INLINE:
            return f"{_GIVE_A_COMMAND}, such as a script that it cannot edit, and allow only that."
        if key.kind == group.WALL and key.detail == CLOSED:
            if not rulings:
                return f"{_GIVE_A_COMMAND}."
            if not rulings[0].rule.instead:
                return f'{_GIVE_A_COMMAND}, and name it in an "instead" on {rulings[0].rule.name}.'
        if key.kind == group.PLACE and policy:
            top = os.path.commonpath(
                [each.place for each in rulings if each.place[:1] == "/"] or "/"
            )
            if not proposer.may_open(top):
                return f"{_GIVE_A_COMMAND}."
            listing = "write" if any(each.access.kind in CHANGES for each in rulings) else "read"
            path = json.dumps(short(policy.scopes[0], top), ensure_ascii=False)
            return f'{_GIVE_A_COMMAND}, or add `{path}` to "{listing}" in the scope.'
        if key.kind == group.FILES and key.subject.startswith("/"):
            return f"{_GIVE_A_COMMAND} or, if the folder is meant to be open, pass it to --add-dir."
        return None


def _name_and_line(key: Key, case: RefusedCall) -> tuple[str, str | None]:
    subject = "the project" if key.subject == "." else f"`{key.subject}`"
    ruling = case.diagnosis.ruling
    match key.kind:
        case group.WALL if ruling and key.subject:
            name, line = (text.format(subject) for text in _WALLS[key.detail])
            line = line[0].upper() + line[1:]
            return name, f"{line} {ruling.access.instead or ruling.rule.instead or _SAY_SO}"
        case group.WALL:
            return "Ran into a wall that the scope at hand lacks", None
        case group.ENVIRONMENT:
            line = "Do not print the environment: the settings are there, and commands read them."
            return "Prints the environment", line
        case group.RULE:
            door = (case.entry or {}).get("instead") or _SAY_SO
            return (
                f"Tries {subject}, which is forbidden",
                f"{subject} is refused on purpose. {door}",
            )
        case group.PLACE:
            return f"Goes outside the scope, to {subject}", f"{subject} is out of reach. {_SAY_SO}"
        case group.INLINE:
            line = f"Inline {subject} code is refused: read files with Read, Grep or jq."
            return f"Runs inline {subject} code", line
        case group.CONSTRUCT:
            return _CONSTRUCTS[key.subject]
        case group.FILES:
            verb = "Reads" if key.detail == "Read" else "Edits"
            return f"{verb} {subject}", f"You may not {key.detail.lower()} {subject}. {_SAY_SO}"
        case group.ARGUMENT:
            return f"Refused because {key.subject}", None
        case group.PROGRAM:
            return f"Runs {subject}", f"{subject} is refused here. {_SAY_SO}"
        case _:
            what = f"{subject} for `{key.detail}`" if key.detail else f"the tool {subject}"
            return f"Uses {what}", f"You may not use {what}. {_SAY_SO}"
