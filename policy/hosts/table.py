"""Which words of a program name a host. A row's clauses are divided by `|`.

The first clause gives the role of each operand in turn; `*` marks the one that repeats. A role
followed by options says that they take a value:

    "psql": "database* | host -h --host | text -c -p -U | default PGHOST"

    host      `[scheme://][user@]host[:port]`     url       a host only if it holds a URL
    via       a proxy or an index                 source    a URL, a path or a configured name
    copy      `[user@]host:path`, or a path       package   a URL, or `github:user/repo`
    image     a container image                   database  a URL, or `host=x port=y`
    page      a word that starts with a URL, so not `name=URL`
    text      no host                             unknown   hosts that we cannot see, as in a file

Other clauses:

    default   variables that name the host when no word does, whoever set them
    set       variables that name a proxy or an index, if this call set them
    sends     it sends or changes something; with options, only when one is given
    verbs     it does so if one of its first operands is one of these, or starts with it and `-`
    idle      with one of these options it connects to nothing
    dry       with one of these it changes nothing
    flags, valued, stops, whole, attached   as in shell/programs/notation.py
    by        a function of `programs.py` does the rest

An option also takes a value if the program's row in shell/programs/tables says so.
A subcommand's row, such as "docker push", adds to its program's. `=other` is another's row.
"""

PROXIES = "http_proxy https_proxy all_proxy ftp_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY FTP_PROXY"
_PROXY = f"set {PROXIES}"
_CHANGES = (
    "verbs create delete destroy remove rm rb mb apply deploy publish push upload put update set"
    " patch edit scale restart start stop terminate reboot run exec invoke import add attach detach"
    " modify rollback up install upgrade uninstall replace drain cordon send merge close reopen"
    " comment review rerun cancel fork rename archive enable disable release promote"
    " | dry --dry-run --dryrun"
)
_OPENS = (
    "page* | via --proxy --proxy-server | text -H --header --origin --referer --exclude --skip"
    f" | {_PROXY}"
)
_SSH = "text -B -b -c -D -E -e -F -I -i -L -l -m -O -o -p -Q -R -S -W -w | via -J"
_LIBPQ = (
    "host -h --host | database -d --dbname | default PGHOSTADDR PGHOST | text -c --command -f"
    " --file -p --port -U --username -v --set --variable -F -P -o -L -T -R --table --schema"
)
_MYSQL = "text* | host -h --host | text -e --execute -u -P -D | attached -p | default MYSQL_HOST"
_PIP = (
    "via -i --index-url --extra-index-url --proxy --default-index --publish-url"
    " | source -f --find-links --index -r --requirement -c --constraint -e --editable --from --with"
    f" --spec --git --pip-args | {_PROXY} PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_PROXY UV_INDEX"
    " UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_PUBLISH_URL"
)
_NPM = (
    "via --registry --proxy --https-proxy | package --package | text --prefix -C -w --workspace"
    f" --filter --cwd | {_PROXY} npm_config_registry NPM_CONFIG_REGISTRY npm_config_proxy"
    " npm_config_https_proxy YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY"
    " | dry --dry-run"
)
_RUN_FLAGS = (
    "valued | flags -d -i -t -P -q --detach --interactive --tty --rm"
    " --privileged --init --read-only"
    " --publish-all --no-healthcheck --quiet --sig-proxy --oom-kill-disable --replace --help"
)


def _each(program: str, subcommands: str, row: str) -> dict[str, str]:
    return {f"{program} {name}": row for name in subcommands.split()}


def _alike(programs: str, row: str) -> dict[str, str]:
    return dict.fromkeys(programs.split(), row)


