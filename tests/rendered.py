"""Panels whose truth is known, drawn by the training world."""

from dataclasses import replace
from random import Random

import numpy as np
from PIL import Image

from panelwright.tools.audit.inspect import inspect_panel
from panelwright.tools.briefs import Target
from panelwright.tools.requests import Inspection
from training import world

MINA = world.Character("girl", next(iter(world.SKIN)), "black", "pigtails", "dress", "red")
ROSA = replace(MINA, hair="blonde", hairstyle="long", top="blue")
FOX = world.Character("fox", "orange", garment="coat", top="purple")
BEAR = replace(FOX, kind="bear", coat="brown")
ROOM, FIELD, CARPET = ("#c9dbe8", "#b58a5a"), ("#27306b", "#2f6b3a"), ("#c9dbe8", "#6a2c70")


def scene(*cast, place=ROOM, spots=(70, 186), seed=0, style="flat"):
    """A panel and the mask of each figure. It is pasted together, since the world's own places need sprites."""
    picture, masks = Image.new("RGB", (256, 256), place[0]), []
    picture.paste(place[1], (0, 150, 256, 256))
    for who, spot in zip(cast, spots, strict=False):
        shot = world.Shot([who], [("standing", "walking", "waving")[seed % 3]], world.Place("plain", 0, "day"))
        panel = world.render(shot, Random(seed))
        shift = spot - round((panel.labels >= 16).nonzero()[1].mean())
        mask = np.roll(panel.labels >= 16, shift, 1)
        picture.paste(Image.fromarray(np.roll(panel.picture, shift, 1)), mask=Image.fromarray(mask))
        masks = [*(earlier & ~mask for earlier in masks), mask]
    return Image.fromarray(world.styles.stylise(picture, style)), masks


def sheet(bench, who, style="flat"):
    return bench.keep_picture(scene(who, place=("white", "white"), spots=[128], seed=9, style=style)[0])


def target(name, label, **more):
    return Target(**{"id": name, "name": name.title(), "label": label, "sheet": None, "foreign": True} | more)


def inspect(bench, picture, cast, plate, **more):
    names = {"picture": bench.keep_picture(picture), "plate": bench.keep_picture(plate)}
    return inspect_panel(bench, Inspection(**names, cast=cast, relit=False, cropped=False).but(**more))
