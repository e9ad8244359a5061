"""Where programs take secrets, other than after an option whose name says so.

A key is the words that a command must have, in order, with `,` between alternatives. Its row has
clauses, divided by `|`:

    value -p        the option's value, in the next word or attached
    attached -p     the same, but only when attached: `mysql -p app` asks for the password
    pair -u         the value is `user:secret`, `user%secret` or `user,secret`
    setting -x      the value is `name=secret`
    flags abc       one-letter options that take no value, and so may come first in `-abp`
    takes -x        options with a value that is no secret, and so no operand either
    operand 2       that operand after the key's words, or with `last` the last
    settings        each operand `name=secret`
    login           each operand `user/secret@database`
    input           standard input; `line` is only its first line
    after /p:       each word that starts so
    with -S         the row holds only with this option, or a word that starts so
    whole           its options are words, never letters: `-key` is not `-k ey`
    wraps           its own options end at the first operand, which is another command

A program that is added here needs a word in `ledger.mask.PROGRAM_WORDS`.
"""

_MYSQL = "mysql,mysqldump,mysqladmin,mysqlimport,mysqlcheck,mysqlshow,mysqlpump,mysqlsh"
_LDAP = "ldapsearch,ldapadd,ldapmodify,ldapdelete,ldapwhoami"

ROWS = {
    # The web
    "curl": "pair -u -U --user --proxy-user -E --cert | setting -b | flags sSfLkviIgGjJlnNOqZ46#",
    "http,https,xh,httpie": "pair -a",
    "lftp": "pair -u",
    # Databases and queues
    f"{_MYSQL},mariadb,mariadb-dump,mariadb-admin": "attached -p | flags ABNsvtfnqrE",
    "mysqladmin,mariadb-admin password": "operand 1",
    "mongo,mongosh,mongodump,mongorestore,mongoexport,mongoimport": "value -p",
    "cqlsh,cypher-shell,couchbase-cli,rabbitmqadmin": "value -p",
    "redis-cli,valkey-cli": "value -a | flags c",
    "redis-cli,valkey-cli AUTH,auth": "operand last",
    "redis-cli,valkey-cli requirepass,masterauth": "operand 1",
    "redis-cli,valkey-cli SETUSER,setuser": "after >",
    "sqlcmd,bcp,osql,isql": "value -P -Z -z",
    "sqlplus,expdp,impdp,rman": "login",
    "influx": "value -t -p",
    "mosquitto_pub,mosquitto_sub": "value -P",
    "mosquitto_passwd": "with -b | flags cb | operand 3",
    "rabbitmqctl add_user,change_password,authenticate_user": "operand 2 | takes -n -p",
    # Logging in, and publishing
    "login,signin": "value -p | input",
    "vault,bao,cargo,wandb login": "operand 1 | takes --registry",
    "snyk auth": "operand 1",
    "cf auth": "operand 2",
    "doctl,codecov": "value -t",
    "vsce,ovsx,poetry,uv publish": "value -p -t",
    "hatch publish": "value -a",
    "sonar-scanner": "after -Dsonar.login=",
    "signtool /p": "operand 1",
    "bw unlock": "operand 1 | takes --passwordenv --passwordfile | input",
    "bw login": "operand 2",
    "twine": "value -p",
    "poetry config pypi-token.pypi,pypi-token.testpypi": "operand 1",
    "poetry config http-basic.pypi,http-basic.testpypi": "operand 2",
    "nuget push": "value -k",
    "nuget setapikey,setApiKey": "operand 1",
    "nuget source": "value -p",
    "ngrok authtoken,add-authtoken": "operand 1",
    "mc alias set": "operand 4",
    # Stores of secrets
    "gh secret set": "value -b --body | input",
    "secret,secrets put,create,add,set": "input",
    "secrets set": "settings",
    "doppler secrets set": "operand 2 | takes -p -c --project --config",
    "dotnet user-secrets set": "operand 2 | takes -p --project --id",
    "kubectl,oc create secret": "setting --from-literal",
    "vault,bao kv put,patch": "settings | input",
    "vault,bao write": "with secret/ kv/ | settings",
    "vault,bao unseal": "operand 1",
    "aws secretsmanager": "value --secret-string --secret-binary",
    "aws ssm put-parameter": "with SecureString --type=SecureString | value --value",
    "az keyvault secret set": "value --value",
    "pulumi config set": "with --secret | operand 2 | takes -s --stack | input",
    "ansible-vault encrypt_string": "operand 1 | takes -n --name --vault-id --vault-password-file"
    " | input",
    "firebase functions:secrets:set,apphosting:secrets:set": "input",
    "travis encrypt": "settings",
    "vercel env add": "input",
    "pass insert": "input",
    "keyring set": "input",
    "secret-tool store": "input",
    "security add-generic-password,add-internet-password": "value -w",
    "security unlock-keychain,create-keychain": "value -p",
    "security import": "value -P",
    "security set-key-partition-list": "value -k",
    # Accounts and machines
    "sudo": "with -S --stdin | flags SkEHnbis | takes -u -g -p | wraps | line",
    "sshpass": "value -p | flags ve | takes -f -d -P | wraps",
    "chpasswd,passwd,smbpasswd,kinit,cryptsetup": "input",
    "su": "line",
    "net user": "operand 2",
    "xfreerdp": "after /p:",
    "ConvertTo-SecureString": "value -String | operand 1 | whole",
    "useradd,usermod": "value -p | flags mMrUN",
    "htpasswd": "with -b | flags bcBnmsdp | operand last",
    "mkpasswd": "operand 1 | takes -m -S -R | input",
    "wpa_passphrase": "operand 2",
    "nmcli password,wifi-sec.psk": "operand 1",
    _LDAP: "value -w | flags xLZv",
    "ldappasswd,slappasswd": "value -w -s -a | flags xZv",
    "smbclient,rpcclient": "pair -U --user",
    "ipmitool": "value -P",
    "snmpwalk,snmpget": "value -c -A -X",
    # Archives and keys
    "zip,unzip": "value -P | flags rqoej9",
    "7z,7za,7zz,rar,unrar": "attached -p",
    "openssl": "value -k -K -hmac | whole",
    "openssl passwd": "operand last | takes -salt -in | whole | input",
    "ssh-keygen": "value -N -P | flags qpy",
}
# With one of these, any program reads a secret from its standard input.
INPUT_OPTIONS = ("--with-token", "--passphrase-fd", "--password-fd")
# What is printed into one of these files is a secret, as it is into a file with a secret's name.
SECRET_FILES = (".pgpass",)
