"""What the shell offers on Tab. Nothing is imported until it asks."""

from collections.abc import Callable

import click
from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def names(topic: str, *, files: bool = False) -> Completer:
    """Offers the names of `fitscope list TOPIC`, or files once none of them fits."""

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
    from fitscope.presets.catalogue import all_keys

    return [CompletionItem(f"{key}=") for key in all_keys() if key.startswith(typed)]
