# The first process of the namespaces that isolate.ts makes. When it ends, the kernel ends all the others.
set -euo pipefail
repo=$1 clis=$2 node=$3 user=$4
shift 4

ip link set lo up

# All that the tests need appears under /mnt, where any user can reach it.
mount -t tmpfs -o mode=755 tmpfs /mnt
mkdir /mnt/repo /mnt/clis /mnt/bin
touch /mnt/bin/node
mount --bind "$repo" /mnt/repo
mount --bind -o ro "$clis" /mnt/clis
mount --bind -o ro "$node" /mnt/bin/node
# With install scripts off, the binaries of Claude Code and OpenCode stay in their platform packages.
arch=$("$node" -p process.arch)
ln -s "/mnt/clis/node_modules/"{"@anthropic-ai/claude-code-linux-$arch/claude","opencode-linux-$arch/bin/opencode"} /mnt/bin/
ln -s /mnt/clis/node_modules/.bin/{codex,gemini,copilot,qwen,pi} /mnt/bin/

# Hide the places where this machine keeps logins and sockets.
cd /mnt/repo
for folder in /root /home /run; do mount -t tmpfs -o mode=755 tmpfs "$folder"; done
mount -t tmpfs tmpfs /tmp
mkdir "/home/$user"

become=()
if [[ $user != root ]]; then
  echo "$user:x:4242:4242::/home/$user:/bin/bash" | cat - /etc/passwd >/mnt/passwd
  mount --bind /mnt/passwd /etc/passwd
  chown 4242:4242 "/home/$user"
  become=(setpriv --reuid=4242 --regid=4242 --clear-groups)
fi

# Scratch projects go outside /tmp, where Codex's sandbox would let the agent write anything.
"${become[@]}" env -u OLDPWD HOME="/home/$user" TMPDIR="/home/$user" LANG=C.UTF-8 KICKMUX_TEST_ISOLATED=1 \
  PATH=/mnt/bin:/mnt/repo/node_modules/.bin:/usr/bin:/bin "$@"
exit
