"""The `infrastructure` pack: destroying or deleting through cloud, platform and cluster tools."""

from __future__ import annotations

from ...fs.paths import is_known
from ..programs import word_set
from ..queries.names import names_a_test
from ..rule import PackRule, fits
from .verbs import deletes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..activity import Activity
    from ..command import CommandLine

SUMMARY = "destroying stacks, cloud resources, namespaces and volumes"

_TERRAFORM = "terraform|tofu|opentofu|terragrunt|tf"
_KUBECTL = "kubectl|oc|kubecolor"
_DOCKER = "docker|podman|nerdctl|finch"
_COMPOSE = "docker-compose|podman-compose"
_CLOUDS = (
    "gcloud|az|doctl|hcloud|linode-cli|linode|lin|vultr-cli|scw|oci|ibmcloud|openstack|civo|exo"
    "|upctl|aliyun|yc|eksctl|kops|rosa|clusterctl|databricks|confluent|copilot|ecs-cli"
)
_PLATFORMS = (
    "heroku|fly|flyctl|vercel|vc|netlify|ntl|netlify-cli|railway|render|firebase|firebase-tools"
    "|amplify|koyeb|dokku|platform|upsun|scalingo|cf|fastly|modal|northflank|argocd|velero"
)
_HOLD_DATA = word_set(
    "ns namespace namespaces project projects pv persistentvolume persistentvolumes pvc"
    " persistentvolumeclaim persistentvolumeclaims volumesnapshot volumesnapshots"
    " volumesnapshotcontent volumesnapshotcontents crd crds customresourcedefinition"
    " customresourcedefinitions"
)
_AWS_DELETES = ("delete", "terminate", "purge", "destroy")
_AWS_OTHER_LOSSES = (
    "schedule-key-deletion",
    "deregister-image",
    "close-account",
    "release-address",
)
# Part of a normal day's work, or as easily put back.
_AWS_ROUTINE = word_set(
    "delete-message delete-message-batch delete-tags delete-change-set delete-object-tagging"
    " delete-bucket-tagging terminate-session"
)
_EMULATOR_PORTS = ("4566", "8000")  # LocalStack and DynamoDB Local.

_KUBECTL_VALUES = (
    "-n --namespace --context --cluster --user -s --server --token --kubeconfig --as -l --selector"
    " --field-selector -o --output --grace-period --timeout --request-timeout -f --filename -k -v"
)
VALUES = {
    **dict.fromkeys(_KUBECTL.split("|"), _KUBECTL_VALUES),
    "aws": "--profile --region --endpoint-url --output --query --color --ca-bundle --exclude"
    " --include --cli-read-timeout --cli-connect-timeout --cli-binary-format --acl --cache-control",
    "gcloud": "--project --account --configuration --format --filter --zone --region",
    "gsutil": "-h -o -u -i -x",
    "helm": "-n --namespace --kube-context --kubeconfig",
    "pulumi": "-s --stack -C --cwd -m --message",
    **dict.fromkeys(("heroku", "fly", "flyctl"), "-a --app"),
    **dict.fromkeys(_COMPOSE.split("|"), "-f --file -p --project-name --profile --env-file"),
}
LOADED_BY = (f"{_TERRAFORM} apply", f"{_KUBECTL} delete")


def _applies_a_destroy_plan(activity: Activity) -> Iterator[CommandLine]:
    """Yield the `apply` of a plan that this same call made with `-destroy`."""
    plans: set[str] = set()
    for command in activity.commands:
        if fits(f"{_TERRAFORM} plan -destroy|--destroy", command):
            plans.update(command.values("-out", "--out"))
        elif fits(f"{_TERRAFORM} apply", command) and not plans.isdisjoint(command.operands):
            yield command


def _aws_deletes(command: CommandLine) -> bool:
    for url in [*command.values("--endpoint-url"), command.variables.get("AWS_ENDPOINT_URL", "")]:
        host, _, port = url.partition("://")[2].rstrip("/").partition(":")
        if host in ("localhost", "127.0.0.1") and port in _EMULATOR_PORTS:
            return False
    service, action, *rest = [*command.operands, "", ""]
    if "help" in rest[:1] or action in _AWS_ROUTINE:
        return False
    if service == "s3":
        return action in ("rm", "rb")
    verb = action.removeprefix("batch-").removeprefix("admin-").removeprefix("force-")
    return verb.partition("-")[0] in _AWS_DELETES or action in _AWS_OTHER_LOSSES


