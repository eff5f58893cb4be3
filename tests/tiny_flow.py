"""Tiny random FLUX.1 and FLUX.2 klein, saved as the hub stores them."""

import diffusers as d
import safetensors.torch
import torch
import transformers as t

from benchmarks import vocabularies

VAE = {
    "block_out_channels": (4,) * 4, "norm_num_groups": 2, "latent_channels": 4, "layers_per_block": 1,
    "down_block_types": ("DownEncoderBlock2D",) * 4, "up_block_types": ("UpDecoderBlock2D",) * 4,
}  # fmt: skip
BLOCKS = {
    "in_channels": 16,
    "num_layers": 2,
    "num_single_layers": 2,
    "attention_head_dim": 16,
    "num_attention_heads": 2,
}


def scheduler():
    return d.FlowMatchEulerDiscreteScheduler(shift=3, use_dynamic_shifting=True)


def flux(folder, clip_config):
    torch.manual_seed(0)
    t5 = t.T5Config(vocab_size=clip_config.vocab_size, d_model=24, d_kv=8, d_ff=16, num_layers=1, num_heads=1)
    sizes = {
        "joint_attention_dim": 24,
        "pooled_projection_dim": 16,
        "axes_dims_rope": (4, 6, 6),
        "guidance_embeds": True,
    }
    vae = d.AutoencoderKL(
        **VAE, scaling_factor=0.36, shift_factor=0.12, use_quant_conv=False, use_post_quant_conv=False
    )
    parts = t.CLIPTextModel(clip_config), vocabularies.clip(), t.T5EncoderModel(t5), vocabularies.t5()
    pipeline = d.FluxPipeline(scheduler(), vae, *parts, d.FluxTransformer2DModel(**BLOCKS, **sizes))
    pipeline.save_pretrained(folder / "model", max_shard_size="200KB")
    controlnet = d.FluxControlNetModel(**BLOCKS | {"num_layers": 1, "num_single_layers": 1}, **sizes, num_mode=4)
    for weight in controlnet.parameters():  # its last layers start at zero, which would hide any mistake
        if not weight.any():
            torch.nn.init.normal_(weight, std=0.1)
    controlnet.save_pretrained(folder / "controlnet")
    _ip_adapter(folder / "ip-adapter")


def _ip_adapter(folder):
    """With the keys of XLabs' file."""
    vision = t.CLIPVisionConfig(
        hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2, image_size=28, patch_size=14,
        projection_dim=8,
    )  # fmt: skip
    t.CLIPVisionModelWithProjection(vision).save_pretrained(folder)
    shapes = {"proj.weight": (4 * 24, 8), "proj.bias": (4 * 24,), "norm.weight": (24,), "norm.bias": (24,)}
    shapes = {f"ip_adapter_proj_model.{name}": shape for name, shape in shapes.items()}
    for name in (f"double_blocks.{n}.processor.ip_adapter_double_stream_{p}_proj" for n in range(2) for p in "kv"):
        shapes |= {f"{name}.weight": (32, 24), f"{name}.bias": (32,)}
    weights = {name: torch.randn(shape) / 4 for name, shape in shapes.items()}
    safetensors.torch.save_file(weights, folder / "ip_adapter.safetensors")


def klein(folder):
    torch.manual_seed(0)
    tokenizer, vae = vocabularies.qwen(), d.AutoencoderKLFlux2(**VAE)
    vae.bn.running_mean.normal_(std=0.2)
    vae.bn.running_var.uniform_(0.5, 2)
    text = t.Qwen3Config(
        vocab_size=len(tokenizer), hidden_size=8, intermediate_size=8, num_hidden_layers=29, num_attention_heads=1,
        num_key_value_heads=1, head_dim=8, initializer_range=0.3, tie_word_embeddings=True,
    )  # fmt: skip
    transformer = d.Flux2Transformer2DModel(
        **BLOCKS, joint_attention_dim=24, axes_dims_rope=(4,) * 4, timestep_guidance_channels=16, guidance_embeds=False
    )
    pipeline = d.Flux2KleinPipeline(scheduler(), vae, t.Qwen3ForCausalLM(text), tokenizer, transformer, True)
    pipeline.save_pretrained(folder / "model")
