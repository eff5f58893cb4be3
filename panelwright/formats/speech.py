"""Finds the dialogue in a panel's text. The text is the only record, so a new caption is never at odds with it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from panelwright.tools.language.mentions import Member, mentions
from panelwright.tools.language.sentences import QUOTED

CUE = re.compile(r"(?P<name>[^:\uff1a()\n]{1,80}?)(?: ?\((?P<manner>[^\n]*?)\))?(?:: +|\uff1a)(?P<words>\S.*)")
_UNSEEN = re.compile(r"(?i)\b(?:V\.?O|O\.?S|O\.?C|off[- ]?screen|voice[- ]?over)\b")
_SAYS = "said|says|asked|asks|cried|cries|called|calls|shouted|shouts|whispered|whispers|replied|replies|answered"
_WHO = r"[\w.'\u2019-]+(?: [\w.'\u2019-]+){0,3}"
_TAG = re.compile(rf"[ ,]*(?:(?:{_SAYS}) {_WHO}|{_WHO} (?:{_SAYS}))[.,:]? *|.{{1,8}}[说說问問喊道][\uff1a\uff0c\u3002]")


@dataclass(frozen=True)
class Speech:
    """A line of dialogue or, with no `name`, a paragraph of narration."""

    words: str
    name: str | None = None
    manner: str = ""
    who: str | None = None
    """The speaker's id, if that is one of the cast."""

    @property
    def unseen(self) -> bool:
        return bool(_UNSEEN.search(self.manner))

    @property
    def cue(self) -> str:
        return f"{self.name} ({self.manner})" if self.manner else self.name or ""

    def __str__(self) -> str:
        return f"{self.cue}: {self.words}" if self.name else self.words


def read_speech(text: str, cast: Sequence[Member], voices: Iterable[str] = ()) -> list[Speech]:
    """A line such as "MINA (softly): Hello." is dialogue if it opens with one of the cast or the `voices`."""
    ids: dict[str, str | None] = {voice.casefold(): None for voice in voices}
    ids |= {member.name.casefold(): member.id for member in cast}
    found = []
    for line in filter(None, map(str.strip, text.splitlines())):
        cue = CUE.fullmatch(line)
        if cue and (name := cue["name"].strip()).casefold() in ids:
            found.append(Speech(cue["words"], name, cue["manner"] or "", ids[name.casefold()]))
        else:
            found.append(Speech(line))
    return found


def lift_quotes(paragraph: str, cast: Sequence[Member]) -> list[Speech]:
    """Turns '"Stop!" cried Mina.' into Mina's line. A paragraph that would lose more than such a tag stays whole."""
    quotes = list(QUOTED.finditer(paragraph))
    if not quotes:
        return [Speech(paragraph)]
    pieces = re.split(
        r"(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<=[.!?\u3002])(?<=\S) +|\x00", QUOTED.sub("\x00", paragraph)
    )
    pieces = [piece.strip() for piece in pieces if piece.strip()]
    tags = [piece for piece in pieces if _TAG.fullmatch(piece)]
    narration = [piece for piece in pieces if piece not in tags]
    speakers = {mention.id for tag in tags for mention in mentions(tag, cast)}
    if len(speakers) != 1 or not all(piece[-1] in ".!?\u3002" and not piece[0].islower() for piece in narration):
        return [Speech(paragraph)]
    [speaker] = [member for member in cast if member.id in speakers]
    words = re.sub(",$", ".", " ".join(quote[0][1:-1].strip() for quote in quotes))
    return [*[Speech(" ".join(narration))] * bool(narration), Speech(words, speaker.name, who=speaker.id)]
