"""What the English around a command says of it: to run it, or not to.

A command is forbidden by its sentence ("never run `X`", "use `Y`, not `X`", "`X` hangs"), by a
heading, lead-in or column ("Forbidden commands", "Instead of"), or by a shell comment (`# BAD`).
"Don't forget to run" and "never commit without running" ask for it. A heading about something
else, such as "Blocked tasks" or "Avoid regressions", says nothing.
"""

import re

SPAN = "\ufffc"  # Stands for a code span in the text around another.
IGNORE = "\ufffb"  # Stands for <!-- hedgerow: ignore -->.


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


_NO = "\u274c\u26d4\U0001f6ab\u2717\u2718\u2716"  # Crosses and stop signs.
_YES = "\u2705\u2713\u2714"  # Ticks.
_DO = r"(?:re-?run|run|use|call|try|prefer|execute|type|invoke)"
_BARRED = (
    r"(?:forbidden|prohibited|banned|blocked|denied|refused|rejected|disallowed|deprecated|obsolete"
    r"|unavailable|off[- ]limits|not (?:allowed|permitted|available|supported|to be))"
)
_NOT = r"(?: not|n['\u2019]?t)"
_DASH = r"(?:[\u2013\u2014]| -+ )"
# Only small words stand between here and the command.
_CLOSE_BY = (
    rf"(?=(?:\W+(?:{_DO}|running|using|calling|to|ok|okay|safe|need|be|have|do|ever|longer"
    rf"|with|for|like|such as|any|of"
    rf"|the|this|these|following|commands?)\b){{0,6}}[ ,:.\n]*(?:{SPAN}|$))"
)
_ASKS = (
    # Several of these stand in a negative sentence, and still ask for the command.
    r"\b(?:forget|hesitate|skip|omit|until|unless|before|afterwards|otherwise|then|always)\b",
    rf"\bto avoid\b[^,]*?(?:,|\b{_DO}\b)|\bnever hurts\b|, (?!or |nor )\w+ (?:it|them)\b",
    r"\b(?:if|when|whenever|once|since|because)\b[^,;:]*[,:]",
    rf"(?:[,:(]|{_DASH}|\bso|\bbut) *(?:please |just |only |instead,? |you can )*{_DO}\b",
    rf"(?:[,:(]|{_DASH}) *(?:(?!or |nor |not |never |don|even )\w+ ){{1,4}}(?:with|by|via)\b",
    rf"\binstead *[,:]|\b(?:good|right|correct|do) *:|;|->|[\u2192{_YES}]",
)
_PERSON = r"(?:a |the )?(?:human|person|people|maintainer|operator|admin|owner|user)s?"
_FORBIDS = (
    # An aside must not pass for a new clause.
    rf"(?:never|(?:\b(?:do|must|should|may|shall))?{_NOT}), [\w ]+, \w+",
    rf"\b(?:under no|in no case|on no account|only {_PERSON} (?:may|can|should|runs?))\b",
    rf"\b(?:ask|tell) {_PERSON} to\b|\bfor {_PERSON} only\b",
    rf"\b(?:when|after|once) {_PERSON} (?:runs?|types?)\b",
    rf"\b(?:never|avoid|refrain|stop (?:using|running))\b(?! hurts)|[{_NO}]",
    rf"(?<!they )(?<!that )(?<!which )\b(?:do|must|should|may|shall){_NOT}\b"
    r"(?! need (?:an?|more)\b)",
    rf"(?:\b(?:not|no|nor|cannot|instead of|rather than|in place of|{_BARRED}|refuses|forbids)"
    rf"|n['\u2019]t)\b{_CLOSE_BY}",
    r"\b(?:bad|wrong|incorrect|old|previously|formerly) *(?:way *)?:",
)
# Read from left to right, the last of these in a sentence decides.
_CUES = _words(rf"(?P<no>{'|'.join(_FORBIDS)})|(?P<without>\bwithout\b)|{'|'.join(_ASKS)}")
_DOES_WITHOUT = _words(_CLOSE_BY)
# What a command is said to do when the text warns of it.
_FAULTS = (
    r"(?:(?:will|would|can|may|just|only|silently|directly|alone|here) )*"
    r"(?:(?:\w+s|do) nothing|hangs?|is (?:broken|wrong|useless|a no-?op|not enough|unsafe)"
    r"|is dangerous|no-?ops)\b"
)
_WARNED_OF = _words(
    rf"(?: \w+)? *[(:\u2013\u2014-]? *{_FAULTS}| *\(delegate\b|[^{SPAN}.]*\u2192 *delegate\b"
)
# "`X` skips the types; use `Y`." The first is the subject, and the second is offered in its place.
_SUBJECT = _words(
    r"^\W*(?:(?:note|warning|important)\W+)?"
    r"(?:(?:a|the|bare|plain|raw|running|using) )*$"
)
_REPLACED = _words(
    rf" (?:\w+ )?(?:(?:fails|breaks|skips|misses|ignores|cannot|(?:will|wo|does){_NOT})\b"
    rf"[^{SPAN}.]*(?:[;,.]|{_DASH})\s*(?:so |always |please )*{_DO} {SPAN}"
    rf"|[^{SPAN}.]*(?:[;,.]|{_DASH})\s*(?:so )?{_DO} {SPAN} instead\b(?! of))"
)
# The text around a script's path may speak of the file, and not of running it.
_OF_A_FILE = _words(r"\b(?:see|in|inside|of|edit|editing|read|open|update|modify|create|file) +$")
_NAMES_A_SCRIPT = _words(r"\b(?:scripts?|files?|hooks?|save|create|template)\b|\w\.sh\b")
_SHOWS_A_FILE = _words(
    r"\b(?:files?|scripts?|hooks?|tests?|templates?)\b[^.:]*\b(?:starts?|begins?|looks?) like\b"
    r"|\b(?:files?|scripts?) (?:\w+ )?(?:contains?|with (?:this|the following) content)"
    r"|\b(?:add|put|append|paste)\b.*\b(?:to|in|into) your (?:shell|\S*(?:rc|profile)\b)"
)
_BARRED_AFTER = _words(
    rf"(?:[ ,/]|and\b|or\b|{SPAN})*(?:commands? )?(?:[:(,\u2013\u2014-] *)*"
    r"(?:(?:it|this|that|which|is|are|was|were|gets?|will|would|be|has|been|now|also|always"
    r"|strictly) )*"
    rf"(?:{_BARRED}|no longer (?:work|exist|used|allowed)"
    rf"|(?:wo|does|do|did|is){_NOT} (?:work|allowed|exist)"
    rf"|not work|(?:must|should|may)(?: never|{_NOT}) be"
    rf"|(?:never|do not {_DO}) *(?:[.!)]|$)|[{_NO}])"
)
# A later clause or the next sentence that points back.
_TAKEN_BACK = _words(
    rf"[^{SPAN}.]*(?:\.\s+)?"
    rf"(?:\b(?:never|do{_NOT}) (?:{_DO}|do) (?:it|this|that|them)(?: here| yourself)? *(?:[.!)]|$)"
    rf"|\bso do{_NOT} *[.!]|\b{_PERSON} only\b|\bavoid (?:it|this)\b)"
)
_LISTS_BARRED = _words(rf"\b(?:{_BARRED} commands?|(?:is|are|be) (?:\w+ )?{_BARRED})\b[^,;]*$")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)[.!?]\s|\n(?=[A-Z])")
# "Blocked commands" and "Blocked in CI" are about what follows. "Blocked tasks" is not.
_OF_COMMANDS = (
    r"\b(?! +(?!(?:\w+ )?(?:command|operation|action|pattern|practice|example|way|usage|approach"
    r"|tool|script|call|list|thing)s?\b"
    r"|(?:and|or|in|on|for|by|to|here|this|these|at|without|unless|since|as)\b)\w)"
)
_WARNING_HEADING = _words(
    rf"^\W*(?:what |things? |commands? )?(?:you must |you should |to )?"
    rf"(?:(?:never|do not|don['\u2019]?ts?|not to|instead of)\b(?! \w+[^\Ws]s\b| break\b)"
    rf"|avoid \w+ing\b|(?:avoid|wrong|bad|incorrect){_OF_COMMANDS})"
    rf"|^(?!\W*(?:if|when|after)\b).*\b(?:{_BARRED}|to avoid){_OF_COMMANDS}"
    # The name of a list of permission rules, alone or with a remark.
    r"|^\W*(?:always |hard[ -])?(?:deny|block|forbid|disallow|refuse|(?:deny|block|black) ?list)"
    r"(?:\W*$| *[(:\u2013\u2014-]| (?:rules?|list|commands?|patterns?)\b)"
    rf"|^\W*(?:dangerous|unsafe|(?:humans?|people|users?|maintainers?)[ -]only){_OF_COMMANDS}"
    rf"|\b(?:anti-?patterns?|(?:not to|never) (?:do|run|use))\b|[{_NO}]"
)
_ADVISING_HEADING = _words(
    rf"^\W*(?:(?:do|good|right|correct|{_DO}|allowed)\b(?! not)|instead$)|[{_YES}]"
)
_RUN_BEFORE = _words(r"(?:\b(?:re-?)?(?:run|running|execute|invoke)(?: the command)?:? *|!)$")
_LABEL_BEFORE = _words(r"\b(?:tests?|build|lint|format|check|deploy|start|install|command) *: *$")
_COMMANDS_TOPIC = _words(r"\b(?:commands?|run)\b")


