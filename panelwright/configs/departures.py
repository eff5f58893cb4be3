"""Where a profile does not follow the papers' steps, and why, for the start of the transcript."""

from collections.abc import Iterator

from panelwright.configs.profile import Profile, Stage

TASKS: dict[Stage, str] = {"editing": "Edits and the consistency pass", "repairing": "Repairs"}


def why_references(profile: Profile) -> str:
    if profile.paid:
        return "a hosted API has no latents"
    return f"{profile.diffusion.steps} steps leave no room to alternate or regroup"


def departures(profile: Profile) -> Iterator[str]:
    if profile.diffusion.from_references:
        yield (
            "Pictures are drawn and edited with the sheets as references, in place of learned concepts, the merge and "
            f"the grid, because {why_references(profile)}."
        )
    else:
        if not profile.concepts.enabled:
            yield "No concept is learned, because the profile sets concepts.enabled = false."
        if (start := profile.merge.start) != "merge":
            yield f'New panels are drawn whole, in place of the merge, because the starting point is "{start}".'
        elif not profile.merge.alternate:
            yield "The concepts share one prompt after the merge, because the profile sets merge.alternate = false."
    for stage, task in TASKS.items():
        if (other := profile.at(stage)) is not profile:
            yield (
                f"{task} use {other.diffusion.model}, with the words and the sheet, because concepts fit only the "
                "model that draws."
            )
    if not profile.at("editing").grid.enabled:
        yield "The consistency pass is skipped, because the profile sets grid.enabled = false."
    if not profile.loop.rounds:
        yield "Findings are not repaired, because the profile sets loop.rounds = 0."
    if not profile.screening.enabled and not profile.diffusion.vocabulary:
        yield "Pictures are not screened for sexual content, because the profile sets screening.enabled = false."
