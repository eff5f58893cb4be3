"""Tiny random models of the hub profiles' real classes, saved as the hub stores them."""

import diffusers as d
import safetensors.torch
import torch
import transformers as t

from benchmarks import vocabularies
from benchmarks.full_size.add_ons import plus_adapter
from tests import tiny_flow


def clip_config():
    tokenizer = vocabularies.clip()
    return t.CLIPTextConfig(
        vocab_size=len(tokenizer), hidden_size=16, intermediate_size=16, num_hidden_layers=2, num_attention_heads=2,
        projection_dim=16, bos_token_id=tokenizer.bos_token_id, eos_token_id=tokenizer.eos_token_id,
    )  # fmt: skip


def diffusion(folder, xl):
    torch.manual_seed(0)
    tokenizer, text = vocabularies.clip(), clip_config()
    sizes = {
        "addition_embed_type": "text_time",
        "addition_time_embed_dim": 4,
        "projection_class_embeddings_input_dim": 40,
    }
    unet = d.UNet2DConditionModel(
        sample_size=8, block_out_channels=(8, 16), layers_per_block=1, norm_num_groups=4, attention_head_dim=2,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"), up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        cross_attention_dim=32 if xl else 16, **(sizes if xl else {}),
    )  # fmt: skip
    vae = d.AutoencoderKL(
        block_out_channels=(4,) * 4, norm_num_groups=2,
        down_block_types=("DownEncoderBlock2D",) * 4, up_block_types=("UpDecoderBlock2D",) * 4,
    )  # fmt: skip
    scheduler = d.DDIMScheduler(
        beta_start=0.00085,
        beta_end=0.012,
        beta_schedule="scaled_linear",
        steps_offset=1,
        clip_sample=False,
        set_alpha_to_one=False,
    )
    encoder = t.CLIPTextModel(text)
    if xl:
        pipeline = d.StableDiffusionXLPipeline(
            vae, encoder, t.CLIPTextModelWithProjection(text), tokenizer, tokenizer, unet, scheduler
        )
    else:
        pipeline = d.StableDiffusionPipeline(
            vae, encoder, tokenizer, unet, scheduler, None, None, requires_safety_checker=False
        )
    pipeline.save_pretrained(folder / "model", variant="fp16")
    vae.save_pretrained(folder / "vae")
    controlnet = d.ControlNetModel.from_unet(unet, conditioning_embedding_out_channels=(2, 2, 2, 2))
    for weight in controlnet.parameters():  # its last layers start at zero, which would hide any mistake
        if not weight.any():
            torch.nn.init.normal_(weight, std=0.1)
    controlnet.save_pretrained(folder / "controlnet")
    ip_adapter(folder / "ip-adapter", unet, xl)


def ip_adapter(folder, unet, xl):
    """Laid out as h94/IP-Adapter is."""
    vision = t.CLIPVisionConfig(
        hidden_size=16, intermediate_size=16, num_hidden_layers=2, num_attention_heads=2, image_size=28, patch_size=14
    )
    t.CLIPVisionModelWithProjection(vision).save_pretrained(folder / "models/image_encoder")
    name = "sdxl_models/ip-adapter-plus_sdxl_vit-h" if xl else "models/ip-adapter-plus_sd15"
    (folder / name).parent.mkdir(exist_ok=True)
    safetensors.torch.save_file(plus_adapter(unet, 16, 64, 4), folder / f"{name}.safetensors")


def language(folder):
    config = t.Qwen3Config(
        vocab_size=288,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        num_key_value_heads=1,
        head_dim=16,
    )
    for part in (vocabularies.of_bytes(), t.Qwen3ForCausalLM(config)):
        part.save_pretrained(folder)


