"""What runs on the visitor's device. It stands where `web/application.py` does on a server."""

import json
import re
from dataclasses import replace
from pathlib import Path

from abduce.cache import digest
from abduce.model.source import Source
from abduce.publishing.rules import PublishedFiles, Rules
from abduce.web import journey
from abduce.web.exchange import Reply
from abduce.web.limits import MAX_BODY_BYTES, too_long
from abduce.web.rendering import Frame, page, problem_page
from abduce.web.review import reviewed
from abduce.web.service import Service
from abduce.web.surroundings import Surroundings
from abduce.web.theme import Theme

# Unpacked beside the packages.
SETUP = "setup.json"
# All text is escaped, so this finds only tags that we wrote.
_OUTWARD_LINK = re.compile(r'(<a\s[^>]*?)\bhref(?=="[a-zA-Z]+:)')


class Device:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def respond(self, fields: str, address: str = "") -> Reply:
        """`fields` is JSON: a form's names and values, or null for the start page. `address` is a folder."""
        frame, pairs = self.frame, json.loads(fields)
        if translated := frame.service and frame.service.at(address):
            frame = frame._replace(service=translated)
        if not frame.service:
            return problem_page(frame, 200, "The consultation will start once the file loads.")
        if pairs is None:
            return journey.start_page(frame)
        if len(fields) > MAX_BODY_BYTES:
            return problem_page(frame, 413, frame.service.language.text_of(too_long()))
        form: dict[str, list[str]] = {}
        for name, value in pairs:
            form.setdefault(name, []).append(value)
        return journey.respond(frame.service, frame, form)

    def rehearse(self) -> None:
        """While the visitor reads, so that no step has to wait for a module to be compiled."""
        self.respond('[["do", "results"]]')


class Playground(Device):
    def __init__(self, site: Surroundings, aliases: dict[str, str], texts: dict[str, str]) -> None:
        super().__init__(Frame(site=site))
        self._aliases, self._texts, self._identity = aliases, texts, ""

    def respond(self, fields: str, address: str = "") -> Reply:
        """The rules may be a stranger's, and a link of theirs could carry an answer away."""
        reply = super().respond(fields)
        if reply.media_type != "text/html":
            return reply
        return reply._replace(body=_OUTWARD_LINK.sub(r"\1title", reply.body))

    def languages(self, text: str) -> list[str]:
        """Those whose archives must be unpacked before this is loaded. One too many does no harm."""
        return re.findall(r"\blanguage\s+([a-z]+)", text.lower())

    def edit(self, identity: str, name: str, text: str, edits: str) -> tuple[str, str]:
        """Gives a stamp and the review. `edits` is JSON: the texts of the site's files that have been edited.

        While a text does not load, the last of its identity that did still runs.
        """
        stamp, files = digest(text, edits), PublishedFiles(self._aliases, self._texts | json.loads(edits))
        service, review = reviewed(replace(Source.of(text, name), disk=files), stamp)
        if not service and identity == self._identity:
            service = self.frame.service
        self.frame, self._identity = Frame(service, review, site=self.frame.site), identity
        return stamp, page("review", self.frame).body


def frame_for(rules: Rules, site: Surroundings) -> Frame:
    return Frame(Service(rules.load(), {}), site=site)


def start(folder: str) -> Device:
    setup = json.loads(Path(folder, SETUP).read_bytes())
    theme, *rest = setup["site"]
    site = Surroundings(Theme(*theme), *rest)
    if site.is_playground:
        return Playground(site, *setup["files"])
    return Device(frame_for(Rules(*setup["rules"]), site))
