"""Rows for programs that work on other machines and in containers. Only local paths are judged."""

_RUN_FLAGS = (
    "flags -d -i -t -P -q -T --detach --interactive --tty --rm --privileged --init --read-only"
    " --publish-all --no-healthcheck --quiet --no-deps --service-ports --build --remove-orphans"
    " --use-api-socket --sig-proxy --oom-kill-disable --no-TTY --use-aliases --quiet-pull --replace"
)

ROWS = {
    "curl": "text* | write -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr"
    " --etag-save --hsts --alt-svc --libcurl | read -T --upload-file -K --config --cacert --key -E"
    " --netrc-file --cert --etag-compare --crlfile --proxy-cacert --proxy-cert --proxy-key --pubkey"
    " --proxy-crlfile --capath --proxy-capath"
    " --unix-socket | at -H --header -w --write-out --json --proxy-header"
    " | text --variable --url-query"
    " -o --output --output-dir -d --data --data-binary --data-ascii --data-raw"
    " --data-urlencode -F --form --form-string -b --cookie -X --request -u --user -A --user-agent"
    " -e --referer -m --max-time --connect-timeout --retry -x --proxy -r --range -C -z --url"
    " --resolve --limit-rate -P -U -Q -Y -y -t | by curl_wget.curl",
    "wget": "text* | write -o --output-file -a --append-output --save-cookies"
    " --rejected-log --warc-file --warc-tempdir --hsts-file"
    " | read --certificate --private-key --crl-file --ca-directory --warc-dedup"
    " | read -i --input-file --post-file --body-file --load-cookies --ca-certificate --config"
    " | text -O --output-document -P --directory-prefix -t -T -w -U -e -A -R -X -I -l -D --header"
    " --post-data --user --password -B -Q | by curl_wget.wget",
    "http": "at* | write -o --output | text -a --auth",
    "ssh": "text* | read -i -F | write -E | ssh -o | text -B -b -c -D -e -I -J -L -l -m -O -P -p -Q"
    " -R -S -W -w | stops | by launchers.ssh",
    "autossh": "=ssh",
    "sftp": "text* | read -i -F -b | ssh -o | text -P -J -B -c -l -R -s -X",
    "ssh-add": "read* | text -t -E",
    "ssh-copy-id": "text* | read -i | text -p | ssh -o",
    "scp": "read* write | read -i -F | ssh -o | guess -S -D | text -c -J -l -P -X | recursive -r"
    " | follow -r"
    " | by rsync_scp.scp",
    "rsync": "read* write | exclude --exclude | read --exclude-from --include-from --files-from"
    " --password-file --read-batch --early-input | write --log-file --backup-dir --partial-dir -T"
    " --temp-dir --write-batch --only-write-batch"
    " | shell -e --rsh | text --include -f --filter --chmod --chown --rsync-path --port"
    " --timeout --bwlimit --max-size --min-size --suffix --info --out-format -B -@ -M"
    " | guess --link-dest --compare-dest --copy-dest"
    " | recursive -r -a --recursive --archive | follow -L --copy-links --copy-unsafe-links -k"
    " | by rsync_scp.rsync",
    **dict.fromkeys(("ping", "dig", "nslookup", "host", "systemctl", "journalctl"), "text*"),
    **dict.fromkeys(("nc", "ncat"), "text* | shell -e --exec --sh-exec | write --output"),
    "socat": "text* | whole | by curl_wget.socat",
    **dict.fromkeys(("etcdctl", "vagrant", "fly", "flyctl"), "at*"),
    "redis-cli": "at* | write --rdb --functions-rdb | read --eval",
    "aria2c": "guess* | write -d --dir | read -i --input-file",
    "sshfs": "text list | read -F | ssh -o | text -p",
    "mosh": "text* | shell --ssh",
    "heroku": "at* | sub",
    # What follows their `--` runs somewhere else.
    **dict.fromkeys(
        ("lxc", "incus", "multipass", "limactl", "colima", "minikube"), "guess* | whole"
    ),
    **dict.fromkeys(("az", "tsh", "coder", "kamal", "pct", "adb"), "guess* | whole"),
    **dict.fromkeys(("modal", "eb", "dokku", "cf", "copilot", "nomad", "srun"), "guess* | whole"),
    **dict.fromkeys(("ddev", "lando", "sail", "devcontainer", "wp-env"), "guess* | whole"),
    **dict.fromkeys(("ansible", "salt", "lxc-attach", "crictl", "ctr"), "guess* | whole"),
    **dict.fromkeys(("gcloud", "gcloud storage"), "guess* | whole | sub"),
    "gcloud storage cp": "read* write | flags -r -R | recursive -r -R --recursive"
    " | by rsync_scp.scp",
    **dict.fromkeys(("gcloud storage mv", "gcloud storage rsync"), "=gcloud storage cp"),
    "gh": "text* | read -F --body-file --notes-file --template"
    " | text -R --repo -b --body -t --title -q --jq --json -m -c --comment -n --notes -S --search"
    " | sub",
    "gh api": "text* | at -F --field | read --input | text -f --raw-field -H -X --method"
    " --template",
    "gh gist": "text read* | text -d --desc -f --filename",
    "gh repo": "text* | sub",
    "gh repo clone": "text write",
    "gh repo create": "text* | list -s --source",
    "gh release": "text* | sub",
    "gh release create": "text read* | text --target --discussion-category --notes-start-tag",
    "gh release upload": "text read*",
    "gh release download": "text* | write -D --dir -O --output | text -p --pattern",
    "gh run": "text* | write -D --dir",
    "gh secret": "text* | read -f --env-file",
    "gh variable": "=gh secret",
    "gh workflow": "text* | at -F --field | text -f --raw-field",
    "gh ssh-key": "text read",
    "aws": "text* | text --profile --region --endpoint-url | sub | by curl_wget.file_urls",
    **dict.fromkeys(("aws s3", "aws s3api"), "text* | sub | by curl_wget.file_urls"),
    **dict.fromkeys(("aws s3api put-object", "aws s3api upload-part"), "text* | read --body"),
    "aws s3api get-object": "write | valued | flags --no-sign-request --debug --no-cli-pager",
    "aws s3 cp": "read* write | exclude --exclude | text --include --acl --content-type"
    " --cache-control"
    " --storage-class | recursive --recursive | by rsync_scp.scp",
    "aws s3 sync": "read* write | exclude --exclude | text --include --acl --cache-control"
    " | recursive"
    " | by rsync_scp.scp",
    "aws s3 mv": "=aws s3 cp",
    "gsutil": "text* | text -h -o | flags -m -q | sub",
    "gsutil cp": "read* write | text -a -j -s -z -x | write -L | recursive -r -R"
    " | by rsync_scp.scp",
    **dict.fromkeys(("gsutil rsync", "gsutil mv"), "=gsutil cp"),
    "rclone": "text* | read --config | write --log-file | sub",
    "rclone copy": "read* write | exclude --exclude | excludes --exclude-from | read --include-from"
    " --filter-from --files-from | text --include | flags --progress --verbose | recursive"
    " | by rsync_scp.scp",
    **dict.fromkeys(("rclone sync", "rclone move", "rclone copyto"), "=rclone copy"),
    "docker": "text* | text -H --host -c --context -l --log-level | list --config"
    " | read --tlscacert --tlscert --tlskey | sub",
    **dict.fromkeys(("podman", "nerdctl"), "=docker"),
    "docker run": "text* | text -v --volume --mount | read --env-file --label-file"
    " | write --cidfile"
    f" | stops | valued | {_RUN_FLAGS} | by docker.run",
    **dict.fromkeys(("docker create", "docker exec"), "=docker run"),
    "docker build": "text* | read -f --file | write --iidfile --metadata-file"
    " | text -t --tag --build-arg --target"
    " --platform --label --network --secret -o --output --cache-from --cache-to --progress --ssh"
    " --build-context | by docker.build",
    "docker cp": "read* write | recursive | follow -L | by rsync_scp.scp",
    "docker save": "text* | write -o --output",
    "docker export": "=docker save",
    "docker load": "text* | read -i --input",
    **dict.fromkeys(("docker secret", "docker config"), "text* | sub"),
    "docker secret create": "text read | text -l --label -d --driver --template-driver",
    "docker config create": "=docker secret create",
    "docker import": "guess text*",
    **dict.fromkeys(("docker container", "docker image", "docker buildx"), "text* | sub"),
    **{f"docker container {name}": f"=docker {name}" for name in ("run", "create", "exec", "cp")},
    **{f"docker image {name}": f"=docker {name}" for name in ("build", "save", "load")},
    "docker buildx build": "=docker build",
    "docker compose": "text* | text -f --file -p --project-name --profile --ansi --progress"
    " --parallel | read --env-file"
    " | list --project-directory | by docker.compose | stops",
    "docker-compose": "=docker compose",
    "docker compose run": "=docker run",
    "docker compose config": "text* | write -o --output",
    "docker compose cp": "=docker cp",
    "kubectl": "text* | guess -f --filename -k --kustomize"
    " | read --kubeconfig --from-env-file --cert --key | guess --from-file | text -n --namespace"
    " --context -c --container -o -l -p | sub",
    "kubectl cp": "read* write | recursive | by rsync_scp.scp",
    **dict.fromkeys(
        ("kubectl exec", "kubectl run", "kubectl logs"), "text* | flags -f | valued | stops"
    ),
    "oc": "=kubectl",
    "helm": "guess* | read -f --values --kubeconfig | write -d --destination --output-dir"
    " | text --set --set-string -n --namespace | sub",
    "terraform": "guess* | whole | enter -chdir | read -var-file | write -out -state-out"
    " | text -var | sub",
    "terraform fmt": "write* | whole | dry -check",
    "tofu": "=terraform",
}
