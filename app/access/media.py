"""A page's downloads and pictures, which Streamlit serves to whoever has their address.

Each address is signed for its caller on its way to the page, and the gate asks for that signature.
"""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from app.access.keys import Keys, matches

_MEDIA = "/media/"
_SIGNATURE = "for"


def signing(send: Send, keys: Keys, caller: str) -> Send:
    """Only the fields that Streamlit fills are signed: a user's text may hold an address too."""

    async def send_signed(message: Message) -> None:
        if _MEDIA.encode() in (message.get("bytes") or b""):
            told = ForwardMsg.FromString(message["bytes"])
            for file in (told.backend_operation_response.deferred_file, *told.delta.new_element.imgs.imgs):
                if file.url.startswith(_MEDIA):
                    file.url += f"?{_SIGNATURE}={_signature(keys, caller, file.url)}"
            message = {**message, "bytes": told.SerializeToString()}
        await send(message)

    return send_signed


def check_signature(request: Request, path: str, keys: Keys, caller: str) -> None:
    if path.startswith(_MEDIA) and not matches(request.query_params.get(_SIGNATURE), _signature(keys, caller, path)):
        raise HTTPException(403, "This file was made for another browser.")


def _signature(keys: Keys, caller: str, path: str) -> str:
    return keys.sign(f"media:{caller}:{path}")
