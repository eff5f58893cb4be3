"""The same work on stock diffusers pipelines and peft, eager or under `torch.compile`."""

import random
from typing import Any

import diffusers
import diffusers.training_utils
import peft
import torch
import torch.nn.functional as F

from benchmarks.full_size.work import TEXT, Timed, picture
from panelwright.configs.profile import Profile
from panelwright.tools.device import best_device, half_precision
from panelwright.tools.diffusion.backbone import family

TRAINING_STEPS = 12


def _lora(profile: Profile) -> Any:
    rank = profile.concepts.rank
    return peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=["to_q", "to_k", "to_v", "to_out.0"])


def _pipeline(profile: Profile, compiled: bool, kind: Any = None) -> Any:
    """Compiled as diffusers' guide has it: a U-Net whole and with CUDA graphs, a transformer block by block."""
    settings, device = profile.diffusion, best_device()
    dtype = half_precision(device, family(settings).gpu_dtype)
    parts = {"controlnet": diffusers.ControlNetModel.from_pretrained(settings.controlnet, dtype=dtype)} if kind else {}
    kind = kind or diffusers.AutoPipelineForText2Image
    pipeline = kind.from_pretrained(settings.model, dtype=dtype, variant=settings.variant, **parts).to(device)
    pipeline.set_progress_bar_config(disable=True)
    if settings.family in ("sd", "sdxl"):
        pipeline.scheduler = diffusers.DDIMScheduler.from_config(pipeline.scheduler.config)
    if compiled:
        pipeline.vae.to(memory_format=torch.channels_last)
        pipeline.vae.decode = torch.compile(pipeline.vae.decode)
        for name in {"unet", "controlnet"} & set(pipeline.components):
            network = getattr(pipeline, name).to(memory_format=torch.channels_last)
            # A second graph would overwrite what the ControlNet gave, and these large passes gain nothing by one.
            network.compile(mode=None if parts else "reduce-overhead", fullgraph=True)
        if "transformer" in pipeline.components:
            pipeline.transformer.compile_repeated_blocks(fullgraph=True)
    return pipeline


def _draw(pipeline: Any, profile: Profile, side: int, **more: Any) -> None:
    settings = profile.diffusion
    guidance = settings.embedded_guidance if settings.family == "flux" else settings.guidance
    more |= {"negative_prompt": settings.negative} if settings.guidance > 1 else {}
    pipeline(prompt=TEXT, width=side, height=side, num_inference_steps=settings.steps, guidance_scale=guidance, **more)


def panel(profile: Profile, compiled: bool) -> Timed:
    pipeline = _pipeline(profile, compiled)
    return {"panel": lambda: _draw(pipeline, profile, profile.diffusion.size)}


def panel_under_a_lora(profile: Profile, compiled: bool) -> Timed:
    pipeline = _pipeline(profile, compiled)
    pipeline.unet.add_adapter(_lora(profile))
    return {"panel under a LoRA": lambda: _draw(pipeline, profile, profile.diffusion.size)}


def _redrawing(profile: Profile, compiled: bool, name: str, cells: int, strength: float) -> Timed:
    pipeline, side = _pipeline(profile, compiled, diffusers.AutoPipelineForInpainting), cells * profile.diffusion.size
    given = {"image": (start := picture(side)), "control_image": start, "mask_image": start.convert("L")}
    return {name: lambda: _draw(pipeline, profile, side, strength=strength, controlnet_conditioning_scale=0.4, **given)}


def grid(profile: Profile, compiled: bool) -> Timed:
    return _redrawing(profile, compiled, "grid", profile.grid.side, profile.grid.strength)


def edit(profile: Profile, compiled: bool) -> Timed:
    """Plot'n Polish's 3x3 grid."""
    return _redrawing(profile, compiled, "edit of nine", 3, profile.grid.edit_strength)


def training(profile: Profile, compiled: bool) -> Timed:
    """diffusers' DreamBooth LoRA loop at its fastest: latents and words cached, no checkpointing and no token."""
    pipeline, side, device = _pipeline(profile, False), profile.diffusion.size, best_device()
    with torch.no_grad():
        words, _, pooled, _ = pipeline.encode_prompt(TEXT, do_classifier_free_guidance=False)
    extra = {"text_embeds": pooled, "time_ids": pooled.new_tensor([[side, side, 0, 0, side, side]])}
    unet, clean = pipeline.unet.requires_grad_(False), torch.randn(1, 4, side // 8, side // 8, device=device)
    unet.add_adapter(_lora(profile))
    diffusers.training_utils.cast_training_params(unet)
    weights = [weight for weight in unet.parameters() if weight.requires_grad]
    optimiser, scaler = torch.optim.AdamW(weights, profile.concepts.rate, fused=True), torch.GradScaler(device.type)
    if compiled:
        unet.to(memory_format=torch.channels_last).compile(mode="reduce-overhead")

    def steps() -> float:
        for _ in range(TRAINING_STEPS):
            noise, timestep = torch.randn_like(clean), torch.tensor([random.randrange(1000)], device=device)
            with torch.autocast(device.type):
                noisy = pipeline.scheduler.add_noise(clean, noise, timestep)
                loss = F.mse_loss(unet(noisy, timestep, words, added_cond_kwargs=extra).sample.float(), noise)
            scaler.scale(loss).backward()
            scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(weights, 1)
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
            loss.item()
        return TRAINING_STEPS

    return {"training step": steps}