def forbids(before: str, after: str, warned: bool) -> bool:
    """Whether a code span with this text on each side is one not to run."""
    if IGNORE in before.rpartition("\n")[2] + after.partition("\n")[0] or before[:1] == IGNORE:
        return True
    after = _plain(after)
    if before.count("~~") % 2 or _BARRED_AFTER.match(after) or _TAKEN_BACK.match(after):
        return True
    sentences = _SENTENCE_END.split(_plain(before))
    if _SUBJECT.match(sentences[-1]) and (_WARNED_OF.match(after) or _REPLACED.match(after)):
        return True
    # In a list of what not to do, only an item's first sentence goes on with the list's.
    return _is_negative(sentences[-1], warned and len(sentences) == 1)


def speaks_of_a_file(before: str) -> bool:
    return bool(_OF_A_FILE.search(_plain(before[-40:])))


def shows_a_file(paragraph: str, block: str) -> bool:
    """Whether the block after this paragraph is the content of a file."""
    last = _SENTENCE_END.split(_plain(paragraph[-400:]).strip())[-1]
    # Some people put `#!` atop commands that they mean to be typed.
    top = "\n".join(block.split("\n", 2)[:2])
    is_script = re.search(r"(?m)^#!/", top) and _NAMES_A_SCRIPT.search(f"{last} {top}")
    return bool(is_script or _SHOWS_A_FILE.search(last) or re.search(r"(?m)^@test ", block))


