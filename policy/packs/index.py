"""Written by `make packs`: do not edit.

For each pack: the digest of its rules, which is part of the policy fingerprint, and the programs
that load it. A program with words loads it only if the command holds one of them.
"""

# fmt: off
PACKS: dict[str, tuple[str, dict[str, str]]] = {
    "git-remote": ("3eb5a9030e8cbe48", {
        "gh": "api project release repo",
        "git": "push send-pack",
        "glab": "project release repo",
        "hub": "api delete",
    }),
    "git-history": ("70839a8995c91e69", {
    }),
    "git-hooks": ("2747f7030a4886fb", {
    }),
    "databases": ("462fa170dbd984b5", {
    }),
    "infrastructure": ("fb10a11e747e4b38", {
    }),
    "publish": ("7436f5157c3883bd", {
    }),
    "system": ("b9d2847f6226cf3f", {
    }),
    "remote-code": ("1eae38378aa51064", {
    }),
    "git-discard": ("bcef33633af30700", {
    }),
}
