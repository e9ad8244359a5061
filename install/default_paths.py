"""Places that most machines have. Kept apart from the starter, which loads pydantic."""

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
    " ~/.gem/credentials ~/.m2/settings*.xml ~/.gradle/gradle.properties"
    " ~/.cache/huggingface/*token* ~/.claude/.credentials.json"
)
