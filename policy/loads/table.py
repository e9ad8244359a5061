"""The ways in which programs take a file of secrets without printing it or sending it on.

A row is keyed by the programs that share it. Its clauses are divided by `|`:

    env       options whose file becomes environment variables
    key       options whose file is a key, a certificate or a password
    settings  options whose file holds a client's own settings and credentials
    unless    words with which the program would print or upload what it has loaded
    despite   options that keep those words from doing so

`OPERAND` stands for any operand. A setting, as in `-o Name=file`, is written `Name=`.
"""

OPERAND = "OPERAND"
_COMPOSE = (
    "env --env-file --env-from-file | key --tlskey --tlscert --tlscacert src= source= default="
    " --ssh | unless config convert publish"
    " | despite --quiet -q --services --profiles --volumes"
)
_KUBERNETES = "kubectl oc helm helmfile k9s stern flux argocd istioctl kind skaffold velero"

ROWS = {
    "docker docker-compose podman podman-compose nerdctl": _COMPOSE,
    "node nodejs tsx ts-node bun bunx deno": "env --env-file --env-file-if-exists --env"
    " dotenv_config_path=",
    "uv uvx": "env --env-file | key --python -p",
    "devbox op pipenv": "env --env-file -e | unless --no-masking",
    "flask": "env --env-file -e | key --key --cert",
    "manage.py django-admin": "key --key-file --cert-file | unless diffsettings print_settings",
    "next": "key --experimental-https-key --experimental-https-cert",
    "dotenv dotenv-cli": "env -e -f --file | unless list get set unset -p --debug",
    "dotenvx": "env -f --env-file | key -fk --env-keys-file -fv"
    " | unless get set decrypt encrypt keypair --debug --verbose",
    "env-cmd": "env -f --file -r --rc-file | unless --verbose",
    "foreman honcho": "env -e --env | unless export",
    "godotenv": "env -f",
    "just": "env --dotenv-path --dotenv-filename -E | unless --evaluate",
    "pytest": "env --envfile | unless --showlocals",
    "act": "env --env-file --secret-file --var-file | unless --insecure-secrets",
    "direnv": "key OPERAND | unless dotenv export dump exec edit",
    "uvicorn gunicorn hypercorn": "env --env-file | key --ssl-keyfile --ssl-certfile --keyfile"
    " --certfile",
    "webpack webpack-cli webpack-dev-server": "key --server-options-key --server-options-cert"
    " --server-options-pfx --https-key --https-cert",
    "http-server serve": "key -K --key -C --cert --ssl-key --ssl-cert",
    "ssh autossh scp sftp": "key -i IdentityFile= CertificateFile= UserKnownHostsFile="
    " | settings -F | unless -G",
    "sshfs mosh": "key IdentityFile=",
    "ssh-add": "key OPERAND",
    "ssh-copy-id": "key -i | unless -f -n",
    "ssh-keygen": "key -f -s | unless -p -c -i -t -N -R -H",
    "ansible ansible-playbook": "key --private-key --key-file --vault-password-file"
    " --vault-pass-file",
    "curl": "key --key --cert -E --cacert --proxy-key --proxy-cert | settings --netrc-file"
    " | unless --trace --trace-ascii --libcurl",
    "wget": "key --private-key --certificate --ca-certificate",
    "http https xh grpcurl": "key --cert --cert-key --verify -key -cert -cacert",
    "openssl": "key -key -inkey -signkey -CAkey -CA -CAfile -sign -cert | unless pkcs12",
    "cosign age sops": "key --key -i --identity",
    _KUBERNETES: "settings --kubeconfig | key --client-key --client-certificate"
    " | unless view kubeconfig",
    "gcloud": "key --key-file --cred-file --ssh-key-file",
    "aws": "unless configure",
    "terraform tofu": "settings -var-file --var-file | unless console",
    "npm pnpm yarn": "settings --userconfig | unless config get",
    "twine": "settings --config-file",
    "mvn mvnw": "settings -s --settings | unless help:effective-settings",
    "mysql mariadb mysqldump": "settings --defaults-file --defaults-extra-file | key --ssl-key"
    " | unless --print-defaults",
    "redis-cli mongosh": "key --key --cert --cacert --tlsCertificateKeyFile --tlsCAFile",
    "rsync": "key --password-file",
    "sshpass": "key -f",
}
# For a word whose use we only guess at, in any program. These names mean the same everywhere.
# The last clause is for programs that have no row.
ANY_PROGRAM = (
    "env --env-file -env-file --envfile --dotenv --dotenv-path --env-path ENV_FILE="
    " | settings --kubeconfig KUBECONFIG= | key --identity-file --ssl-key --ssl-keyfile --tls-key"
    " --ssl-key-file --ssl-key-path --tls-key-file --tls-key-path --https-key --https-key-path"
    " | unless secret secrets config list get show view print dump export upload"
)
# Variables that name such a file to whichever program cares.
VARIABLES = {
    **dict.fromkeys(("ENV_FILE", "DOTENV_CONFIG_PATH"), "env"),
    **dict.fromkeys(("KUBECONFIG", "GOOGLE_APPLICATION_CREDENTIALS"), "settings"),
    "AWS_SHARED_CREDENTIALS_FILE": "settings",
}
# Parts of the names of private keys.
KEY_SIGNS = ("id_", ".pem", ".key", ".p12", ".pfx")
# Programs that run the script that they are given.
INTERPRETERS = ("python", "node", "bun", "ruby", "php", "perl")
# Programs that are given a secret on their command line, as in `psql "$DATABASE_URL"`, to use it.
TAKE_SECRETS = (
    "psql pg_dump pg_restore pg_isready mysql mariadb mysqldump redis-cli mongosh test [ cd exit"
)
# Programs that make a new folder, or a new key, at the path that they are given.
FOLDER_MAKERS = ("mkdir", "venv", "virtualenv")
KEY_MAKERS = ("openssl", "ssh-keygen", "mkcert")
# A file with one of these as a part of its name shows the form of another, and holds no secret.
TEMPLATE_WORDS = ("example", "sample", "template", "dist", "defaults", "tpl", "tmpl", "schema")
