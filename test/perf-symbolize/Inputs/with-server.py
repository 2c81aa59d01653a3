"""with-server.py KIND[=PATH] COMMAND...: runs a command beside a debuginfod.

real=FOLDER  elfutils' server. It listens on every interface, so run this in a
             network namespace of its own.
file=FILE    sends that file whatever is asked
status=CODE  answers with that HTTP error
slow         accepts connections and never answers
down         refuses connections
"""
import fcntl
import http.server
import os
import socket
import struct
import subprocess
import sys
import threading
import time
import urllib.request

kind, _, path = sys.argv[1].partition("=")


class SendFile(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print("server: GET", self.path, file=sys.stderr, flush=True)
        if kind == "status":
            return self.send_error(int(path))
        with open(path, "rb") as file:
            body = file.read()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def run_command(port):
    env = dict(os.environ, DEBUGINFOD_URLS=f"http://127.0.0.1:{port}")
    return subprocess.run(sys.argv[2:], env=env).returncode


def has_scanned(port):
    try:
        url = f"http://127.0.0.1:{port}/metrics"
        with urllib.request.urlopen(url) as page:
            return b"found_debuginfo_total" in page.read()
    except OSError:
        return False


def run_beside_real_server(port=8002):
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    loopback = struct.pack("16sH22x", b"lo", up)
    answer = fcntl.ioctl(socket.socket(), get_flags, loopback)
    _, flags = struct.unpack("16sH22x", answer)
    assert not flags & up, "not in a new network namespace"
    fcntl.ioctl(socket.socket(), set_flags, loopback)
    command = ["debuginfod", "-F", "-p", str(port), "-d", ":memory:", path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not has_scanned(port):
                time.sleep(0.05)
            return run_command(port)
        finally:
            server.kill()


if kind == "real":
    sys.exit(run_beside_real_server())
if kind in ("file", "status"):
    mock = http.server.HTTPServer(("127.0.0.1", 0), SendFile)
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    sys.exit(run_command(mock.server_port))
with socket.socket() as held:
    held.bind(("127.0.0.1", 0))
    if kind == "slow":
        held.listen()
    sys.exit(run_command(held.getsockname()[1]))
