"""Where the server listens, and the addresses by which browsers reach it."""

import errno
import os
import socket
from ipaddress import ip_address

import psutil  # type: ignore[import-untyped]
from yarl import URL

from fitscope.solvers.common.errors import InputError

_HOST_REMEDY = "Give --host an address of this machine, or 0.0.0.0 for all of them."


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket, or raise InputError."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise InputError(f"Cannot find the host {host!r}. {_HOST_REMEDY}") from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    try:
        return socket.create_server(address, family=family, dualstack_ipv6=address[0] == "::")
    except ValueError:
        raise InputError(f"This machine has no IPv6. {_HOST_REMEDY}") from None
    except OSError as error:
        messages = {
            errno.EADDRINUSE: f"Port {port} is in use. Choose another, or --port 0 for a free one.",
            errno.EACCES: f"This account may not use port {port}. Choose a --port above 1023.",
        }
        number = error.errno or 0
        other = f"Cannot listen on {host}: {os.strerror(number)}. {_HOST_REMEDY}"
        raise InputError(messages.get(number, other)) from None


def is_loopback(host: str) -> bool:
    """Return whether a name or an address can only mean this machine, whatever DNS says."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def urls(host: str, listener: socket.socket) -> list[URL]:
    """Return the addresses of a socket that was asked to listen on `host`."""
    address, port = listener.getsockname()[:2]
    if ip_address(address).is_unspecified:
        hosts = network_addresses({socket.AF_INET, listener.family}) or ["127.0.0.1"]
    else:
        hosts = [address if is_loopback(address) else host.strip("[]")]
    return [URL.build(scheme="http", host=each, port=port) for each in hosts]


def network_addresses(families: set[socket.AddressFamily]) -> list[str]:
    """Return the addresses that other machines may reach, with those of IPv4 first."""
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family in families
    ]
    usable = [each for each in found if not (each.is_loopback or each.is_link_local)]
    return [str(each) for each in sorted(usable, key=lambda each: each.version)]


def parse_public_url(text: str) -> URL:
    """Return the address that a proxy gives the server, or raise InputError."""
    try:
        url = URL(text)
        if url.scheme in ("http", "https") and url.host and not (url.query or url.fragment):
            return url
    except ValueError:
        pass
    raise InputError(f"Cannot use {text!r} as --public-url. Give one like https://example.org/ml")
