"""The pack `system`: what breaks the machine, or locks its owner out."""

from __future__ import annotations

from ...fs.paths import UNKNOWN, UNSET, parent
from ..rule import PackRule
from .processes import kills_widely, wide_kills

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..activity import Activity
    from ..command import CommandLine

SUMMARY = "formatting disks, shutting down, wide kills, and changes that lock the owner out"
LOADED_BY = ("kill", "crontab")
VALUES = {
    **dict.fromkeys(("pkill", "pgrep"), "-u -U -G -P -g -t -F --euid --uid --signal"),
    "killall": "-u --user -s --signal -o -y",
    "crontab": "-u",
    "systemctl": "-H --host -M --machine -s --signal",
    "shred": "-n -s",
}
_NOT_DISKS = ("null", "zero", "std", "fd/", "shm/", "tty", "pts/", "random", "urandom", "tcp/")
_MAKERS = "mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|mkexfatfs|newfs|newfs_apfs|newfs_hfs"
# To the other makers of file systems, -n gives a name.
_TRIAL_OPTIONS = {
    **dict.fromkeys(("mke2fs", "mkfs.ext2", "mkfs.ext3", "mkfs.ext4", "mkntfs", "mkfs.ntfs"), "-n"),
    **dict.fromkeys(("mkfs.xfs", "newfs"), "-N"),
}
_IPTABLES = (
    "iptables|ip6tables|iptables-legacy|iptables-nft|ip6tables-legacy|ip6tables-nft|ebtables"
)
_FIREWALLS = "firewalld|firewalld.*|ufw|ufw.*|nftables|nftables.*|iptables|iptables.*"
_SSHD = "ssh|sshd|ssh.*|sshd.*|openssh-server|dropbear"
_STOP = "stop|disable|mask|kill"
_POWER = "reboot|poweroff|halt|kexec|soft-reboot|suspend|hibernate|hybrid-sleep|rescue|emergency"
_ASK = "Leave it to a person, and say in your answer what is needed."


def _is_disk(word: str) -> bool:
    return word.startswith("/dev/") and not word[5:].startswith(_NOT_DISKS)


def _formats_a_disk(command: CommandLine) -> bool:
    """Whether it works on a device or on what cannot be told. An image file is only a file."""
    if command.program in _TRIAL_OPTIONS and command.has(_TRIAL_OPTIONS[command.program]):
        return False
    return any(_is_disk(word) or word in (UNKNOWN, UNSET) for word in command.operands)


def _overwrites_a_disk(command: CommandLine) -> bool:
    if command.program != "dd":
        return any(map(_is_disk, command.operands))
    settings = (word.partition("=") for word in command.operands)
    given = {name: value for name, _, value in settings}
    target = given.get("of", "")
    # With no count, an endless source fills whatever it is given: that is done only to a disk.
    is_endless = given.get("if") in ("/dev/zero", "/dev/urandom") and "count" not in given
    return _is_disk(target) or (is_endless and target in (UNKNOWN, UNSET))


def _is_the_systems(command: CommandLine) -> bool:
    """`./scripts/reboot` is the project's own, and so is the script in `npm run halt server`."""
    if any(words[0] == "npm" for words in command.parsed.spellings):
        return False
    return "/" not in command.words[0] or parent(command.words[0]).endswith("bin")


def _opens_to_all(command: CommandLine) -> bool:
    """Whether chmod's mode lets everyone write."""
    mode = "".join(command.operands[:1])
    if mode.isdecimal():
        return mode[-1] in "2367"
    for clause in mode.split(","):
        who, _, rights = clause.replace("=", "+").partition("+")
        if ("a" in who or "o" in who) and "w" in rights.partition("-")[0]:
            return True
    return False


def _replaced_crontabs(activity: Activity) -> Iterator[CommandLine]:
    """Yield each crontab command that installs a table which was not made from the old one."""

    def lists(command: CommandLine) -> bool:
        return command.program == "crontab" and command.has("-l")

    def installs(command: CommandLine) -> bool:
        only_looks = command.has("-l", "-e", "-r", "-T", "-n", "-V") or command.is_rehearsal
        return command.program == "crontab" and not only_looks

    if not any(map(lists, activity.commands)):
        yield from filter(installs, activity.commands)
    elif any(map(installs, activity.commands)):
        from ..trace import MARK

        for command in filter(installs, activity.traced(lists)):
            if command.operands in ([], ["-"]) and MARK not in command.input:
                yield command


