"""Rows for interpreters, compilers, build tools, package managers, formatters and databases."""

_FORMATTER = "write* | text -l --line-length --exclude --extend-exclude | read --config"
_SCAFFOLD = "write* | whole | by unknown.scaffold"
_SCAFFOLD_FROM_PACKAGE = "text write* | whole | by unknown.scaffold"
_CREATED = "next-app vite vue react-app react-router astro expo-app t3-app"
_RECTOR = (
    "write* | read -c --config -a --autoload-file | text --output-format --memory-limit --only"
    " | dry -n --dry-run"
)

ROWS = {
    "git": "text* | enter -C | text -c --git-dir --work-tree --namespace --config-env"
    " --attr-source | flags --no-pager | stops"
    " | by git.commands.git",
    # Interpreters. The words after a script are its own, and are guessed at.
    "python": "text* | text -c -m -W -X --check-hash-based-pycs | stops"
    " | by inline.interpreters.python",
    "pypy": "=python",
    "node": "text* | text -e --eval -p --print --input-type -C --conditions"
    " --test-name-pattern --test-skip-pattern --test-reporter"
    " | guess -r --require --import --loader --experimental-loader --tsconfig --project"
    " | read --env-file --env-file-if-exists | write --test-reporter-destination --cpu-prof-dir"
    " --redirect-warnings --diagnostic-dir --heap-prof-dir --report-dir --tls-keylog | stops"
    " | list --watch-path | by inline.interpreters.node",
    **dict.fromkeys(("nodejs", "tsx", "ts-node"), "=node"),
    "deno": "guess* | sub",
    "deno fmt": "write* | text --ext --line-width --indent-width | read -c --config | dry --check",
    "deno eval": "text* | read --env-file | stops | by inline.interpreters.deno",
    "php": "text* | text -r -R -B -E -d -S | read -f -F -c | list -t | stops"
    " | by inline.interpreters.php",
    "perl": "text* | text -e -E | attached -i -M -m -F -x -C | guess -I | replaces -i | stops"
    " | by inline.interpreters.perl",
    "ruby": "text* | text -e -r -E | attached -i -F -x -W | guess -I | enter -C | replaces -i"
    " | stops | by inline.interpreters.perl",
    "Rscript": "read guess* | text -e | given -e | stops",
    "lua": "=Rscript",
    # Frameworks, whose consoles run inline code.
    "ipython": "text* | text -c -m --profile | stops | by inline.interpreters.python",
    **dict.fromkeys(("django-admin", "rails", "artisan", "wp"), "guess* | whole | sub"),
    **dict.fromkeys(("flask", "symfony"), "guess* | whole | sub"),
    "flask shell": "=django-admin shell",
    "symfony php": "=php",
    "symfony run": "command",
    "irb": "read guess* | text -r --prompt | guess -I | by inline.interpreters.ruby_console",
    "manage.py": "=django-admin",
    "django": "=django-admin",
    "django-admin shell": "guess* | text -c --command -i --interface -v"
    " | by inline.interpreters.python_console",
    "django-admin shell_plus": "=django-admin shell",
    "rails runner": "text* | text -e --environment | by inline.interpreters.rails_runner",
    "rails r": "=rails runner",
    "rails console": "text* | text -e --environment | by inline.interpreters.ruby_console",
    "rails c": "=rails console",
    "rails routes": "text*",
    "artisan tinker": "read* | text --execute --env | by inline.interpreters.php_console",
    "artisan test": "=phpunit",
    "artisan route:list": "text*",
    "wp eval": "text* | guess --path --require | by inline.interpreters.php_operand",
    # Modules of Python's own, as `python -m NAME`.
    "json.tool": "read write | text --indent",
    "http.server": "text* | list -d --directory | text -b --bind",
    "venv": "write* | text --prompt",
    "virtualenv": "write* | text -p --python --prompt",
    "py_compile": "read*",
    "compileall": "write* | text -x -j",
    "zipfile": "tree* | write -c --create | read -l -t -e --extract | by archives.python_archive",
    "zipapp": "tree | write -o --output | text -p --python -m --main",
    "timeit": "text* | text -n -r -s -u --number --repeat --setup --unit | stops"
    " | by inline.interpreters.timeit",
    "tarfile": "=zipfile",
    "pytest": "guess* | text -k -m -p -n -W -o | read -c | write --junitxml --junit-xml --basetemp"
    " --log-file --html --report-log --json-report-file | text --cov-report"
    " | by build.pytest",
    **{
        f"coverage {name}": "guess* | write -o -d --directory"
        for name in ("html", "xml", "json", "lcov", "annotate")
    },
    # Test runners. A test's name may look like a path, as `/users` does.
    **dict.fromkeys(
        ("jest", "vitest"),
        "guess* | whole | text -t --testNamePattern --testPathPattern --testPathPatterns"
        " --testPathIgnorePatterns --exclude",
    ),
    "mocha": "guess* | whole | text -g --grep -f --fgrep --ignore --exclude",
    "playwright": "guess* | whole | text -g --grep --grep-invert | sub",
    **dict.fromkeys(("playwright screenshot", "playwright pdf"), "guess* write | whole"),
    "rails test": "guess* | whole | text -n --name -i --include --exclude",
    "rspec": "guess* | whole | text -e --example -E --example-matches --exclude-pattern",
    "phpunit": "guess* | whole | text --filter --exclude-filter | write --log-junit --log-teamcity"
    " --testdox-html --testdox-text --coverage-html --coverage-clover --coverage-cobertura"
    " --coverage-xml --coverage-php --cache-directory",
    **dict.fromkeys(("pest", "paratest"), "=phpunit"),
    "mockgen": "guess* | whole | write -destination --destination",
    "sphinx-build": "list write guess* | text -b -M -D -A -j -t | list -c | write -d -w",
    # Compilers and builds.
    "make": "guess* | enter -C --directory | read -f --file --makefile | guess -I | text -o -W -E",
    "gmake": "=make",
    "ninja": "text* | enter -C | read -f | text -j -k -l -d -t -w",
    "just": "guess* | read -f --justfile | enter -d --working-directory | starts -c --command",
    "cmake": "guess* | whole | list -S | write -B --build --prefix --install-prefix | text -G"
    " | by build.cmake",
    "cc": "read* | whole | responses | joined -o | write -o -MF | read -include -imacros -T"
    " | guess -I -L -isystem -iquote -isysroot | text -D -U -x -l -MT -arch -framework -target",
    **dict.fromkeys(
        ("gcc", "g++", "c++", "clang", "clang++", "cpp", "ld", "as", "gfortran"), "=cc"
    ),
    "ar": "text* | by archives.ar",
    "strip": "write* | text -I -O -F -R -N -K -o | by filters.rewrite_or_output",
    "objcopy": "read write | responses | text -I -O -F -B -j -R -K -N | by build.objcopy",
    "objdump": "read* | responses | text -j -M -b -m",
    "rustc": "read* | responses | write -o --out-dir"
    " | text --edition --crate-type --crate-name -C --target"
    " --cfg --emit -l | guess -L",
    "javac": "read* | whole | responses | write -d | guess -cp -classpath --class-path -sourcepath"
    " | text -source -target --release -encoding",
    "java": "guess* | whole | read -jar | guess -cp -classpath",
    "jar": "=tar",
    "keytool": "guess* | whole | read -keystore | by build.keytool",
    # What follows their `--` is given to the program that they build.
    **dict.fromkeys(("dotnet", "bazel", "bazelisk", "buck", "swift", "zig"), "guess* | whole"),
    "mvn": "guess* | whole | read -f --file -s --settings",
    "tsc": "guess* | whole | write --outDir --outFile --declarationDir | read -p --project",
    "rollup": "guess* | write -o --file -d --dir",
    "esbuild": "guess* | whole | write --outfile --outdir",
    "go": "guess* | whole | enter -C | sub",
    "go build": "guess* | whole | write -o | text -ldflags -gcflags -tags",
    "go test": "guess* | whole | write -o -coverprofile -cpuprofile -memprofile -trace -outputdir"
    " | shell -exec -toolexec | text -run -bench -skip -tags -ldflags -list -fuzz",
    "go doc": "text*",
    "go mod": "guess* | whole | write -o",
    "go fmt": "write* | whole",
    "cargo": "guess* | read --manifest-path | write --target-dir --root | enter -C"
    " | flags -q -v --quiet --locked --offline --frozen | sub",
    "cargo watch": "guess* | shell -s --shell | text -x --exec | starts --",
    "cargo new": "write | text --name --vcs --edition --registry",
    "cargo vendor": "write | read -s --sync",
    "cargo init": "=cargo new",
    "pandoc": "read* | write -o --output | text -f -t -M -V --from --to --metadata --variable"
    " --pdf-engine -r -w -T --toc-depth --wrap --columns | write --extract-media --log"
    " | guess -c --css --template -F --filter -L --lua-filter -d --defaults"
    " | read -H -B -A --include-in-header --include-before-body --include-after-body"
    " --metadata-file --bibliography --reference-doc",
    "ffmpeg": "guess* write | whole | guess -i | text -loglevel -v -f -t -ss -r -vf -c:v -c:a",
    "convert": "guess* write | whole",
    "magick": "=convert",
    # Programs that make a new project.
    **{f"create-{name}": _SCAFFOLD for name in _CREATED.split()},
    **dict.fromkeys(("laravel", "nuxi", "sv"), "guess* | whole | sub"),
    **dict.fromkeys(("rails new", "laravel new", "nuxi init", "sv create"), _SCAFFOLD),
    **dict.fromkeys(("poetry new", "bundle gem", "bun init", "symfony new"), _SCAFFOLD),
    **{f"{name} create": _SCAFFOLD_FROM_PACKAGE for name in ("npm", "pnpm", "yarn", "bun")},
    **dict.fromkeys(("npm init", "composer create-project", "degit"), _SCAFFOLD_FROM_PACKAGE),
    "django-admin startproject": _SCAFFOLD_FROM_PACKAGE,
    "django-admin startapp": _SCAFFOLD_FROM_PACKAGE,
    # Formatters. A folder that is named is judged, but not the files that they find in it.
    "black": _FORMATTER
    + " | text -c -t -W --target-version --include --force-exclude --stdin-filename"
    " --workers --code --required-version | dry --check --diff",
    "isort": _FORMATTER + " | text --profile -s --skip --skip-glob -p -m | read --settings-path"
    " | dry --check --check-only -c --diff",
    "rustfmt": _FORMATTER + " | text --edition --emit --color | read --config-path | dry --check",
    "ruff": "guess* | sub",
    "ruff format": "write* | text --line-length --exclude --config --extend-exclude"
    " --target-version --stdin-filename --range | write --cache-dir | dry --check --diff",
    "ruff check": "read* | text --select --ignore --exclude --config --output-format"
    " --extend-exclude --extend-select --per-file-ignores --stdin-filename | write -o --output-file"
    " --cache-dir | inplace --fix --fix-only --add-noqa | dry --diff",
    "prettier": "read* | read --config --ignore-path | text --parser --log-level --stdin-filepath"
    " | guess --plugin | write --cache-location | inplace -w --write",
    "eslint": "read* | read -c --config | text --ext --rule -f --format --ignore-pattern | write -o"
    " --output-file --cache-location | read --ignore-path | text --stdin-filename"
    " | guess --rulesdir --resolve-plugins-relative-to | inplace --fix",
    "gofmt": "read* | whole | text -r | inplace -w",
    "goimports": "read* | whole | text -local | inplace -w",
    "shfmt": "read* | text -i -ln | inplace -w --write",
    "clang-format": "read* | whole | inplace -i",
    "yapf": "read* | text -l -e --style --lines --exclude | inplace -i --in-place",
    **dict.fromkeys(
        ("autoflake", "docformatter"),
        "read* | text -e --exclude --imports -j | read --config | inplace -i --in-place",
    ),
    "rubocop": "guess* | by unknown.formatter | flags -a -A -x --autocorrect --autocorrect-all",
    **dict.fromkeys(("codespell", "typos", "gofumpt"), "guess* | by unknown.formatter | flags -w"),
    "autopep8": "read* | text --exclude --select --ignore | inplace -i --in-place",
    **dict.fromkeys(("pyupgrade", "add-trailing-comma", "reorder-python-imports"), "write*"),
    "pint": "write* | read --config | text --preset --format --diff | write --cache-file"
    " --output-to-file | dry --test --bail",
    "phpcbf": "write* | guess --standard --bootstrap | text -d --ignore --extensions",
    "php-cs-fixer": "guess* | sub",
    "php-cs-fixer fix": "write* | read --config | text --rules --format --path-mode --using-cache"
    " --allow-risky | write --cache-file | dry --dry-run",
    "rector": _RECTOR + " | sub",
    "rector process": _RECTOR,
    "jscodeshift": "write* | guess -t --transform | read --ignore-config --parser-config"
    " | text --parser --extensions --ignore-pattern -c -v | dry -d --dry",
    "ast-grep": "guess* | text -p --pattern -l --lang --rewrite --globs --inline-rules"
    " | guess -r --rule -c --config | by unknown.formatter | flags -U --update-all",
    # Package managers. Their ways of running a command are in `launchers.py`.
    "pip": "guess* | sub | write --cache-dir --log",
    "pip install": "guess* | read -r --requirement -c --constraint | guess -e --editable -f"
    " -C -i | write -t --target --prefix --root --src --report",
    "pip download": "guess* | read -r --requirement -c | guess -i -f | write -d --dest",
    "pip wheel": "guess* | read -r --requirement | write -w --wheel-dir",
    "pip uninstall": "text* | read -r --requirement | by hedgerow.uninstall",
    "pipx uninstall": "=pip uninstall",
    "uv": "guess* | enter --directory | list --project | write --cache-dir | text --python | sub",
    "uv pip": "guess* | sub",
    "uv pip install": "=pip install",
    "uv pip uninstall": "=pip uninstall",
    "uv pip compile": "read* | write -o --output-file | read -c --constraints --overrides",
    "uv venv": "write | text -p --prompt --link-mode --index --index-url --default-index",
    "uv init": "write | text -p --name --build-backend --vcs --description",
    "uv build": "guess* | write -o --out-dir",
    "uv export": "guess* | write -o --output-file",
    "uv tool": "guess* | sub",
    "uv tool uninstall": "=pip uninstall",
    **dict.fromkeys(("rimraf", "del-cli"), "delete* | recursive"),
    "gem": "guess* | write -i --install-dir",
    **dict.fromkeys(("apt", "apt-get", "dnf", "yum", "apk"), "guess*"),
    "brew": "guess* | sub",
    # Databases and keys.
    "sqlite3": "text* | whole | read -init | text -cmd -separator -newline -nullvalue -vfs"
    " -mmap -maxsize -nonce | pair -lookaside -pagecache"
    " | by inline.sed_awk_sql.sqlite",
    "psql": "text* | read -f --file | write -o --output -L | text -c -d -h -p -U -v -F -P -R -T",
    "pg_dump": "text* | write -f --file | text -d -h -p -U -F -t -n -j -Z -e -E -N -S -T",
    "pg_restore": "read | write -f --file | read -L --use-list | text -d -h -p -U -F -t -n -j -N"
    " --dbname --host --port --username --jobs --schema --table",
    "mysql": "text* | read --defaults-file --defaults-extra-file | text -e -h -u -P -D"
    " | attached -p | write --tee",
    "mysqldump": "text* | write -r --result-file | read --defaults-file --defaults-extra-file",
    "openssl": "guess* | whole | read -in -key -inkey -CA -CAkey -CAfile -config -signkey"
    " -cert -certfile -extfile -signature -kfile | write -out -keyout -writerand"
    " | text -subj -connect",
    "gpg": "guess* | write -o --output --homedir --log-file --status-file | text -r -u --recipient",
    "ssh-keygen": "text* | write -f | text -t -b -C -N -P -n -I -Y -F -R | by curl_wget.keygen",
    # What follows their `--` is a prompt.
    "claude": "guess* | whole | text -s --scope | by claude.claude",
    **dict.fromkeys(("codex", "gemini", "llm"), "guess* | whole"),
    "crontab": "read | text -u",
}
