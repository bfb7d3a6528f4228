# Sourced by each line of the Procfile, in plain sh, so that all three agree on one private Redis socket.

export PATH="$PATH:$PWD/.venv/bin:$PWD/.tools/bin"
if [ "$(uname):${PORT:-}" = Darwin:5000 ]; then
  PORT= # honcho's default, which AirPlay holds on a Mac
fi
export VOICEBOOTH_PORT="${VOICEBOOTH_PORT:-${PORT:-}}"

redis_program=$(command -v valkey-server || command -v redis-server)
# In /tmp because a socket's path must be short; one for each user and data folder.
redis_folder=/tmp/voicebooth-$(id -u)-$(printf %s "$PWD ${VOICEBOOTH_DATA_DIR:-}" | cksum | cut -d ' ' -f 1)

if [ -n "${VOICEBOOTH_REDIS_URL:-}" ]; then
  no_private_redis="The queue uses the Redis named in VOICEBOOTH_REDIS_URL."
elif [ -z "$redis_program" ]; then
  no_private_redis="No Redis is installed, so the queue runs on SQLite."
else
  no_private_redis=
  mkdir -m 700 "$redis_folder" 2>/dev/null
  if [ -z "$(find "$redis_folder" -prune -type d -user "$(id -u)")" ]; then
    echo "$redis_folder is not this user's own folder. Remove it, or set VOICEBOOTH_REDIS_URL." >&2
    exit 1
  fi
  export VOICEBOOTH_REDIS_URL="unix://$redis_folder/redis.sock"
fi

run_redis() {
  if [ -n "$no_private_redis" ]; then
    echo "$no_private_redis"
    exec tail -f /dev/null # honcho stops everything when one process ends
  fi
  trap : INT TERM # outlive Redis, which gets the same signal, to remove its folder
  "$redis_program" --port 0 --unixsocket "$redis_folder/redis.sock" --unixsocketperm 700 \
    --save '' --appendonly no --dir "$redis_folder" --loglevel warning
  redis_status=$?
  rmdir "$redis_folder"
  return "$redis_status"
}
