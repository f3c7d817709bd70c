import contextlib
import socket
import threading
import webbrowser
from typing import Annotated
from urllib.parse import urlencode

import typer

from app.listening import PORT, sub_path


def app(
    host: Annotated[
        str, typer.Option(envvar="SLICESCOPE_HOST", help="The address to listen on. 0.0.0.0 opens the app to others.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="SLICESCOPE_PORT", min=0, max=65535, help="0 takes any free port.")
    ] = PORT,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    base_path: Annotated[
        str, typer.Option(envvar="SLICESCOPE_BASE_PATH", help="Serve under this path, such as /slicescope.")
    ] = "",
) -> None:
    """Start the app. The link that it prints, with its token, makes a browser the owner's."""
    from app.access.keys import Keys
    from app.settings import Settings
    from engine.jobs.worker import worker_maker

    settings = Settings.from_environment()
    worker_maker(settings.ray, settings.ray_gpus)  # a cluster that does not answer is refused before anything starts
    token = Keys.of(settings).token
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except OSError as error:
        raise ValueError(f"cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host") from error
    # Each answer is many small messages, which must not wait for one another's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    base_path = sub_path(base_path)
    link, invitation = _addresses(host, listener.getsockname()[1], base_path, token)
    print(f"SliceScope is at {link} (your link as the owner: keep it to yourself)")
    print(f"Visitors open {invitation} {'with the' if settings.password else 'and need no'} password.", end=" ")
    print("Ctrl+C stops it.", flush=True)
    if browser:
        # The socket already listens, so the browser starts while the server does.
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    from app.server import serve

    with contextlib.suppress(KeyboardInterrupt):
        serve(listener, base_path)


def _addresses(host: str, port: int, base_path: str, token: str) -> tuple[str, str]:
    """The owner's and the visitors'. On every interface, the owner is here and the visitors are elsewhere."""
    name = f"[{host}]" if ":" in host else host
    names = ("localhost", socket.gethostname()) if host in ("0.0.0.0", "::") else (name, name)
    own, theirs = (f"http://{name}:{port}{base_path}/" for name in names)
    return f"{own}?{urlencode({'token': token})}", theirs
