"""The fonts that ship with Panelwright, and those of this machine that fill their gaps."""

import functools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import font_fredoka_one
import font_roboto
import font_source_serif_pro
import regex
import typst
import uharfbuzz

from panelwright.errors import Mistake
from panelwright.formats.layout.model import Face

CURES = {
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}": "Noto Sans CJK (fonts-noto-cjk)",
    r"\p{Arabic}": "Noto Naskh Arabic (fonts-noto-core)",
    r"\p{Extended_Pictographic}": "Noto Color Emoji (fonts-noto-color-emoji)",
    r"\s\S": "the Noto font for that script (fonts-noto-core)",
}
"""A font for each script, and its Debian package."""
_REGIONS = {
    "ja": "JP|Hiragino|Yu Gothic|Meiryo",
    "ko": "KR|Gothic Neo|Malgun",
    "zh": "SC|YaHei",
    **dict.fromkeys(("zh-Hant", "zh-TW", "zh-HK"), "TC|JhengHei"),
}
"""The same ideograph is drawn differently in each."""
_INVISIBLE = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}]")


@dataclass(frozen=True)
class Font:
    family: str
    path: str
    index: int = 0

    @functools.cached_property
    def _face(self) -> uharfbuzz.Face:
        return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(self.path), self.index)

    @functools.cached_property
    def _shaper(self) -> uharfbuzz.Font:
        return uharfbuzz.Font(self._face)

    def has(self, char: str) -> bool:
        return bool(self._shaper.get_nominal_glyph(ord(char)))

    def width(self, text: str) -> float:
        """In ems, once shaped."""
        buffer = uharfbuzz.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        uharfbuzz.shape(self._shaper, buffer)
        return float(sum(glyph.x_advance for glyph in buffer.glyph_positions) / self._face.upem)


SHIPPED: dict[Face, Font] = {
    "serif": Font("Source Serif Pro", font_source_serif_pro.font_files_ttf["SourceSerifPro"]),
    "sans": Font("Roboto", font_roboto.font_files["Roboto"]),
    "bold": Font("Roboto", font_roboto.font_files["RobotoMedium"]),
    "display": Font("Fredoka One", font_fredoka_one.font_files["FredokaOne"]),
}


@contextmanager
def only(paths: Iterable[str]) -> Iterator[typst.Fonts]:
    """Typst loads whole folders, and might pick a wider member of a family than the one that was measured."""
    # Windows deletes no font that is still open.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for number, path in enumerate(sorted(set(paths))):
            shutil.copyfile(path, Path(folder, f"{number}.ttf"))
        yield typst.Fonts(False, False, [folder])


def _upright(found: typst.Fonts) -> list[Font]:
    """The plainest member of each family."""
    plainest_last = sorted(
        found.fonts(), key=lambda f: (f.style == "normal", -abs(f.stretch - 1), -abs(f.weight - 400))
    )
    return list({f.family: Font(f.family, f.path, f.index) for f in plainest_last if f.path}.values())


def installed() -> list[Font]:
    return [font for font in _upright(typst.Fonts(True, False)) if "LastResort" not in font.family.replace(" ", "")]


def chosen(name: str) -> Font:
    """By its file, or by the name of an installed family."""
    if Path(name).is_file():
        with only([name]) as held:
            found = [replace(font, path=name) for font in _upright(held)]
    else:
        found = [font for font in installed() if font.family.casefold() == name.casefold()]
    if not found:
        raise Mistake(f'--font takes a TrueType or OpenType file, or an installed family, and "{name}" is neither.')
    return found[0]


def uncovered(text: Iterable[str], fonts: Iterable[Font]) -> set[str]:
    fonts = list(fonts)
    return {char for char in set(text) if not _INVISIBLE.match(char) and not any(font.has(char) for font in fonts)}


def covering(chars: set[str], language: str) -> list[Font]:
    """As few installed fonts as will draw these, by preference the Noto ones and those of the language's region."""
    region = _REGIONS.get(language) or _REGIONS.get(language.partition("-")[0], "SC")

    def merit(font: Font) -> tuple[int, bool, bool, bool, bool, str]:
        name, odd = font.family, regex.search("Mono|Nastaliq|Kufi|Math|Display", font.family)
        local = bool(regex.search(rf"\b(?:{region})\b", name))
        return sum(map(font.has, chars)), not odd, local, "Noto" in name, "Sans" in name or "Naskh" in name, name

    candidates, found = installed() if chars else [], []
    while chars and candidates and merit(best := max(candidates, key=merit))[0]:
        found.append(best)
        chars = uncovered(chars, [best])
    return found


def advice(missing: set[str]) -> str:
    sample = "".join(sorted(missing))
    cure = next(cure for script, cure in CURES.items() if regex.search(f"[{script}]", sample))
    return f'No font on this machine can draw "{sample[:8]}". Install {cure}, or name a font with --font.'
