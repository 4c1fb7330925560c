"""Stands in for the app: it speaks Textual's web protocol, and starts in a few milliseconds."""

import json
import os
import sys
import time


def send(kind, payload):
    sys.stdout.buffer.write(kind + len(payload).to_bytes(4, "big") + payload)
    sys.stdout.buffer.flush()


def offer(size):
    meta = {"type": "deliver_file_start", "key": "k", "path": '/a/.b"\r\n;é.txt', "size": size}
    meta |= {"open_method": "browser", "mime_type": "text/html", "encoding": ""}
    send(b"M", json.dumps(meta).encode())


print("__GANGLION__", flush=True)
send(b"D", f"{os.getpid()} {os.environ['COLUMNS']} {os.environ['ROWS']}".encode())
chunks = [b"one ", b"two", b""]
while header := sys.stdin.buffer.read(5):
    payload = sys.stdin.buffer.read(int.from_bytes(header[1:], "big"))
    match json.loads(payload) if header.startswith(b"M") else payload:
        case {"type": "quit"} | b"quit":
            break
        case {"type": "resize", "width": width, "height": height}:
            send(b"D", f"{width} {height}".encode())
        case {"type": "deliver_chunk_request"}:
            from textual._binary_encode import dump

            send(b"P", dump(("deliver_chunk", "k", chunks.pop(0))))
        case b"offer":
            offer(7)
        case b"offer too much":
            offer(8)
        case b"crash":
            raise RuntimeError
        case b"hang":
            time.sleep(600)
        case b"flood":
            while True:
                send(b"D", os.urandom(1 << 16))
        case _:
            send(b"D", payload)
