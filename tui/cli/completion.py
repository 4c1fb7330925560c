"""Shell completion of names and keys. Nothing is imported until the shell asks."""

from collections.abc import Callable

import click
from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def names(topic: str, *, files: bool = False) -> Completer:
    """Return a completer that offers the names of `fitscope list TOPIC`, or else files."""

    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
        from fitscope.presets.catalogue import entries

        found = [
            CompletionItem(entry["name"], help=entry["help"])
            for entry in entries(topic)
            if entry["name"].startswith(typed) and (entry["name"] + entry["help"]).isprintable()
        ]
        return found or ([CompletionItem(typed, type="file")] if files else [])

    return complete


def keys(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    """Offer the preset keys that start with what is typed."""
    from fitscope.presets.catalogue import all_keys

    return [CompletionItem(f"{key}=") for key in all_keys() if key.startswith(typed)]