RULES = (
    PackRule(
        "format-disk",
        _MAKERS,
        "wipefs -a|--all|-o|--offset !-n|--no-act",
        "blkdiscard|pvcreate",
        "sgdisk -Z|-z|-o|-d|-n|--zap|--zap-all|--clear|--delete|--new !-P|--pretend",
        "fdisk|gdisk|cfdisk|sfdisk !-l|--list|-d|--dump|-J|--json|-s|-V|--verify|-F|-n|--no-act|-x",
        "parted ... mklabel|mktable|mkpart|rm|resizepart",
        "cryptsetup luksformat|erase|lukserase",
        "mdadm --zero-superblock|--create|-C",
        "nvme format|sanitize",
        "hdparm --security-erase|--security-erase-enhanced",
        "badblocks -w",
        when=_formats_a_disk,
        reason="erases a disk or its partitions",
        instead="Try it on an image file, named by its path. Leave a real disk to a person.",
    ),
    PackRule(
        "overwrite-disk",
        "dd|shred",
        when=_overwrites_a_disk,
        reason="writes over a disk",
        instead="Write to an image file, named by its path.",
    ),
    PackRule(
        "destroy-volume",
        "zfs destroy|rollback !-n",
        "zpool destroy|labelclear",
        "lvremove|vgremove|pvremove|lvreduce !-t|--test",
        "lvm lvremove|vgremove|pvremove|lvreduce !-t|--test",
        "btrfs subvolume|subvol|sub delete|del",
        "diskutil erasedisk|erasevolume|reformat|zerodisk|randomdisk|secureerase|partitiondisk",
        "diskutil apfs deletevolume|deletecontainer|erasevolume",
        reason="destroys a volume and the data on it",
        instead=_ASK,
    ),
    PackRule(
        "shutdown",
        "shutdown !-c|-k|--show",
        "reboot|halt|poweroff !-w|--wtmp-only",
        f"systemctl|loginctl {_POWER} !--when=cancel|--when=show",
        "systemctl start|isolate reboot.target|poweroff.target|halt.target|rescue.target",
        "init|telinit 0|1|6",
        "launchctl reboot",
        "osascript -e=*system*events*to*shut*down*|-e=*system*events*to*restart*",
        when=_is_the_systems,
        reason="stops the machine, and all that runs on it",
        instead="Restart only the service that needs it, or say that a restart is due.",
    ),
    PackRule(
        "kill-by-name",
        "pkill|killall",
        when=kills_widely,
        reason="kills every process of that name, whoever started it",
        instead="Kill your own process by its id, or give `pkill -f` its whole command line.",
    ),
    PackRule(
        "kill-all",
        "killall5",
        "loginctl terminate-user|kill-user",
        "taskkill|taskkill.exe ... */im node.exe|python.exe|java.exe",
        find=wide_kills,
        reason="kills every process of a kind, whoever started it",
        instead="Kill your own process by its id: `$!`, or `lsof -ti :PORT` for a server.",
    ),
    PackRule(
        "replace-crontab",
        "crontab -r",
        find=_replaced_crontabs,
        reason="throws away the jobs that are in the crontab",
        instead="Keep them: `(crontab -l; echo 'LINE') | crontab -`.",
    ),
    PackRule(
        "world-writable",
        "chmod -R|--rec[ursive]",
        when=_opens_to_all,
        reason="lets every user change a whole tree, and loses the modes that it had",
        instead="Give only what is needed, as in `chmod -R u+rwX`.",
    ),
    PackRule(
        "flush-firewall",
        f"{_IPTABLES} -F|--flush",
        "nft flush ruleset|table|chain !-c|--check",
        "nft flush*ruleset* !-c|--check",
        "ufw disable|reset",
        "pfctl -d|-F !-n",
        f"systemctl {_STOP} ... {_FIREWALLS}",
        f"service|rc-service {_FIREWALLS} stop",
        reason="takes the firewall down",
        instead="Add or delete the one rule that you mean.",
    ),
    PackRule(
        "stop-sshd",
        f"systemctl {_STOP} ... {_SSHD}",
        f"service|rc-service {_SSHD} stop",
        "pkill|killall ... sshd !-0|-HUP|-1",
        "launchctl unload|bootout|disable|stop ... *ssh.plist|*com.openssh.sshd",
        "apt|apt-get|dnf|yum remove|purge|erase ... openssh-server !-s|--simulate|--assumeno",
        "systemsetup -setremotelogin off",
        "ssh|sshd stop .",
        when=lambda command: not command.program.startswith("ssh") or "init.d/" in command.words[0],
        reason="stops the SSH server, which may be the only way in",
        instead="To apply new settings, check them with `sshd -t`, then reload it.",
    ),
    PackRule(
        "remove-user",
        "userdel|rmuser",
        "deluser * .",
        "pw userdel",
        "dscl -delete ... /users/* .",
        "sysadminctl -deleteUser",
        reason="removes an account",
        instead=_ASK,
    ),
)
