"""The scope that a project starts with."""

import json

from ..policy.paths import within
from ..policy.project import Project

TEMP_FOLDERS = ("/tmp", "/var/tmp")
# Toolchains and package caches, whose source agents read to learn how a library works.
TOOLCHAINS = (
    "~/.cache ~/Library/Caches ~/.local/bin ~/.local/lib ~/.local/share/uv ~/.local/share/mise"
    " ~/.local/share/pnpm ~/.local/share/virtualenvs ~/.pyenv ~/.npm ~/.nvm ~/.bun ~/.deno ~/.cargo"
    " ~/.rustup ~/go ~/.m2 ~/.gradle ~/.sdkman ~/.gem ~/.rbenv ~/.asdf ~/.claude/skills"
    " ~/.claude/plugins"
)
CREDENTIALS = (
    "~/.ssh ~/.gnupg ~/.aws ~/.azure ~/.kube ~/.config/gcloud ~/.config/gh ~/.docker/config.json"
    " ~/.netrc ~/.git-credentials ~/.pgpass ~/.npmrc ~/.pypirc ~/.cargo/credentials*"
    " ~/.gem/credentials ~/.m2/settings*.xml ~/.gradle/gradle.properties ~/.cache/huggingface/*token*"
    " ~/.claude/.credentials.json"
)
SETTINGS = ("**/.env", "**/.env.local", "**/.env.*.local", "**/.env.production")
_SETTINGS_DOOR = "Use the variables that are in the environment; .env.example may list their names."


def starter_scope(project: Project) -> str:
    temps = list(TEMP_FOLDERS)
    own_temp = project.environ.get("TMPDIR", "").rstrip("/")
    if own_temp.startswith("/") and not any(within(own_temp, temp) for temp in temps):
        temps.append(own_temp)
    # Opening a temp folder that holds the project would open all the project's neighbours.
    temps = [temp for temp in temps if not within(project.root, project.disk.real(temp))]
    settings = [{"path": path, "cause": "settings", "instead": _SETTINGS_DOOR} for path in SETTINGS]
    lists: dict[str, list[object]] = {
        "write": [".", *temps],
        "read": [*TOOLCHAINS.split()],
        "closed": [*settings, *CREDENTIALS.split()],
    }
    # An entry a line, so that the file is easy to edit and its changes are easy to review.
    blocks = [
        f'  "{key}": [\n' + ",\n".join(f"    {json.dumps(entry)}" for entry in entries) + "\n  ]"
        for key, entries in lists.items()
    ]
    return '{\n  "version": 1,\n' + ",\n".join(blocks) + "\n}\n"
