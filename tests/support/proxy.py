"""nginx on a free port of 127.0.0.1, set up as the manual says."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from support.service import DOCS

UNPACKED = DOCS.parent / "build" / "nginx" / "usr" / "sbin"
BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")  # whose folders are otherwise the system's


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def reverse_proxy(folder, upstream):
    """Yields the URL under which it serves the `upstream` URL, with no slash at its end."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path=UNPACKED)
    assert nginx, "there is no nginx on PATH; `make proxy` unpacks Debian's"
    location = re.search(r"```nginx\n(.*?)```", (DOCS / "serving.md").read_text(), re.DOTALL)[1]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{name}_temp_path {name};" for name in BUFFERS)}
            server {{
                listen 127.0.0.1:{port};
                location / {{ return 404; }}
                {location.replace("http://127.0.0.1:8000", upstream)}
            }}
        }}""")
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None, "nginx did not start"
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/morpork"
        finally:
            process.kill()
