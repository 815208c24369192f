"""A visitor without a browser. It sends and fetches what the dashboard's own JavaScript would."""

import http.client
import json
import time
import zlib
from contextlib import ExitStack
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

PATIENCE_SECONDS = 240


class Visitor:
    def __init__(self, url, page="", **query):
        address = urlsplit(url).netloc
        self._open = ExitStack()
        self._socket = self._open.enter_context(
            connect(f"ws://{address}/_stcore/stream", proxy=None, max_size=None, compression=None)
        )
        self._http = http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)
        self._page, self._script, self._query = page, "", urlencode(query)
        self._elements, self._fetched, self._moves, self._polled = {}, {}, 0, None
        self.frames, self.frame_bytes, self._fragments = {}, {}, {}
        self.rerun()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._open.close()
        self._http.close()

    def elements(self, kind):
        return [getattr(each, kind) for each in self._elements.values() if each.WhichOneof("type") == kind]

    def view(self, key):
        """The id and the data of the live view with this key."""
        found = next(each for each in self.elements("bidi_component") if each.id.endswith(f"-view.{key}"))
        return found.id, json.loads(found.json)

    def drag(self, key, **values):
        """Fetches the frame for a slider that is still held."""
        self._fetch(key, self.view(key)[1], values)

    def release(self, key):
        self._moves += 1
        event = {"event": "released", "value": {"move": self._moves, "values": self._fetched[key][1]}}
        view = self.view(key)[0]
        trigger = f"$$STREAMLIT_INTERNAL_KEY_{view}__events"
        self.rerun(self._fragments[view], id=trigger, json_trigger_value=json.dumps([event]))

    def press(self, label):
        button = next(each for each in self.elements("button") if each.label == label)
        assert not button.disabled, label
        self.rerun(self._fragments[button.id], id=button.id, trigger_value=True)

    def enter(self, label, number):
        box = next(each for each in self.elements("number_input") if each.label == label)
        self.rerun(id=box.id, double_value=number)

    def wait_for_job(self, keep_waiting=lambda: True):
        """Polls as the page asks, until no job is on show."""
        while self._polled and keep_waiting():
            time.sleep(self._polled.interval)
            self.rerun(fragment=self._polled.fragment_id)

    def rerun(self, fragment="", **widget):
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string, state.fragment_id = self._page, self._query, fragment
        state.page_script_hash = self._script
        if widget:
            state.widget_states.widgets.add(**widget)
        self._socket.send(message.SerializeToString())
        while not self._take(ForwardMsg.FromString(self._socket.recv(PATIENCE_SECONDS))):
            pass
        assert not self.elements("exception"), self.elements("exception")
        for each in self.elements("bidi_component"):
            self._fetch(each.id.partition("-view.")[2], json.loads(each.json), {})

    def _take(self, message):
        """True once the script has ended."""
        kind = message.WhichOneof("type")
        if kind == "new_session" and not message.metadata.run.fragment_ids:
            self._elements, self._polled = {}, None
        elif kind == "delta":
            path = tuple(message.metadata.delta_path)
            if message.delta.HasField("new_element"):  # it may replace a container
                self._elements = {at: each for at, each in self._elements.items() if at[: len(path)] != path}
            element = self._elements[path] = message.delta.new_element
            for widget in (element.button, element.bidi_component):
                self._fragments[widget.id] = message.delta.fragment_id
        elif kind == "page_info_changed":
            self._query = message.page_info_changed.query_string
        elif kind == "navigation":
            self._script = message.navigation.page_script_hash
        elif kind == "auto_rerun":
            self._polled = message.auto_rerun
        return kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    def _fetch(self, key, data, moved):
        wanted = data["revision"], {slider["name"]: slider["value"] for slider in data["sliders"]} | moved
        if self._fetched.get(key) == wanted:
            return
        self._fetched[key] = wanted
        try:
            response = self._get(f"{data['url']}?{urlencode(wanted[1])}")
        except ConnectionError:  # the server closes an idle connection, and a browser opens another
            self._http.close()
            response = self._get(f"{data['url']}?{urlencode(wanted[1])}")
        body = response.read()
        assert response.status == 200, body
        self.frames[key], self.frame_bytes[key] = zlib.decompress(body), len(body)

    def _get(self, path):
        self._http.request("GET", path)
        return self._http.getresponse()
