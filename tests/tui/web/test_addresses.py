import socket

import pytest

from fitscope.tui.web import addresses
from fitscope.tui.web.access import Access


@pytest.mark.parametrize("host", ["localhost", "0.0.0.0", "::", "[::1]"])
def test_each_link_reaches_the_listener(host):
    if ":" in host and not socket.has_dualstack_ipv6():
        pytest.skip("There is no IPv6.")
    with addresses.listen(host, 0) as listener:
        urls = addresses.urls(host, listener)
        assert urls and not {url.host for url in urls} & {"0.0.0.0", "::"}
        for url in urls:
            with socket.create_connection((url.host, url.port), 10), listener.accept()[0] as end:
                assert end.getsockname()[0].endswith(url.host)


@pytest.mark.parametrize("text", ["https://example.org/ml", "https://example.org/ml/"])
def test_a_public_link_ends_in_the_token(text):
    url = addresses.parse_public_url(text)
    access = Access.create(True, url)
    assert access.link(url) == f"https://example.org/ml/{access.token}/"
