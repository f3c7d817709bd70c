"""Streamlit's settings and theme. They are code, because a config.toml would not reach an installed copy."""

from pathlib import Path
from typing import Any

from app.access.callers import CALLER_HEADER
from app.figures.style import INK
from engine.readers.limits import UPLOAD_BYTES

ASSETS = Path(__file__).parent / "assets"

SETTINGS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.enableRich": False,
    # A full collection after every run takes longer than the run once torch is loaded.
    "runner.postScriptGC": False,
    # One run at a time for each visitor, so that two never change the page's state at once.
    "runner.fastReruns": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": UPLOAD_BYTES.most // 10**6,
    # This makes `st.user["caller"]`, and lets nobody else take up a caller's lost connection.
    "server.trustedUserHeaders": {CALLER_HEADER: "caller"},
    "theme.baseFontSize": 15,
    "theme.baseRadius": "0.5rem",
    "theme.showWidgetBorder": True,
    "theme.light.primaryColor": "#4f46e5",
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#f3f4f9",
    "theme.light.textColor": INK,
    "theme.light.borderColor": "#dadde8",
    "theme.dark.primaryColor": "#7470f5",
    "theme.dark.backgroundColor": "#11141d",
    "theme.dark.secondaryBackgroundColor": "#1c2130",
    "theme.dark.textColor": "#e7eaf3",
    "theme.dark.borderColor": "#323a50",
}
