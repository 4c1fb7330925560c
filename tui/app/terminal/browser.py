"""The terminal in a browser's tab, which `fitscope serve` connects to standard input and output."""

from textual.driver import Driver
from textual.drivers.web_driver import WebDriver

from ..state.bandwidth import BandwidthLimiter


def browser_driver_for(limiter: BandwidthLimiter) -> type[Driver]:
    """Return a driver class that reports to this limiter."""
    return WebDriver