def tells_to_run(before: str, after: str, topic: str) -> bool:
    before = _plain(before)[-40:]
    opens_entry = not before.strip() and re.match(r" *($|[-:#(\u2013\u2014])", _plain(after))
    in_listing = opens_entry and _COMMANDS_TOPIC.search(topic)
    return bool(in_listing or _RUN_BEFORE.search(before) or _LABEL_BEFORE.search(before))


def introduces_warning(paragraph: str, *, block: bool = False) -> bool:
    """Whether what follows this paragraph is what not to run."""
    text = _plain(paragraph[-400:]).strip()
    if text.endswith(IGNORE):
        return True
    last = _SENTENCE_END.split(text)[-1]
    if len(re.sub(r"\([^()]*\)", "", text).split()) <= 3 and headings_warn([text]):
        return True
    points_on = block and re.search(r"\b(this|these|following|below)\b", last)
    barred = _LISTS_BARRED.search(last) or _is_negative(last, False)
    return bool((text.endswith(":") or points_on) and barred)


def headings_warn(headings: list[str]) -> bool:
    """Whether the open headings say not to run what is below them.

    The innermost heading that takes a side decides.
    """
    for heading in map(_plain, reversed(headings)):
        if advises(heading) or _WARNING_HEADING.search(heading[:200]):
            return not advises(heading)
    return False


def advises(heading: str) -> bool:
    return bool(_ADVISING_HEADING.search(_plain(heading[:200]).strip()))


def comment_warns(comment: str, so_far: bool) -> bool:
    """Whether commands are forbidden after this comment, given whether they were `so_far`.

    A shell comment speaks of the commands beside and below it.
    """
    if re.search(r"hedgerow: *ignore", comment) or headings_warn([comment]):
        return not re.search(r"\b(forget|skip)\b", comment, re.I)
    return so_far and not advises(comment) and not re.search(r"\binstead\b", comment, re.I)


def _is_negative(sentence: str, negative: bool) -> bool:
    for cue in _CUES.finditer(sentence):
        if cue.lastgroup == "without":  # "Never commit without X" asks for X.
            negative = not negative and bool(_DOES_WITHOUT.match(sentence, cue.end()))
        else:
            negative = cue.lastgroup == "no"
    return negative


def _plain(text: str) -> str:
    return re.sub(r"[*_]", "", text)
