"""Rows for programs that start another: package runners, environments, secrets and watchers."""

_SUB = "guess* | sub"
_AFTER_DASHES = "guess* | starts --"
_PACKAGES = (
    "guess* | enter --prefix -C --dir --cwd | text -w --workspace --filter --loglevel --registry"
    " --reporter | write --cache --pack-destination | flags -s --silent -q --quiet -g --global -y"
    " --yes -r --recursive --parallel --stream --if-present --workspaces --verbose | sub"
)
_NPX = "command | text -p --package | shell -c --call | flags -y --yes --no --no-install --bun"
_OTHER_SHELL = "guess* | text -c --command --commands | stops | by launchers.other_shell"
_PYTHON_RUN = "command | by launchers.python_or_program"

ROWS = {
    # JavaScript.
    "npm": _PACKAGES,
    "npm install": "guess* | write --prefix --modules-dir --modules-folder | by launchers.install",
    **dict.fromkeys(("npm i", "npm ci", "npm add"), "=npm install"),
    **dict.fromkeys(("npm run", "npm run-script", "npm test"), "guess*"),
    "npx": _NPX + " | text -w --workspace | by launchers.package",
    **dict.fromkeys(("npm exec", "npm x", "bunx", "pnpx", "bun x", "nlx"), "=npx"),
    "pnpm": _PACKAGES + " | text -F | flags -w --workspace-root | by launchers.installed",
    "yarn": _PACKAGES + " | by launchers.installed",
    **{
        f"{name} {word}": "=npm install"
        for name in ("pnpm", "yarn")
        for word in ("install", "i", "ci", "add")
    },
    "pnpm with": "text command | by launchers.same_program",
    "pnpm run": "guess*",
    "pnpm exec": "command | text --resume-from | by launchers.line_with_c",
    "pnpm dlx": "command | text --package --allow-build | by launchers.line_with_c",
    "yarn dlx": "=npx",
    "yarn exec": "command | by launchers.line_or_words",
    "yarn node": "=node",
    "yarn run": "guess* | flags -T -B --top-level --binaries-only | stops | by launchers.script",
    "yarn workspace": "text command | by launchers.same_program",
    "yarn workspaces": _SUB,
    "yarn workspaces foreach": "command | text -j --jobs --from --include --exclude"
    " | flags -A -R -W -p -t -i -v --all --topological | by launchers.same_program",
    "yarn workspaces run": "=yarn run",
    "bun": "guess* | text -e --eval -p --print -F --filter | read --env-file | enter --cwd"
    " | flags -b --bun --watch --hot --silent | stops | sub | by launchers.bun",
    "bun run": "guess* | stops | by launchers.bun",
    "bun build": "guess*",
    "bun exec": "shell",
    **dict.fromkeys(("deno run", "deno x"), "guess* | stops | by launchers.deno_run"),
    "npm explore": "guess* | starts --",
    "corepack": "text* | stops | by launchers.corepack",
    **dict.fromkeys(("lerna", "nx", "volta", "fnm", "nvm", "nodenv"), _SUB),
    "lerna exec": "command | text --scope --ignore --concurrency | by launchers.line_or_words",
    "nx exec": _AFTER_DASHES,
    "volta run": "command | text --node --npm --pnpm --yarn --env",
    "fnm exec": "command | text --using",
    "nvm run": "command | by launchers.node_version",
    "nvm exec": "command | by launchers.after_version",
    **dict.fromkeys(("cross-env", "shx"), "command"),
    "cross-env-shell": "command | by wrappers.watch",
    "concurrently": "shell* | text -n --names -c --prefix-colors -p --prefix -s --success -m"
    " --max-processes --restart-tries --restart-after --name-separator -t",
    "nodemon": "guess* | text -e --ext -i --ignore -d --delay | shell -x --exec | list -w --watch",
    **dict.fromkeys(
        ("nyc", "c8"),
        "command | text -r --reporter -x --exclude -n --include | write -o --report-dir"
        " --reports-dir --temp-dir | flags --all --check-coverage",
    ),
    "chokidar": "text* | shell -c --command",
    **dict.fromkeys(("start-server-and-test", "start-test", "server-test"), "shell*"),
    **dict.fromkeys(("sst", "pm2"), _SUB),
    "sst shell": "command | text --stage --target",
    "pm2 start": "guess* | by launchers.lines",
    "deno task": "guess* | enter --cwd | shell --eval | stops",
    # Python.
    "pew": _SUB,
    "pew in": "text command",
    "pipx": _SUB,
    "pipx run": "command | text --spec --python --pip-args --index-url | package",
    "uv run": "command | text --with -w --from -p --extra --group --package --index --only-group"
    " --no-group --no-extra | read --env-file --with-requirements | flags -m --module -s --script"
    " -q --quiet --frozen --locked --no-sync --no-project --isolated --active --all-extras --dev"
    " --no-dev --offline | by launchers.python_or_program",
    "uvx": "command | text --with --from -p --python | read --env-file | flags -q | package",
    "uv tool run": "=uvx",
    "poetry": "guess* | enter -C --directory | list -P --project | sub",
    "poetry run": _PYTHON_RUN,
    **dict.fromkeys(("pipenv", "rye"), "=poetry"),
    "pdm": "guess* | list -p --project | sub",
    "pdm run": _PYTHON_RUN + " | text --venv",
    "hatch": "guess* | text -e --env -p --project | sub",
    "hatch run": "command | by launchers.hatch",
    "pixi": "guess* | read --manifest-path | sub",
    "pixi run": "command | text -e --environment | by launchers.line_or_words",
    "pixi exec": "command | text -s --spec -c --channel -w --with | package",
    "conda": "guess* | write -p --prefix | read -f --file | sub",
    "conda run": "command | text -n --name | guess -p --prefix | enter --cwd"
    " | flags --live-stream --no-capture-output",
    **dict.fromkeys(("mamba", "micromamba"), "=conda"),
    **dict.fromkeys(("coverage", "tox", "pyenv"), _SUB),
    "coverage run": "command | text --source --include --omit --context --concurrency"
    " | read --rcfile | write --data-file | flags -m -a -p --branch | by launchers.python",
    "cProfile": "command | write -o --outfile | text -s --sort | flags -m | by launchers.python",
    "pdb": "command | text -c --command | flags -m | by launchers.python",
    "trace": "command | write -C --coverdir -f --file | text --ignore-module --ignore-dir"
    " | flags -c -t -l --count --trace | by launchers.python",
    "tox exec": _AFTER_DASHES + " | text -e",
    # Other languages, and managers of versions and environments.
    "bundle": "guess* | write --path | read --gemfile | sub",
    "bundler": "=bundle",
    **dict.fromkeys(("bundle exec", "bundle e"), "command | by launchers.line_or_words"),
    "composer": "guess* | enter -d --working-dir | sub",
    **{
        f"composer {name}": "guess* | write -d --working-dir"
        for name in ("install", "update", "require", "remove")
    },
    **dict.fromkeys(("rbenv", "goenv", "jenv", "asdf", "rustup", "opam", "stack", "cabal"), _SUB),
    **dict.fromkeys(("direnv", "devbox", "devenv", "flox", "guix", "carton"), _SUB),
    **{
        f"{name} exec": "command"
        for name in ("pyenv", "rbenv", "nodenv", "goenv", "jenv", "asdf", "composer", "carton")
    },
    **{f"{name} exec": "command" for name in ("opam", "stack", "cabal")},
    "rustup run": "text command",
    **dict.fromkeys(("go run", "go tool"), "guess* | whole | stops | by launchers.go_package"),
    "brew bundle": "guess* | guess --file | sub",
    "brew bundle exec": "command",
    **dict.fromkeys(("scl", "spack"), _SUB),
    "scl enable": "text* | starts -- | by launchers.lines",
    "spack build-env": "text command",
    "rvm": "guess* | starts do",
    "xcrun": "command | text --sdk -sdk --toolchain | whole | by launchers.unless_finding",
    "mise": "guess* | enter -C --cd | text -E --env | sub",
    "mise exec": "text* | shell -c --command | starts --",
    "mise x": "=mise exec",
    "rtx": "=mise",
    "direnv exec": "list command",
    "devbox run": "command | text -e --env | read --env-file | by launchers.line_or_words",
    "devenv shell": "command",
    **dict.fromkeys(("flox activate", "guix shell"), _AFTER_DASHES),
    **dict.fromkeys(("nix develop", "nix shell"), "guess* | starts -c --command"),
    "nix": "guess* | pair --option --arg --argstr | sub",
    "nix run": "guess* | by launchers.nix_run",
    "nix-shell": "guess* | shell --run --command | text -A --attr",
    "pkgx": "command | by launchers.after_version",
    # Programs that put secrets or settings in the environment.
    "dotenv": "command | read -e -f --file | text -v -p | by launchers.dotenv",
    "env-cmd": "command | read -f --file -r --rc-file | text -e --environments",
    **dict.fromkeys(("railway", "doppler", "op", "infisical", "aws-vault", "dotenvx"), _SUB),
    **dict.fromkeys(("chamber", "sops", "bws", "teller", "berglas", "phase", "esc"), _SUB),
    **dict.fromkeys(("foreman", "honcho", "saml2aws", "varlock", "netlify", "vercel"), _SUB),
    "railway run": "command | text -s --service -e --environment -p --project",
    "railway local": "=railway run",
    "doppler run": "command | text -p --project -c --config -t --token | shell --command",
    "op run": "command | read --env-file | text --account | flags --no-masking",
    "op plugin": _AFTER_DASHES,
    "infisical run": "command | text -e --env --path --projectId --token | shell -c --command",
    "aws-vault exec": "text command | text -d --duration -t --mfa-token --region --prompt",
    "dotenvx run": "command | read -f --env-file -fk -fv | text -e --env --convention",
    **dict.fromkeys(("chamber exec", "berglas exec", "vercel env"), _AFTER_DASHES),
    "sops exec-env": "read shell",
    "sops exec-file": "read shell",
    **dict.fromkeys(
        ("bws run", "teller run", "phase run", "saml2aws exec", "varlock run", "netlify dev:exec"),
        "command | by launchers.line_or_words",
    ),
    "esc run": "text command",
    **dict.fromkeys(("esc env", "gopass"), _SUB),
    **dict.fromkeys(("esc env run", "gopass env"), "=esc run"),
    "heroku local:run": "command | read -e --env | text -p --port",
    "envconsul": "command | whole | text -prefix -secret | read -config",
    **dict.fromkeys(("foreman run", "honcho run"), "command | read -e --env -f --procfile"),
    "envchain": "text command",
    "envdir": "tree command",
    "summon": "command | read -f | text -p --provider -e --environment -D",
    # Programs that watch, measure, repeat or confine a command, or shorten its output.
    "rtk": "command | flags -v -u --verbose --ultra-compact | by launchers.rtk",
    "watchexec": "command | list -w --watch | text -e --exts -i --ignore -f --filter -s --signal"
    " -d --debounce --shell | flags -r -c --restart --clear | by wrappers.watch",
    "entr": "command | flags -a -c -d -n -p -r -s -z | by launchers.line_or_words",
    "hyperfine": "shell* | shell -p --prepare -s --setup -c --cleanup --conclude | text -w --warmup"
    " -r --runs -m --min-runs -M --max-runs -n --command-name -S --shell -u --time-unit --style"
    " | pair -L --parameter-list | write --export-json --export-csv --export-markdown",
    "valgrind": "command | write --log-file --xml-file --callgrind-out-file | flags -q -v -s",
    "perf": _SUB,
    "perf stat": "command | text -e -r -p -x | write -o --output | flags -a -d",
    "perf record": "command | text -e -F -p --call-graph | write -o --output | flags -a -g",
    "gdb": "guess* | whole | text -ex | starts --args | by launchers.gdb",
    "lldb": _AFTER_DASHES,
    **dict.fromkeys(("ccache", "sccache", "distcc", "rlwrap", "eatmydata", "faketty"), "command"),
    **dict.fromkeys(("proxychains", "torsocks", "firejail", "dbus-run-session"), "command"),
    **dict.fromkeys(("tini", "dumb-init", "pkexec", "setpriv", "numactl", "prlimit"), "command"),
    **dict.fromkeys(("systemd-inhibit", "ifne", "ddtrace-run", "winpty", "arch"), "command"),
    **dict.fromkeys(("opentelemetry-instrument", "noglob", "nocorrect", "run-one"), "command"),
    **dict.fromkeys(("gosu", "su-exec", "faketime", "setuidgid"), "text command"),
    "setarch": "command | by launchers.setarch",
    **dict.fromkeys(("ssh-agent", "run0", "chpst", "cpulimit", "catchsegv", "retry"), "command"),
    "gtime": "=time",
    "gnice": "=nice",
    "gnohup": "=nohup",
    "genv": "=env",
    **dict.fromkeys(("mpirun", "mpiexec"), "command | whole | text -n -np -H --host"),
    "sshpass": "command | text -p -d -P | read -f | flags -e",
    **dict.fromkeys(("heaptrack", "memusage", "gamemoderun", "optirun", "prime-run"), "command"),
    **dict.fromkeys(("flatpak-spawn", "tsp", "nq", "systemd-cat", "pg_virtualenv"), "command"),
    **dict.fromkeys(("linux32", "linux64", "cgexec", "choom", "authbind", "trickle"), "command"),
    "nsenter": "command | text -t --target -S -G | flags -a -m -u -i -n -p -C -U -T -F",
    "bwrap": "command | pair --bind --ro-bind --dev-bind --bind-try --ro-bind-try --dev-bind-try"
    " --symlink --setenv | text --proc --dev --tmpfs --dir --chdir --unsetenv --uid --gid",
    "daemonize": "command | enter -c | write -o -e -p -l | text -u -E",
    **dict.fromkeys(("rr", "pueue", "samply"), _SUB),
    **dict.fromkeys(("rr record", "samply record"), "command | write -o"),
    "pueue add": "command | text -g --group -l --label | enter -w | by wrappers.watch",
    "ip": "text* | whole | sub",
    "ip netns": "text* | sub",
    "ip netns exec": "text command",
    # Other shells. What they share with Bash is read, and the rest is unresolved.
    **dict.fromkeys(("fish", "csh", "tcsh", "nu", "xonsh", "elvish"), _OTHER_SHELL),
    **dict.fromkeys(("scan-build", "emconfigure", "emmake", "emcmake", "esy", "spring"), "command"),
    "asciinema": "guess* | shell -c --command",
    "fzf": "text* | shell --preview",
    "sg": "guess* | shell -c",
    "sandbox-exec": "command | read -f | text -n -p -D",
}