def _syncs_to_a_remote(command: CommandLine) -> bool:
    """Whether the target, which is the last place named, is a bucket or an rclone remote."""
    places = [word for at, word in enumerate(command.operands) if at not in command.doubtful]
    last = command.operands[-1]
    return ":" in last or not is_known(last) or ":" in "".join(places[2:][-1:])


def _kinds(command: CommandLine, verb: str) -> set[str]:
    """The kinds of object that kubectl is given: `pv,pvc name` or `pvc/name pod/name`."""
    named = command.operands[command.operands.index(verb) + 1 :] if verb in command.operands else []
    kinds = named[0].split(",") if named else []
    kinds += [word for word in named if "/" in word]
    return {kind.lower().partition("/")[0].partition(".")[0] for kind in kinds}


def _deletes_data(command: CommandLine) -> bool:
    kinds = _kinds(command, "delete")
    for file in command.values("-f", "--filename"):
        lines = command.text_of(file).lower().splitlines()
        kinds.update(line[5:].strip(" \"'") for line in lines if line.startswith("kind:"))
    return not _HOLD_DATA.isdisjoint(kinds)


def _deletes_what_was_listed(activity: Activity) -> Iterator[CommandLine]:
    """Yield the `delete` of `kubectl get pv -o name | xargs kubectl delete`."""
    listed: set[str] = set()
    for command in activity.commands:
        if fits(f"{_KUBECTL} get", command):
            listed = _kinds(command, "get")
        elif fits(f"{_KUBECTL} delete", command) and not command.is_rehearsal:
            files = command.values("-f", "--filename")
            is_named = any(map(is_known, _kinds(command, "delete"))) or files not in ([], ["-"])
            if not is_named and not _HOLD_DATA.isdisjoint(listed):
                yield command


def _is_not_for_tests(command: CommandLine) -> bool:
    names = command.values("-p", "--project-name") or command.values("-f", "--file")
    names = names or [command.variables.get("COMPOSE_PROJECT_NAME", "")]
    return not all(map(names_a_test, names))


