"""Takes in the user's files. Each is checked and cleaned, and waits outside the project until all have passed."""

import io
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Literal, Self

from PIL import Image

from panelwright import changes, limits
from panelwright.changes import Change
from panelwright.configs.profile import Profile
from panelwright.errors import Mistake
from panelwright.formats.pictures import list_pictures, read_map, read_picture
from panelwright.memory.sheets import Reference
from panelwright.memory.store import Store
from panelwright.memory.story import Loop, Story
from panelwright.tools.bench import png
from panelwright.values import File, file_name, files_in

Paths = str | Path | Sequence[str | Path]
SAME_SHAPE = 0.03
"""How far two aspect ratios may differ, as after rounding in a resize."""


class Intake:
    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory()
        self._names: dict[File, Path] = {}
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def files(self) -> Iterator[tuple[File, bytes]]:
        return ((name, path.read_bytes()) for name, path in self._names.items())

    def _keep(self, data: bytes, suffix: Literal["png", "safetensors"] = "png") -> File:
        name = file_name(data, suffix)
        self._names[name] = Path(self._scratch.name, Path(name).name)
        self._names[name].write_bytes(data)
        return name

    def picture(self, path: str | Path) -> File:
        return self._keep(png(read_picture(Path(path).expanduser())))

    def _pictures(self, name: str, paths: Paths) -> tuple[File, ...]:
        paths = [paths] if isinstance(paths, str | Path) else paths
        if not 1 <= len(paths) <= limits.REFERENCES:
            raise Mistake(f"{name} has {len(paths)} pictures. Give from 1 to {limits.REFERENCES}.")
        return tuple(dict.fromkeys(map(self.picture, paths)))

    def references(
        self,
        pictures: Mapping[str, Paths],
        image_prompts: Mapping[str, Paths],
        loras: Mapping[str, str | Path],
        triggers: Mapping[str, str],
        profile: Profile,
    ) -> dict[str, Reference]:
        if stray := [name for name in triggers if name not in loras]:
            raise Mistake(f'--trigger names "{stray[0]}", who has no --lora.')
        if twice := [name for name in image_prompts if name in pictures or name in loras]:
            raise Mistake(f'"{twice[0]}" has an --image-prompt, and so can have no --reference or --lora.')
        if loras or image_prompts:
            profile.check_learns("--lora" if loras else "--image-prompt")
        if image_prompts:
            profile.check_method("ip-adapter")
        found = {name: Reference(pictures=self._pictures(name, paths)) for name, paths in pictures.items()}
        for name, paths in image_prompts.items():
            found[name] = Reference(pictures=self._pictures(name, paths), method="ip-adapter")
        for name, path in loras.items():
            from panelwright.formats.lora import read_lora

            lora = self._keep(read_lora(Path(path).expanduser(), profile, triggers.get(name, "")), "safetensors")
            found[name] = found.get(name, Reference()).but(lora=lora, method="lora")
        return found

    def adopt(self, story: Story, earlier: Store) -> None:
        """Copies what the story has inherited."""
        for name in files_in(story):
            if name not in self._names:
                self._keep(earlier.read(name), "png" if name.endswith(".png") else "safetensors")

    def panels(self, story: Story, folder: Path) -> Story:
        """The story with the folder's pictures as its panels. They are audited, and repaired only when asked."""
        paths, panels, aspects = list_pictures(folder), [], []
        if len(paths) != len(story.panels):
            raise Mistake(
                f"{folder} has {len(paths)} pictures, and the plan has {len(story.panels)} pages. Give one for each."
            )
        for panel, path in zip(story.panels, paths, strict=True):
            picture = read_picture(path, longest=None)
            aspects.append(picture.width / picture.height)
            if not 1 / limits.ASPECT <= aspects[-1] <= limits.ASPECT:
                raise Mistake(f"{path} is more than {limits.ASPECT} times as long as it is wide. Cut it into panels.")
            panels.append(panel.but(image=self._keep(png(picture)), own=True))
        brief = story.brief.but(aspect=round(median(aspects), 3))
        return story.but(brief=brief, panels=tuple(panels), to_survey=True, loop=Loop(closed=True))

    def change(self, change: Change, story: Story, read: Callable[[File], bytes]) -> Change:
        """The change, with its paths pointing at the files as the project will hold them."""

        def fitted(path: Path, picture: Image.Image, numbers: Sequence[int]) -> Path:
            """At the size of the panel that it was made from."""
            image = next((p.delivered for n, p in enumerate(story.panels, 1) if n in numbers), None)
            width, height = Image.open(io.BytesIO(read(image))).size if image else picture.size
            if abs(picture.width / picture.height * height / width - 1) > SAME_SHAPE:
                sizes = f"{picture.width} by {picture.height}, and its panel {width} by {height}"
                raise Mistake(f"{path} is {sizes}. Give it that shape.")
            return Path(self._keep(png(picture.resize((width, height), Image.Resampling.LANCZOS))))

        def mask(path: Path, numbers: Sequence[int]) -> Path:
            marked = read_map(path).point(lambda value: 255 * (value > 127))
            if not marked.getbbox():
                raise Mistake(f"{path} marks nothing. Paint white where the picture may change.")
            return fitted(path, marked, numbers)

        match change:
            case changes.Dress(mask=Path() as path):
                return change.but(mask=mask(path, change.panels))
            case changes.Retouch():
                return change.but(mask=mask(change.mask, [change.panel]))
            case changes.PutBack():
                return change.but(
                    picture=fitted(change.picture, read_picture(change.picture, longest=None), [change.panel])
                )
            case changes.Follow(kind="depth"):
                return change.but(picture=Path(self._keep(png(read_map(change.picture)))))
            case changes.Follow(picture=path) | changes.Restyle(picture=Path() as path):
                return change.but(picture=Path(self.picture(path)))
            case changes.Adopt():
                return change.but(pictures=tuple(map(Path, self._pictures(change.who, change.pictures))))
        return change
