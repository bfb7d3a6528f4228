import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest

from support.waiting import free_port, is_gone, until

ROOT = Path(__file__).parents[2]


def health_once_working(port):
    try:
        with urlopen(f"http://127.0.0.1:{port}/api/health", timeout=5) as answer:
            health = json.load(answer)
    except OSError:
        return None
    return health if health["worker"]["alive"] else None


@pytest.mark.skipif(
    not (shutil.which("redis-server") or shutil.which("valkey-server")), reason="no Redis on PATH"
)
def test_honcho_starts_and_stops_everything(tmp_path):
    port, programs = free_port(), Path(sys.executable).parent
    environment = {
        "PORT": str(port),
        "VOICEBOOTH_DATA_DIR": str(tmp_path),
        "PATH": f"{programs}:{os.environ['PATH']}",
    }
    with subprocess.Popen([programs / "honcho", "start"], cwd=ROOT, env=os.environ | environment) as honcho:
        try:
            health = until(lambda: health_once_working(port), 120)
            family = psutil.Process(honcho.pid).children(recursive=True)
            url = psutil.Process(health["worker"]["pid"]).environ()["VOICEBOOTH_REDIS_URL"]
            socket_file = Path(url.removeprefix("unix://"))
            assert health["broker"] == "redis" and socket_file.is_socket()
            assert socket_file.parent.stat().st_mode & 0o777 == 0o700
        finally:
            honcho.terminate()
    until(lambda: all(map(is_gone, family)))
    assert not socket_file.parent.exists()


@pytest.mark.parametrize(
    ("system", "given", "used"),
    [("Darwin", "5000", ""), ("Darwin", "5001", "5001"), ("Linux", "5000", "5000")],
)
def test_honchos_port_is_used_unless_airplay_holds_it(system, given, used):
    script = f'uname() {{ echo {system}; }}; . scripts/procfile.sh; printf %s "$VOICEBOOTH_PORT"'
    environment = {"PATH": os.environ["PATH"], "PORT": given, "VOICEBOOTH_REDIS_URL": "unix:///unused"}
    assert subprocess.check_output(["sh", "-c", script], cwd=ROOT, env=environment, text=True) == used
