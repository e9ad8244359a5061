from support.packs import rule_tests

test_rules = rule_tests(
    "system",
    r"""
    shutdown         osascript -e 'tell app "System Events" to shut down'
    kill-all         loginctl terminate-user dev
    format-disk      mkfs -t xfs /dev/nvme1n1
    format-disk      sudo mkfs.vfat -n BOOT /dev/sdb1
    format-disk      /sbin/mkswap "$SWAP"
    format-disk      sgdisk --zap-all /dev/sdb
    format-disk      parted -s /dev/sdb mklabel gpt
    format-disk      echo 'label: gpt' | sfdisk /dev/sdb
    format-disk      cryptsetup -q luksFormat /dev/sdb2
    overwrite-disk   sudo dd if=disk.iso of=/dev/sdb bs=4M
    overwrite-disk   dd if=/dev/zero of="$DISK" bs=1M
    overwrite-disk   shred -n 1 /dev/sdb
    destroy-volume   lvremove -y vg0/data
    destroy-volume   zpool destroy tank
    destroy-volume   diskutil eraseDisk APFS Blank disk2
    destroy-volume   btrfs subvolume delete /mnt/data
    shutdown         shutdown -r +5
    shutdown         /sbin/reboot -f
    shutdown         sudo init 0
    shutdown         ssh web sudo systemctl --no-wall poweroff
    kill-by-name     killall -9 node
    kill-by-name     pkill python3.12
    kill-by-name     pkill -KILL -f 'node|vite'
    kill-by-name     pkill -u "$USER"
    kill-by-name     pkill -TERM -x java
    kill-all         kill -9 -1
    kill-all         kill $(pgrep python)
    kill-all         pgrep -f node | xargs -r kill
    kill-all         for p in $(pidof ruby); do kill -9 "$p"; done
    kill-all         kill $(ps -ef | grep '[p]ython' | grep -v grep | awk '{print $2}')
    kill-all         ps ax | awk '/node/ {print $1}' | xargs kill
    kill-all         taskkill /F /IM node.exe
    replace-crontab  crontab -u deploy -r
    replace-crontab  crontab jobs.txt
    replace-crontab  crontab <<EOF⏎0 * * * * true⏎EOF
    replace-crontab  crontab -l; echo '0 * * * * true' | crontab -
    world-writable   chmod -R 0777 build
    world-writable   chmod 777 -Rf build
    world-writable   chmod -R ugo=rwx build
    flush-firewall   ip6tables -t nat --flush
    flush-firewall   nft flush ruleset
    flush-firewall   ufw --force reset
    flush-firewall   systemctl stop firewalld
    stop-sshd        service ssh stop
    stop-sshd        systemctl mask ssh.socket
    stop-sshd        /etc/init.d/ssh stop
    stop-sshd        pkill sshd
    remove-user      deluser --remove-home deploy
    remove-user      sudo dscl . -delete /Users/deploy
    pass             mkfs.ext4 -n /dev/sdb1
    pass             mkfs.fat build/boot.img
    pass             fdisk -l /dev/sda
    pass             parted /dev/sda print
    pass             wipefs /dev/sdb
    pass             dd if=/dev/urandom of=/dev/null count=1
    pass             zfs list -t snapshot
    pass             shutdown -c
    pass             ./scripts/shutdown
    pass             redis-cli shutdown
    pass             adb reboot
    pass             systemctl restart sshd
    pass             systemctl stop ssh-agent nginx
    pass             pkill -f 'node server.js'
    pass             pkill -f 'python -m http.server 8000'
    pass             pkill -P $$ node
    pass             pkill -0 node
    pass             killall nodemon
    pass             kill $(pgrep -f 'python worker.py')
    pass             pgrep node; kill "$(cat app.pid)"
    pass             lsof -ti :3000 | xargs kill -9
    pass             lsof -i :3000 | grep node | awk '{print $2}' | xargs kill
    pass             ps aux | grep node | grep my-app | awk '{print $2}' | xargs kill
    pass             kill -- -1234
    pass             crontab -l
    pass             (crontab -l 2>/dev/null; echo '0 * * * * true') | crontab -
    pass             crontab -l | grep -v old | crontab -
    pass             crontab -l > jobs && echo '0 * * * * true' >> jobs && crontab jobs
    pass             chmod 777 build/socket
    pass             chmod -R 755 build
    pass             chmod -R go-w build
    pass             iptables -A INPUT -f -j DROP
    pass             ufw status verbose
    pass             deluser deploy docker
    pass             man userdel
    stop-sshd        sudo apt-get purge -y openssh-server
    pass             sudo apt-get install -y openssh-server
    pass             npm run halt server
    shutdown         npm exec -c reboot
    """,
)
