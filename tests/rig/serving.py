"""`newsieve serve` on a folder of its own, started as often as a test likes."""

import re
from urllib.parse import urlencode

from tests.rig.api import route_of
from tests.rig.basics import NEWSIEVE, free_port, newsieve
from tests.rig.deployment import WorkerProcess


class Serve(WorkerProcess):
    def read(self, route, headers=None):
        """On a crowded machine a read may be refused as busy, and a client then asks again."""
        for _ in range(20):
            if (reply := super().read(route, headers))[0] != 503:
                break
        return reply

    def get_json(self, route, **parameters):
        status, reply = self.read(f"{route}?{urlencode(parameters)}")
        assert status == 200, reply
        return reply

    def feeds(self):
        return self.get_json("/v1/feeds")["feeds"]

    def settled(self, articles=None, seconds=120):
        """Once it has tried every source, and they have brought so many articles."""

        def is_done():
            feeds = self.feeds()
            tried = all(feed["next_try"] for feed in feeds)
            return feeds and tried and articles in (None, sum(feed["articles"] for feed in feeds))

        self.ready().wait_for(is_done, f"{articles} articles", seconds)
        return self

    def topics(self, **parameters):
        found, cursor = [], ""
        while cursor is not None:
            page = self.get_json("/v1/topics", cursor=cursor, **parameters)
            found, cursor = found + page["topics"], page["next"]
        return found

    def developments(self, since="", **parameters):
        """All of them, and the cursor after."""
        found, page = [], {"next": since, "more": True}
        while page["more"]:
            page = self.get_json("/v1/developments", since=page["next"], **parameters)
            found += page["developments"]
        return found, page["next"]

    def texts(self, topic):
        return [each["text"] for each in self.get_json(route_of(topic, "/new"))["sentences"]]


class Machine:
    """Each start has the same folder and the same port."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self.state, self.port = folder, folder / "state", free_port()
        self.started = []

    def start(self, *sources, command=NEWSIEVE, **settings):
        settings = {"state_dir": self.state, "api_port": self.port, **settings}
        place = self.folder / f"run-{len(self.started)}"
        self.started.append(Serve(place, settings, [*command, "serve", *map(str, sources)]))
        return self.started[-1]

    def run(self, *arguments):
        """Another command on the folder."""
        return newsieve(*arguments, "--state-dir", self.state)

    def holds(self, text):
        """Whether any byte of the folder still spells it."""
        pattern = re.compile(re.escape(text).encode(), re.IGNORECASE)
        return any(pattern.search(path.read_bytes()) for path in self.state.iterdir())

    def close(self):
        for each in self.started:
            each.kill()