RULES = (
    PackRule(
        "destroy-stack",
        f"{_TERRAFORM} destroy|destroy-all !plan|show|output|state|import|workspace|help",
        f"{_TERRAFORM} apply|apply-all -destroy|--destroy",
        f"{_TERRAFORM} apply $TF_CLI_ARGS=*-destroy*|$TF_CLI_ARGS_apply=*-destroy*",
        "terragrunt run|run-all|stack ... destroy !plan",
        "terragrunt run|run-all|stack ... apply -destroy",
        "terramate run ... destroy",
        "terraspace down",
        "pulumi destroy|down|dn !--preview-only",
        "cdk|aws-cdk|cdktf|cdktf-cli|cdklocal destroy",
        "sam delete",
        "serverless|sls|sst remove",
        "azd|railway down",
        "az deployment ... create --mode=complete !-w|--what-if",
        "ampx sandbox delete",
        "eb terminate",
        "kamal remove",
        "kamal accessory remove",
        "zappa undeploy",
        "chalice|sceptre delete",
        "aws-nuke --no-dry-run",
        "cloud-nuke aws|gcp",
        find=_applies_a_destroy_plan,
        reason="destroys the stack's resources, and the data in them",
        instead="Show what would go, with `terraform plan -destroy` or the tool's own preview, "
        "and leave the destroying to a person.",
    ),
    PackRule(
        "delete-state",
        f"{_TERRAFORM} state rm",
        f"{_TERRAFORM} state push -force",
        f"{_TERRAFORM} workspace delete",
        "pulumi stack rm|remove",
        "pulumi state delete|rm|remove",
        reason="deletes the record of what is deployed",
        instead="Propose a `removed` or `moved` block, or ask a person to edit the state.",
    ),
    PackRule(
        "cloud-delete",
        f"{_CLOUDS}|{_PLATFORMS}",
        "wrangler !--local",
        when=deletes,
        reason="deletes a hosted resource, which cannot be brought back",
        instead="List or describe the resource, and give a person the command to run.",
    ),
    PackRule(
        "aws-delete",
        "aws !--generate-cli-skeleton",
        when=_aws_deletes,
        reason="deletes a hosted resource, which cannot be brought back",
        instead="Describe the resource, or use --dry-run (--dryrun for s3), and give a person the "
        "command to run.",
    ),
    PackRule(
        "delete-objects",
        "gsutil rm|rb|del|delete|remove !help|ls",
        "s3cmd del|rm|rb !-n",
        "s5cmd rm|rb",
        "mc|mcli rm|rb !--fake",
        "azcopy rm|remove",
        "b2 rm|delete-bucket",
        "b2 bucket delete",
        "bq rm",
        "hdfs|hadoop dfs|fs -skipTrash",
        "crane|skopeo delete",
        "hf|huggingface-cli repo|repos delete",
        "rclone purge|delete|deletefile|cleanup *:* !-n",
        "firebase|firebase-tools database:remove|hosting:disable",
        reason="deletes stored objects",
        instead="List them, or move them under another prefix for a person to delete.",
    ),
    PackRule(
        "delete-backups",
        "restic forget !-n",
        "borg delete|prune !-n",
        reason="deletes backups",
        instead="Show what would go with --dry-run, and give a person the command to run.",
    ),
    PackRule(
        "sync-delete",
        "aws s3 sync --delete",
        "gsutil rsync -d !-n",
        "gcloud ... storage rsync --delete-unmatched-destination-objects",
        "s3cmd sync --delete-removed !-n",
        "s5cmd sync --delete",
        "mc|mcli mirror --remove !--fake",
        "azcopy sync --delete-destination",
        "rclone sync !-n|--backup-dir",
        when=_syncs_to_a_remote,
        reason="deletes every stored object that the source lacks",
        instead="Copy without deleting, or show the differences with a dry run.",
    ),
    PackRule(
        "kubernetes-data",
        f"{_KUBECTL} delete",
        "k3s|k0s|microk8s|minikube kubectl delete",
        when=_deletes_data,
        find=_deletes_what_was_listed,
        reason="deletes a namespace, a volume or a resource definition, with all that it holds",
        instead="Delete one workload by name, or use --dry-run=server and ask a person.",
    ),
    PackRule(
        "kubernetes-all",
        f"{_KUBECTL} delete --all|-A|--all-namespaces",
        "k3s|k0s|microk8s|minikube kubectl delete --all|-A|--all-namespaces",
        reason="deletes every object of that kind",
        instead="Name the objects, or use `kubectl rollout restart` to replace pods.",
    ),
    PackRule(
        "uninstall-release",
        "helm uninstall|delete|del|un !plugin|repo|help",
        "helmfile destroy|delete",
        "flux uninstall",
        "flux delete",
        "kapp|skaffold delete",
        "istioctl uninstall",
        "kubeadm|talosctl reset",
        "nomad ... stop -purge",
        "nomad volume|namespace delete",
        "juju destroy-model|destroy-controller|kill-controller|remove-application|remove-storage",
        f"{_DOCKER} stack rm|remove|down",
        reason="removes a deployed release, and may take its volumes with it",
        instead="Upgrade it, or use `helm rollback`, or ask a person to remove it.",
    ),
    PackRule(
        "destroy-secrets",
        "vault|bao secrets|auth disable",
        "vault|bao kv destroy",
        "vault|bao kv metadata delete",
        "vault|bao namespace delete",
        reason="destroys stored secrets, with every version of them",
        instead="Use `vault kv delete`, which can be undone, or give a person the command to run.",
    ),
    PackRule(
        "delete-volumes",
        f"{_DOCKER} volume rm|remove|prune",
        f"{_DOCKER} system prune --volumes",
        "podman system reset",
        reason="deletes volumes, where containers keep their databases",
        instead="Remove containers and images only, or start with a volume of a new name.",
    ),
    PackRule(
        "compose-volumes",
        f"{_DOCKER} compose down -v|--volumes|--volume",
        f"{_COMPOSE}|sail down -v|--volumes|--volume",
        when=_is_not_for_tests,
        reason="deletes the project's volumes, where its containers keep their databases",
        instead="Leave out -v, which keeps the volumes. For a clean start, use a project of its "
        "own: `-p NAME-test`.",
    ),
    PackRule(
        "delete-machine",
        "vagrant destroy",
        "minikube|colima|limactl delete",
        "kind delete cluster|clusters",
        "k3d cluster delete|del|rm",
        "multipass purge",
        "multipass delete -p|--purge",
        "lxc|incus delete|rm",
        "qm|pct|lando destroy",
        "ddev delete -O|--omit-snapshot",
        "wsl|wsl.exe --unregister",
        "virsh undefine --remove-all-storage",
        "virsh vol-delete|vol-wipe",
        reason="deletes a local machine or cluster, with its disks",
        instead="Stop it, or make another with a new name.",
    ),
)
