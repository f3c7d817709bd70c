"""A tab without a browser: it speaks to the pages over their websocket. For the tests and the load benchmark."""

import asyncio
import json
import time
from contextlib import asynccontextmanager
from http.cookies import SimpleCookie
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

_PATIENCE = 120  # seconds


def new_visitor(url):
    """The headers of someone who has just opened the address."""
    with build_opener(ProxyHandler({})).open(url, timeout=_PATIENCE) as answer:
        cookies = SimpleCookie(answer.headers["Set-Cookie"])
    return {"Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in cookies.items())}


@asynccontextmanager
async def open_tab(url, headers, path, resuming=None):
    """`path` is as in "train?run=new". `resuming` is the session of a lost connection."""
    async with connect(
        f"ws{url.removeprefix('http')}_stcore/stream",
        additional_headers=headers,
        subprotocols=["streamlit", *(["none", resuming] if resuming else [])],
        proxy=None,
        max_size=None,
        open_timeout=_PATIENCE,
        ping_interval=None,
    ) as socket:
        tab = Tab(socket, *path.partition("?")[::2])
        await tab.run()
        yield tab


class Tab:
    """`elements` is what the last whole run of the page drew, and `faults` gathers what should never be drawn."""

    def __init__(self, socket, page, query):
        self.elements, self.faults, self.draws, self.session = [], [], 0, None
        self._socket, self._where = socket, {"page_name": page, "query_string": query}
        self._serial, self._states, self._poll = 0, {}, None

    async def move(self, key, value):
        """Sets a control as the kit's script does, and gives the seconds until the whole answer is here."""
        self._serial += 1
        changes = {key: str(value)}
        query = f"{self.parts('address')[0]['query']}&{urlencode(changes)}"
        message = {"serial": self._serial, "whole": False, "query": query, "changes": changes, "events": []}
        address = next(part.id for part in self._of("bidi_component") if "-address-" in part.id)
        self._states[address] = WidgetState(id=address, json_value=json.dumps({"message": message}))
        return await self.run()

    async def press(self, label):
        button = next(button for button in self._of("button") if button.label == label)
        await self.run(WidgetState(id=button.id, trigger_value=True))

    async def write(self, key, text):
        field = next(field for field in self._of("text_input") if field.id.endswith(key))
        self._states[field.id] = WidgetState(id=field.id, string_value=text)
        await self.run()

    async def follow(self, seconds):
        """Polls as often as the page asks its browser to."""
        end = time.monotonic() + seconds
        while self._poll and time.monotonic() + self._poll.interval < end:
            await asyncio.sleep(self._poll.interval)
            await self.run(fragment_id=self._poll.fragment_id, is_auto_rerun=True)

    async def run(self, *triggers, **fragment):
        request = BackMsg(rerun_script=self._where | fragment)
        request.rerun_script.widget_states.widgets.extend([*self._states.values(), *triggers])
        began = time.perf_counter()
        await self._socket.send(request.SerializeToString())
        async with asyncio.timeout(_PATIENCE):
            while not self._take(ForwardMsg.FromString(await self._socket.recv())):
                pass
        return time.perf_counter() - began

    def parts(self, kind):
        """What the kit drew of one kind: "chart", "panel" or "address"."""
        opening = json.dumps({"kind": kind}, separators=(",", ":"))[:-1].encode()
        return [json.loads(part.bytes) for part in self._of("bidi_component") if part.bytes.startswith(opening)]

    def control(self, key):
        controls = [each for panel in self.parts("panel") for each in panel["controls"] + panel["more"]]
        return next(each for each in controls if each["key"] == key)

    def text(self):
        """All the words on the page, with its notices, and without the escapes of Markdown."""
        words = [part.body for kind in ("markdown", "alert") for part in self._of(kind)]
        words += [part.label for kind in ("button", "checkbox", "text_input", "page_link") for part in self._of(kind)]
        words += [option for radio in self._of("radio") for option in radio.options]
        words += [reply["text"] for address in self.parts("address") for reply in address["replies"]]
        return "\n".join(words).replace("\\", "").replace("\u2060", "")

    def _of(self, kind):
        return [getattr(element, kind) for element in self.elements if element.WhichOneof("type") == kind]

    def _take(self, message):
        """Whether this message ends the answer."""
        match message.WhichOneof("type"):
            case "new_session" if not message.metadata.run.fragment_ids:
                self.elements, self._poll, self.session = [], None, message.new_session.initialize.session_id
            case "delta" if message.delta.HasField("new_element"):
                element = message.delta.new_element
                self.elements.append(element)
                if element.HasField("exception") or element.alert.format == Alert.ERROR:
                    self.faults.append(str(element))
            case "navigation":
                self._where["page_script_hash"] = message.navigation.page_script_hash
            case "auto_rerun":
                self._poll = message.auto_rerun
            case "script_finished":
                self.draws += message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False