def vision(folder):
    small = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 4}
    dino = t.Dinov2Config(**small, mlp_ratio=1, patch_size=14, out_indices=[1, 2, 3, 4], reshape_hidden_states=False)
    depth = t.DepthAnythingConfig(
        backbone_config=dino,
        reassemble_hidden_size=16,
        neck_hidden_sizes=[4] * 4,
        fusion_hidden_size=8,
        head_hidden_size=4,
    )
    sam = t.SamConfig(
        vision_config={
            **small,
            "image_size": 64,
            "output_channels": 32,
            "mlp_dim": 16,
            "num_pos_feats": 16,
            "global_attn_indexes": [1],
            "window_size": 2,
        },
        prompt_encoder_config={"hidden_size": 32, "image_size": 64},
        mask_decoder_config={"hidden_size": 32, "mlp_dim": 16, "num_attention_heads": 2, "iou_head_hidden_dim": 16},
    )
    detector = t.GroundingDinoConfig(
        backbone_config=t.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]),
        text_config=t.BertConfig(**small, vocab_size=1100, intermediate_size=16),
        d_model=64, encoder_layers=1, decoder_layers=2, encoder_ffn_dim=16, decoder_ffn_dim=16, num_queries=4,
        encoder_attention_heads=2, decoder_attention_heads=2,
    )  # fmt: skip
    parts = {
        "features": (t.Dinov2Model(dino), t.BitImageProcessor()),
        "depth": (t.DepthAnythingForDepthEstimation(depth), t.DPTImageProcessor(size={"height": 56, "width": 56})),
        "segmenter": (
            t.SamModel(sam),
            t.SamProcessor(t.SamImageProcessor(size={"longest_edge": 64}, pad_size={"height": 64, "width": 64})),
        ),
        "detector": (
            t.GroundingDinoForObjectDetection(detector),
            t.GroundingDinoProcessor(
                t.GroundingDinoImageProcessor(size={"height": 128, "width": 128}), vocabularies.bert()
            ),
        ),
    }
    for name, pair in parts.items():
        for part in pair:
            part.save_pretrained(folder / name)
    return list(parts)


def viewer(folder):
    processor, ids = vocabularies.qwen_vl(min_pixels=64 * 64, max_pixels=64 * 64)
    rope = {"rope_type": "default", "mrope_section": [4, 2, 2], "rope_theta": 100.0}
    config = t.Qwen3VLConfig(
        text_config={"vocab_size": 288, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1,
            "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16, "rope_parameters": rope,
            "initializer_range": 0.3},
        vision_config={"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32,
            "deepstack_visual_indexes": [0]},
        **ids,
    )  # fmt: skip
    processor.save_pretrained(folder)
    t.Qwen3VLForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)


def profile(folder, name):
    """Writes the models, and a profile that changes only where they are and how long they work."""
    if name == "flux":
        tiny_flow.flux(folder, clip_config())
    elif name == "klein":
        tiny_flow.klein(folder)
    else:
        diffusion(folder, xl=name == "sdxl")
    adapter = f"[ip_adapter]\nmodel = '{folder / 'ip-adapter'}'" * (name != "klein")
    adapter += f"\nencoder_model = '{folder / 'ip-adapter'}'" * (name == "flux")
    language(folder / "language")
    seeing = "\n".join(f"{part} = '{folder / part}'" for part in vision(folder))
    path = folder / f"{name}.toml"
    path.write_text(f"""extends = "{name}"
[diffusion]
model = '{folder / "model"}'
{f"controlnet = '{folder / 'controlnet'}'" if name != "klein" else ""}
{f"vae = '{folder / 'vae'}'" if name == "sdxl" else ""}
size = 64
steps = 4
[language]
writer = '{folder / "language"}'
reader = '{folder / "language"}'
[vision]
{seeing}
[concepts]
steps = 2
picture_steps = 2
scene_steps = 1
class_pictures = 2
[methods]
textual-inversion.steps = 2
dreambooth.steps = 2
custom-diffusion.steps = 2
reference.steps = 2
[style]
starts = ["ink drawing", "oil painting"]
steps = 2
content_steps = 1
{adapter}
[merge]
branch_takes = 1
[audit]
asks = "nothing"
[screening]
enabled = false
[reading]
rewrites = "never"
[loop]
rounds = 1
""")
    return str(path)
