"""A kiosk's exports. It writes no file: a browser gets a download, and a terminal the text."""

from io import BytesIO
from pathlib import Path

from textual.app import App

from fitscope.presets.files import preset_text

from ...figures.files import FORMATS, has_matplotlib
from ...worker.messages import Download, Export
from ..state.session import Session
from .dialog import Dialog
from .exports import KINDS, copied_dialog, kinds_for, settings_text
from .pickers import table_picker
from .select import Choice, SelectDialog

TEXT_KINDS = ("submission", "preset", "script")
DESCRIPTIONS = {"submission": "Your answer, to hand in.", "preset": "These settings, as TOML."}


def download_dialog(session: Session, screenshot: str) -> Dialog:
    """Ask what to export. `screenshot` is the screen as SVG."""
    assert session.kiosk
    in_browser = session.kiosk.in_browser
    possible = KINDS if in_browser else TEXT_KINDS
    needs = {"figure": has_matplotlib(), "predictions": bool(session.kiosk.tables)}
    kinds = [kind for kind in kinds_for(session) if kind in possible and needs.get(kind, True)]
    choices = [Choice(kind, DESCRIPTIONS.get(kind, KINDS[kind][1])) for kind in kinds]

    def export(kind: str) -> Dialog | None:
        name = KINDS[kind][0]
        if kind in ("submission", "preset"):
            session.last_saved = session.experiment
        match kind:
            case "submission" if session.assignment and not in_browser:
                # Only the free keys, since it may have to be copied from the screen.
                answer = session.assignment.submission(session.experiment)
                session.give_file(name, preset_text(answer).encode())
            case "submission" | "preset":
                path = Path(name).with_suffix(".toml")
                session.give_file(path.name, settings_text(session, kind, path).encode())
            case "screenshot":
                session.give_file(name, screenshot.encode())
            case "model" | "script":
                session.send(Export(kind, name))
            case "predictions":
                return table_picker(
                    session,
                    "The table to predict",
                    lambda table: session.send(Export("predictions", name, table)),
                )
            case "figure":
                return SelectDialog(
                    "The figure's format",
                    [*map(Choice, FORMATS)],
                    lambda suffix: session.send(Export("figure", f"figure.{suffix}")),
                )
        return None

    return SelectDialog("Download" if in_browser else "Copy", choices, export)


def deliver(app: App[None], session: Session, download: Download) -> None:
    """Send the file to the browser, or else show its text and put that on the clipboard."""
    if session.kiosk and session.kiosk.in_browser:
        app.deliver_binary(BytesIO(download.content), save_filename=download.name)
        session.notify(f"Sent {download.name} to your browser's downloads.")
    else:
        app.copy_to_clipboard(text := download.content.decode())
        app.push_screen(copied_dialog(download.name, text))
