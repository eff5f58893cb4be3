"""Every tool, by name. A tool's module is imported when it is first run, wherever that is."""

import pkgutil
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from panelwright.tools import requests as pictures
from panelwright.tools.bench import Bench
from panelwright.tools.language import (
    casting,
    depicting,
    design,
    feedback,
    posing,
    premise,
    reading,
    simplifying,
    translating,
    wording,
    writing,
)
from panelwright.tools.referenced.requests import Amend, Illustrate, Illustrated
from panelwright.values import Look, Wording

Request = TypeVar("Request", bound=BaseModel)
Result = TypeVar("Result", bound=BaseModel)


@dataclass(frozen=True)
class Tool(Generic[Request, Result]):
    path: str
    request: type[Request]
    result: type[Result]
    purpose: str
    remembered: bool = True
    """Whether a stored result may stand for running it again."""
    draws: bool = False
    """Whether its result depends on the image model's weights."""

    @property
    def name(self) -> str:
        return self.path.partition(":")[2]

    def run(self, bench: Bench, request: Request) -> Result:
        result: Result = bench.models.call(
            lambda: pkgutil.resolve_name(f"panelwright.tools.{self.path}")(bench, request)
        )
        return result


WRITE_PREMISE = Tool("language.premise:write_premise", premise.WritePremise, premise.Premise, "inventing the cast")
WRITE_PAGES = Tool("language.writing:write_pages", writing.WritePages, writing.Pages, "writing the pages")
REVISE_PAGES = Tool("language.writing:revise_pages", writing.RevisePages, writing.Pages, "revising the pages")
SIMPLIFY = Tool("language.simplifying:simplify_page", simplifying.Simplify, simplifying.Simpler, "simplifying a page")
TRANSLATE = Tool("language.translating:translate", translating.Translate, translating.Translation, "translating")
FIND_CAST = Tool("language.casting:find_cast", casting.FindCast, casting.Cast, "finding the cast")
FIND_PLACE = Tool("language.depicting:find_place", depicting.Depict, depicting.Depiction, "finding a page's place")
DEPICT = Tool("language.depicting:depict", depicting.Depict, depicting.Depiction, "choosing what a page shows")
DESIGN_LOOK = Tool("language.design:design_look", design.DesignLook, Look, "completing a look")
PLACE_PAGE = Tool("language.reading:place_page", reading.PlacePage, reading.Placing, "finding a page's scene")
READ_PAGE = Tool("language.reading:read_page", reading.ReadPage, reading.Reading, "reading a page")
WORD_CHARACTER = Tool("language.wording:word_character", wording.WordCharacter, Wording, "wording a look")
WORD_PLACE = Tool("language.wording:word_place", wording.WordPlace, Wording, "wording a place")
WORD_PROP = Tool("language.wording:word_prop", wording.WordProp, Wording, "wording a prop")
WORD_STYLE = Tool("language.wording:word_style", wording.WordStyle, Wording, "wording the style")
WORD_PAGE = Tool("language.posing:word_page", posing.WordPage, posing.Poses, "wording a page")
UNDERSTAND = Tool("language.feedback:understand", feedback.Understand, feedback.Understood, "reading the feedback")
REACH_SERVER = Tool("readiness:reach_server", pictures.Nothing, pictures.Nothing, "reaching the server", False)
LOAD_PAINTER = Tool("readiness:load_painter", pictures.Nothing, pictures.Weights, "loading the image model", False)
DRAW_SHEET = Tool("diffusion.sheets:draw_sheet", pictures.DrawSheet, pictures.Picture, "drawing a sheet", draws=True)
LEARN_CONCEPT = Tool(
    "diffusion.concepts:learn_concept", pictures.LearnConcept, pictures.Learned, "learning a concept", draws=True
)
MERGE_PANELS = Tool(
    "diffusion.merge:merge_panels", pictures.MergePanels, pictures.MergedPanels, "drawing and merging", draws=True
)
DRAW_WHOLE = Tool("diffusion.starts:draw_whole", pictures.MergePanels, pictures.MergedPanels, "drawing", draws=True)
EDIT_IN_GRIDS = Tool("diffusion.edit:edit_in_grids", pictures.GridEdit, pictures.Edited, "editing in grids", draws=True)
REPAINT = Tool("diffusion.edit_global:repaint", pictures.Repaint, pictures.MergedPanels, "repainting", draws=True)
ERASE_FIGURE = Tool("diffusion.erase:erase_figure", pictures.Erase, pictures.Patched, "taking a figure out", draws=True)
RETOUCH = Tool("diffusion.erase:retouch", pictures.Retouch, pictures.Patched, "drawing inside a mask", draws=True)
DRAW_FROM_REFERENCES = Tool(
    "referenced.drawing:draw_from_references", Illustrate, Illustrated, "drawing from references", draws=True
)
EDIT_FROM_REFERENCES = Tool(
    "referenced.drawing:edit_from_references", Amend, Illustrated, "editing from references", draws=True
)
ENLARGE = Tool("vision.upscaler:enlarge", pictures.Enlarge, pictures.Picture, "enlarging a panel")
SURVEY = Tool("vision.survey:survey_pictures", pictures.Survey, pictures.Surveyed, "looking through the pictures")
INSPECT_PANEL = Tool("audit.inspect:inspect_panel", pictures.Inspection, pictures.Inspected, "inspecting a panel")