ROWS = {
    # The web.
    "curl": "text* | via -x --proxy --preproxy --proxy1.0 --socks4 --socks4a --socks5"
    " --socks5-hostname --doh-url --dns-servers | unknown -K --config"
    " | text -A -b -c -C -d -D -e -E -F -H -m -o -P -Q -r -t -T -u -U -w -X -y -Y -z --url"
    " --abstract-unix-socket --alt-svc --aws-sigv4 --cacert --capath --cert --cert-type --ciphers"
    " --connect-timeout --connect-to --continue-at --cookie --cookie-jar --create-file-mode"
    " --crlfile --curves --data --data-ascii --data-binary --data-raw --data-urlencode --delegation"
    " --dns-interface --dns-ipv4-addr --dns-ipv6-addr --dump-header --ech --engine --etag-compare"
    " --etag-save --expect100-timeout --form --form-string --ftp-account --ftp-alternative-to-user"
    " --ftp-method --ftp-port --ftp-ssl-ccc-mode --happy-eyeballs-timeout-ms --header --hostpubmd5"
    " --hostpubsha256 --hsts --interface --ip-tos --json --keepalive-cnt --keepalive-time --key"
    " --key-type --krb --libcurl --limit-rate --local-port --login-options --mail-auth --mail-from"
    " --mail-rcpt --max-filesize --max-redirs --max-time --netrc-file --noproxy --oauth2-bearer"
    " --output --output-dir --parallel-max --pass --pinnedpubkey --proto --proto-default"
    " --proto-redir --proxy-cacert --proxy-capath --proxy-cert --proxy-cert-type --proxy-ciphers"
    " --proxy-crlfile --proxy-header --proxy-key --proxy-key-type --proxy-pass --proxy-pinnedpubkey"
    " --proxy-service-name --proxy-tls13-ciphers --proxy-tlsauthtype --proxy-tlspassword"
    " --proxy-tlsuser --proxy-user --pubkey --quote --range --rate --referer --request"
    " --request-target --resolve --retry --retry-delay --retry-max-time --sasl-authzid"
    " --service-name --speed-limit --speed-time --stderr --telnet-option --tftp-blksize --time-cond"
    " --tls-max --tls13-ciphers --tlsauthtype --tlspassword --tlsuser --trace --trace-ascii"
    " --trace-config --unix-socket --upload-file --url-query --user --user-agent --variable"
    " --write-out | sends -d --data --data-ascii --data-binary --data-raw --data-urlencode --json"
    " -F --form --form-string -T --upload-file -Q --quote | dry -G --get | idle -h -V -M --manual"
    f" | {_PROXY} | by curl",
    "wget": "host* | unknown -i --input-file | text -a -A -B -D -e -I -l -n -o -O -P -Q -R -t -T -U"
    " -w -X --accept --accept-regex --append-output --backups --base --bind-address --body-data"
    " --body-file --ca-certificate --ca-directory --certificate --compression --config"
    " --connect-timeout --cut-dirs --default-page --directory-prefix --dns-timeout --domains"
    " --exclude-directories --exclude-domains --execute --ftp-password --ftp-user --header"
    " --http-password --http-user --include-directories --level --limit-rate --load-cookies"
    " --max-redirect --method --output-document --output-file --password --post-data --post-file"
    " --private-key --progress --proxy-password --proxy-user --quota --read-timeout --referer"
    " --reject --reject-regex --restrict-file-names --retry-on-http-error --save-cookies"
    " --ciphers --certificate-type --crl-file --follow-tags --ignore-tags --local-encoding"
    " --pinnedpubkey --prefer-family --private-key-type --regex-type --rejected-log"
    " --remote-encoding --report-speed --start-pos --use-askpass --warc-dedup --warc-file"
    " --warc-header --warc-max-size --warc-tempdir"
    " --secure-protocol --timeout --tries --user --user-agent --wait --waitretry"
    f" | sends --post-data --post-file --body-data --body-file | idle -h -V | {_PROXY} | by wget",
    "wget2": "=wget",
    "http": "text* | url --proxy | text -a --auth -A --auth-type -o --output -p --print -s --style"
    " --session --session-read-only --verify --cert --cert-key --timeout --pretty --raw"
    " --bearer --default-scheme --ssl --ciphers --cert-key-pass --boundary --format-options"
    " --response-charset --response-mime --max-headers --http-version --resolve --interface"
    f" --max-redirects | idle --offline | {_PROXY} | by httpie",
    **_alike("https xh xhs httpie curlie", "=http"),
    "aria2c": "url* | via --all-proxy --http-proxy --https-proxy | unknown -i --input-file"
    f" | text --referer --header -U --user-agent | {_PROXY}",
    **_alike("lynx w3m links elinks", f"url* | {_PROXY} | by browser"),
    **_alike(
        "axel httpx yt-dlp youtube-dl ab wrk siege websocat httrack chromium chromium-browser"
        " google-chrome firefox lighthouse wkhtmltopdf xdg-open open lwp-request"
        " lwp-download wait-on linkinator lychee pa11y shot-scraper newman schemathesis"
        " openapi-typescript",
        _OPENS,
    ),
    **_alike("hey oha", f"{_OPENS} | via -x | text -d"),
    "pandoc": f"{_OPENS} | text -c --css",
    "scrapy": "text*",
    **_each("scrapy", "fetch shell view parse", _OPENS),
    "autocannon": f"{_OPENS} | text -b --body",
    "wscat": "text* | host -c --connect | via --proxy",
    "xmllint": "page*",
    "k6": "page*",
    "locust": "text* | host -H --host",
    **_alike("openapi-generator openapi-generator-cli", "text* | url -i --input-spec"),
    **_alike("testssl testssl.sh sslscan", "text* host"),
    **_alike(
        "ffmpeg ffprobe ffplay",
        f"url* | whole | url -i | via -http_proxy | text -metadata -headers -referer | {_PROXY}",
    ),
    "playwright": "text* | via --proxy-server",
    **_each("playwright", "open codegen screenshot pdf cr ff wk", "url*"),
    "grpcurl": "host text* | whole | text -d -H -proto -protoset -import-path -cacert -cert -key"
    " -rpc-header -reflect-header -format -servername -user-agent -keepalive-time -max-msg-sz"
    " -protoset-out -proto-out-dir -authority -max-time -connect-timeout | idle -unix",
    # Other machines.
    "ssh": f"text* | {_SSH} | stops | sends | idle -V -G -Q | by ssh",
    "autossh": f"text* | {_SSH} | text -M | stops | sends | by ssh",
    "mosh": "host text* | text -p --port --ssh --server | stops | sends",
    "ssh-copy-id": "text* | text -p -o -F -t -i | sends | dry -n | by ssh",
    "ssh-keyscan": "host* | unknown -f | text -p -T -t -O",
    "sftp": "text* | via -J | text -B -b -c -D -F -i -l -o -P -R -S -s -X | sends | by ssh",
    "scp": "copy* | via -J | text -c -D -F -i -l -o -P -S -X | by copy",
    "rsync": "copy* | text -e --rsh -f --filter --exclude --include --chown --chmod --usermap"
    " --groupmap --rsync-path --out-format --log-file-format -M --remote-option --suffix --port"
    " --link-dest --compare-dest --copy-dest --backup-dir --log-file --files-from --copy-as"
    " --stop-at --address --timeout --bwlimit | dry -n --dry-run | set RSYNC_PROXY | by copy",
    "sshfs": "copy text* | text -o -p",
    "sshpass": "text* | text -p -f -d -P | stops | by launcher",
    **_alike("proxychains proxychains4 torsocks", "text* | text -f | stops | by launcher"),
    "nc": "host text* | via -x --proxy | text -c -e -g -G -I -i -M -m -O -o -P -p -q -s -T -V -W -w"
    " -X --proxy-type --proxy-auth --exec --sh-exec --wait --source --source-port"
    " | idle -l --listen -U --unixsock -h | sends | dry -z",
    **_alike("ncat netcat nc.openbsd nc.traditional", "=nc"),
    "socat": "text* | whole | sends | by socat",
    "telnet": "host text* | text -b -e -l -n -S -X",
    **_alike("ftp tftp ncftp", "host text* | text -P -o -u -s -r"),
    "lftp": "host text* | text -e -c -u -p -f",
    "ping": "host* | text -c -F -i -I -l -m -M -p -Q -s -S -t -T -w -W",
    **_alike(
        "traceroute tracepath mtr traceroute6", "host text* | text -c -f -i -m -p -q -s -w -z -N"
    ),
    "ping6": "=ping",
    "nmap": "host* | whole | unknown -iL | text -p -e -oN -oX -oG -oA --script --script-args"
    " --top-ports --exclude --min-rate --max-retries --host-timeout",
    "dig": "text* | by name_server",
    "nslookup": "text host text* | whole",
    **_alike("iperf iperf3", "text* | host -c --client"),
    **_alike("ldapsearch ldapwhoami", "text* | host -H -h"),
    "smbclient": "text* | host -L -I | by share",
    "swaks": "text* | host -s --server | sends",
    **_alike("ansible ansible-playbook", "text* | text -i --inventory | by inventory"),
    "whois": "text* | host -h --host",
    "openssl": "text* | whole",
    **_each(
        "openssl",
        "s_client s_time",
        "text* | whole | host -connect -host | via -proxy | by openssl",
    ),
    "svn": "page* | text -m --message --search | verbs commit ci import",
    **_each("svn", "propset pset ps", "text* | idle"),
    "hg": "text* | text -R --repository --cwd --config | verbs push",
    **_each("hg", "clone pull push incoming in outgoing out identify id", "url*"),
    "jj": "text*",
    "jj git": "text*",
    "jj git clone": "copy text* | text --remote --depth -b --branch",
    # Templates and modules that are fetched from a repository.
    **_alike("cookiecutter degit tiged giget", "package text* | text -c --checkout --directory"),
    **_alike("copier cruft", "text package text* | text -d --data -r --vcs-ref"),
    "create-next-app": "text* | url -e --example",
    "pre-commit": "text*",
    "pre-commit try-repo": "url text*",
    "rails": "text* | url --template",
    "rails new": "text* | url -m",
    # Databases.
    "psql": f"database text* | {_LIBPQ} | idle -V | by database",
    **_alike("pgcli pg_isready pgbench usql", "=psql"),
    **_alike("pg_dump pg_dumpall pg_basebackup", f"database* | {_LIBPQ} | text -n -t | idle -V"),
    **_alike(
        "pg_restore createdb dropdb createuser dropuser vacuumdb reindexdb",
        f"text* | {_LIBPQ} | database --maintenance-db | idle -V -l --list | sends",
    ),
    **_alike("mysql mariadb mysqladmin mysqlimport", f"{_MYSQL} | idle -V | by database"),
    **_alike("mysqldump mariadb-dump mysqlshow mysqlcheck", f"{_MYSQL} | idle -V"),
    **_alike("mycli mysqlsh", "url* | host -h --host --uri | text -e -u -P | by database"),
    "redis-cli": "text* | host -h -u | text -p -a -n -s -r -i --user --pass | stops | by redis",
    **_alike("valkey-cli keydb-cli redis-benchmark", "=redis-cli"),
    "mongosh": "text* | host --host | text --eval --port -u --username -p --password -f --file"
    " --authenticationDatabase | idle --nodb | by mongo",
    "mongo": "=mongosh",
    **_alike("mongodump mongoexport mongostat", "url* | host -h --host --uri | text -q --query"),
    **_alike("mongorestore mongoimport", "url* | host -h --host --uri | sends"),
    "clickhouse-client": "url* | host -h --host | text -q --query | by database",
    "clickhouse": "=clickhouse-client",
    "cqlsh": "host text* | text -e -f -k -u -p --execute | default CQLSH_HOST | by database",
    "sqlcmd": "text* | text -S -Q -q -U -P -d | by sqlcmd",
    **_alike("influx cockroach", "text* | host --host -host --url | by database"),
    "cypher-shell": "text* | host -a --address --uri | default NEO4J_URI | by database",
    "sqlplus": "text* | whole | by oracle",
    "nats": "text* | via -s --server | set NATS_URL",
    **{
        f"kafka-{name}{ending}": "text* | host --bootstrap-server --broker-list"
        for name in ("topics", "configs", "console-consumer", "console-producer", "consumer-groups")
        for ending in ("", ".sh")
    },
    "etcdctl": "text* | host --endpoints | default ETCDCTL_ENDPOINTS | verbs put del",
    **_alike("kcat kafkacat", "text* | host -b | sends -P"),
    **_alike("mosquitto_pub mosquitto_sub", "text* | host -h -L | text -m -t | sends -m -f"),
    **_alike(
        "prisma flyway liquibase dbmate migrate goose atlas sqlx diesel sequelize pgloader",
        "url* | whole | url --url -url -u -database --database-url",
    ),
    # Packages. An index counts only if the call names it.
    "pip": f"text* | {_PIP}",
    **_each("pip", "install download wheel", "package*"),
    "pip config": "text* | by setting",
    **_each("pip", "freeze show check uninstall cache", "text* | idle"),
    "uv": f"text* | {_PIP} | text --directory --project --python -p | verbs publish",
    **_each("uv", "add pip tool", "package*"),
    "uv run": "url text* | stops",
    **_alike("uvx", f"package text* | {_PIP} | text --python -p | stops"),
    "uv tool run": "=uvx",
    "pipx": f"text package text* | {_PIP}",
    "pipx run": "=uvx",
    **_alike("poetry pdm pipenv hatch flit rye", f"text* | {_PIP} | verbs publish"),
    **{f"{name} add": "package*" for name in ("poetry", "pdm", "rye")},
    **{f"{name} run": "text* | idle" for name in ("poetry", "pdm", "pipenv", "hatch", "rye")},
    "poetry source": "text* | text -p --priority | by setting",
    "pipenv install": "package* | via --pypi-mirror",
    "twine": f"text* | via --repository-url | {_PROXY} TWINE_REPOSITORY_URL | verbs upload",
    "conda": f"url* | source -c --channel | {_PROXY}",
    "conda config": "text* | idle",
    "conda run": "text* | idle",
    **_alike("mamba micromamba", "=conda"),
    "npm": f"text* | {_NPM} | verbs publish unpublish deprecate | by npm",
    **_each("npm", "install i add update view info pack", "package*"),
    **_each("npm", "exec dlx x create", "package text* | stops"),
    **_each("npm", "run run-script test start", "text* | stops"),
    **_each("npm", "config set get", "text* | by setting"),
    **_alike("pnpm yarn bun", "=npm"),
    **_alike("npx bunx pnpx", f"package text* | {_NPM} | package -p | stops"),
    "deno": f"url text* | {_PROXY} NPM_CONFIG_REGISTRY | verbs publish | stops",
    **_each("deno", "run install cache add", "url text* | stops"),
    "cargo": f"text* | via --index | source --git | {_PROXY} CARGO_HTTP_PROXY"
    " | verbs publish yank | dry --dry-run",
    "go": f"text* | whole | {_PROXY} GOPROXY",
    **_each("go", "env version fmt doc", "text* | idle"),
    "gem": f"text* | source -s --source --host | via -p --http-proxy | {_PROXY} | verbs push yank",
    "bundle": f"text* | source --source --git | {_PROXY}",
    "bundle exec": "text* | idle",
    "composer": f"text* | source --repository --repository-url | {_PROXY}",
    **_alike("dotnet nuget", "text* | whole | source -s --source -Source | verbs push"),
    **_alike("mvn mvnw gradle gradlew", "text* | verbs deploy publish | by properties"),
    "ansible-galaxy": f"url* | source -s --server | {_PROXY}",
    "nix": "text package text* | text --expr | source --substituters --extra-substituters",
    **_alike("apt apt-get apk dnf yum rpm brew", f"url* | source -X --repository | {_PROXY}"),
    # Containers and clusters.
    "docker": "text* | host -H --host --url | text -c --context --config -l --log-level"
    " | default DOCKER_HOST | stops",
    **_alike("podman nerdctl buildah", "=docker"),
    "docker pull": "image* | text --platform --authfile --creds --arch --os",
    "docker push": "image* | text --platform | sends",
    "docker login": "host | text -u --username -p --password",
    **_each("docker", "run create", f"image text* | text -H --host --url | stops | {_RUN_FLAGS}"),
    "docker exec": "text* | stops",
    "docker compose push": "text* | sends",
    "docker build": "url* | text -t --tag --build-arg --label -f --file --annotation | by build",
    "docker import": "url text*",
    **_each("docker", "image container buildx manifest compose", "text* | stops"),
    **{f"docker image {name}": f"=docker {name}" for name in ("pull", "push", "build")},
    **{f"docker container {name}": f"=docker {name}" for name in ("run", "create", "exec")},
    "docker buildx build": "=docker build",
    "docker manifest inspect": "=docker pull",
    "docker manifest push": "=docker push",
    "docker buildx imagetools": "text image* | text --format -f --file | image -t --tag",
    "cosign": "text*",
    **_each("cosign", "verify sign", "image* | valued | flags -y --yes -r --recursive --offline"),
    **_alike("skopeo crane oras", "text image* | verbs copy cp push delete"),
    "kubectl": "text* | host -s --server | url -f --filename -k --kustomize | text -n --namespace"
    f" --context --kubeconfig | {_PROXY} | {_CHANGES}",
    **_each("kubectl", "get describe top explain diff wait", "text* | dry"),
    "kubectl logs": "text* | flags -f | dry",
    "kubectl exec": "text* | stops",
    "kubectl config": "text* | idle",
    "oc": "=kubectl",
    "helm": "url* | source --repo -f --values | host --kube-apiserver | text --set --set-string"
    f" --set-literal --set-json --description -n | {_PROXY}"
    " | verbs install upgrade uninstall delete rollback push | dry --dry-run",
    "helm repo": "text* | stops",
    "helm repo add": "url*",
    "kustomize": "text*",
    "kustomize build": "url*",
    "argocd": "text* | host --server",
    "argocd login": "host text* | text --username --password --name --sso-port",
    "helm registry": "text host | text -u -p --username --password",
    # Services, which have a host of their own unless the call names another.
    "gh": "text* | host --hostname | text -b --body -t --title -m -n --notes -c --comment -R --repo"
    f" -d --description --homepage -q --jq -S --search | {_PROXY}"
    f" | default GH_HOST | {_CHANGES} | by gh",
    "gh api": "url | text -X --method -H --header -f --raw-field -F --field --input"
    " | sends -f --raw-field -F --field --input",
    "aws": f"text* | host --endpoint-url | {_PROXY} | default AWS_ENDPOINT_URL"
    f" | {_CHANGES} | by bucket",
    **_alike("gsutil gcloud", f"text* | {_PROXY} | {_CHANGES} | by bucket"),
    "s5cmd": "text* | host --endpoint-url | default S3_ENDPOINT_URL",
    **_alike("rclone mc", "text*"),
    "rclone copyurl": "url text*",
    "mc alias": "url*",
    "vault": "text* | whole | host -address | default VAULT_ADDR | verbs write put delete",
    **_alike(
        "terraform tofu terragrunt",
        f"text* | whole | url -from-module | {_PROXY} | verbs apply destroy import",
    ),
    **_alike(
        "az pulumi cdk sam serverless heroku fly flyctl wrangler vercel netlify firebase doctl glab"
        " railway eksctl",
        f"text* | {_PROXY} | {_CHANGES}",
    ),
    "glab repo": "text*",
    "glab repo clone": "url text*",
}
