import random
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from panelwright.agents.briefing import Briefing
from panelwright.agents.prompts import Prompts
from panelwright.agents.repairer import next_scale
from panelwright.configs.profile import Setup
from panelwright.memory.panels import Attempt
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion import branches, grid, layout
from panelwright.tools.diffusion.merge import Turn, alternate
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.diffusion.schedule import noise
from panelwright.tools.models import Models
from panelwright.tools.vision import references
from panelwright.values import files_in

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
extents = st.builds(layout.Extent, st.floats(0.1, 2.5), st.floats(0.2, 1.3), st.booleans(), st.booleans())


def bench_for(project, models):
    return Bench(
        project.story.brief.setup.profile(),
        models,
        {name: project.store.read(name) for name in files_in(project.story)},
    )


@seeded
@given(st.lists(extents, max_size=4), st.sampled_from(list(layout.HEIGHT)), st.floats(1 / 3, 3), st.integers(0, 999))
def test_no_figure_hides_another_or_leaves_the_frame(figures, shot, aspect, seed):
    boxes = layout.arrange(figures, shot, aspect, seed)
    assert len(boxes) == len(figures)
    assert all(0 <= box.left < box.right <= 1 and -1e-9 <= box.top < box.bottom <= 1 for box in boxes)
    assert all(one.right < following.left for one, following in pairwise(boxes))


@seeded
@given(st.integers(1, 20), st.sampled_from([1, 2, 3]), st.integers(0, 999))
def test_every_panel_comes_back_whole_from_any_grouping(count, side, seed):
    cells, order = torch.randn(count, 2, 3, 5), grid.regroup(count, side, random.Random(seed))
    grids = grid.tile(cells[order], side)
    assert torch.equal(grids[0, :, :3, :5], cells[order[0]])
    assert torch.equal(grid.untile(grids, side)[[order.index(row) for row in range(count)]], cells)


def test_each_row_of_a_batch_gets_its_own_concept(finished, models):
    bench = bench_for(finished, models)
    prompts = [Prompts(finished.story, bench.profile).for_grid(finished.story.sheets[who]) for who in ("mina", "bolt")]
    bare = prompts[0].but(token=prompts[1].token.but(mark="<mina>"))
    with painting(bench, [*prompts, bare]) as painter:
        latents = noise((8, 16, 16), [1, 1], painter.backbone.device)
        together = painter.estimate(latents, painter.levels[2], prompts)
        swapped = painter.estimate(latents[:1], painter.levels[2], [bare])
    with painting(bench, prompts[:1]) as painter:
        alone = painter.estimate(latents[:1], painter.levels[2], prompts[:1])
    assert (together[0] - alone[0]).norm() < 0.2 * (together[0] - swapped[0]).norm()


def test_a_concept_s_turn_changes_only_its_own_region(finished, models):
    prompt = Prompt(text="a green frog")
    with painting(bench_for(finished, models), [prompt]) as painter:
        clean = painter.backbone.encode([Image.new("RGB", (128, 64), "red")])
        left = (torch.arange(16) < 8).expand(1, 8, 16).to(clean)
        after = alternate(painter, clean, [0], painter.levels[-8:], [[Turn(prompt, left)]])
    assert torch.allclose(after[..., 8:], clean[..., 8:])
    assert not torch.allclose(after[..., :8], clean[..., :8], atol=0.01)


@seeded
@given(
    extents,
    st.lists(extents, max_size=2),
    st.sampled_from(list(layout.HEIGHT)),
    st.floats(1 / 3, 3),
    st.integers(0, 999),
)
def test_a_newcomer_stands_clear_of_those_who_are_there(new, figures, shot, aspect, seed):
    others = layout.arrange(figures, shot, aspect, seed)
    if box := layout.squeeze_in(new, layout.HEIGHT[shot], None, others, aspect):
        assert 0 <= box.left < box.right <= 1
        assert -1e-9 <= box.top < box.bottom <= 1
        assert not any(box.overlap(other) for other in others)


def test_the_control_scale_falls_after_too_little_change_and_rises_after_too_much():
    loop = Setup(name="pocket").profile().loop

    def after(outcome):
        return next_scale((Attempt(round=1, method="edit", scale=0.37, outcome=outcome),), loop)

    assert after("too subtle") < next_scale((), loop) == 0.37 < after("over-edited")


def test_the_least_recently_used_model_goes_when_memory_is_short():
    loads = []

    class Model:
        def __init__(self, name):
            loads.append(name)
            self.network = torch.nn.Linear(500, 500)

    models = Models(budget_gb=0.0025)
    for name in "abacab":
        models.call(partial(models.get, name, Model, name))
    assert loads == list("abcb")


def test_a_branch_that_shows_twins_is_drawn_again(finished, models, monkeypatch):
    bench, story = bench_for(finished, models), finished.story
    figure = Briefing(story, bench.profile).staging(story.panels[1]).figures[0]
    bench.files[figure.target.sheet] = finished.store.read(figure.target.sheet)
    one, mask = references.subject(bench, figure.target.sheet, figure.target.label)
    twins, apart = Image.new("RGB", one.size, one.getpixel((0, 0))), np.ptp(mask.nonzero()[1]) * 2 // 5
    for across in (-apart, apart):
        twins.paste(one, (across, 0), Image.fromarray(mask))
    monkeypatch.setattr(branches, "_draw", lambda bench, painter, todo, take: [(twins, one, twins)[take]] * len(todo))
    [cutout] = branches.figure_branches(bench, None, [branches.Branch(figure, close=False)])
    assert cutout.picture.width < 1.2 * np.ptp(mask.nonzero()[1])
