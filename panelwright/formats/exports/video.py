"""The animatic as H.264 in MP4. Its subtitles are in the picture, and also in a track of their own."""

import struct
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import ColorRange, Colorspace

from panelwright.formats import timing
from panelwright.formats.exports.job import Job
from panelwright.formats.exports.raster import pixels
from panelwright.formats.exports.subtitles import timed

MILLISECOND = Fraction(1, 1000)
BT_709 = 1
_HEADER = b"""[Script Info]
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, Alignment
Style: Default,Arial,16,&Hffffff,2
"""


def _subtitle(start: int, end: int, words: str) -> av.Packet:
    """A sample of 3GPP timed text is its length and its letters, so nothing in them can be taken for a style."""
    packet = av.Packet(struct.pack(">H", len(words.encode())) + words.encode())
    packet.pts = packet.dts = start
    packet.duration, packet.time_base = end - start, MILLISECOND
    return packet


def write(job: Job, path: Path) -> None:
    material, document = job.material, job.lay_out()
    sharp = any(max(material.size(picture.file)) > 800 for picture in document.pictures)
    scale = 2 if sharp else 4 / 3
    cues = [cue for shot in material.shots for cue in timing.cues(shot)]
    with av.open(str(path), "w", "mp4", options={"movflags": "+faststart"}) as movie:
        movie.metadata["title"] = material.title
        options = {"preset": "ultrafast", "crf": "20", "coder": "cabac", "g": str(10 * timing.RATE)}
        video = movie.add_stream("h264", timing.RATE, options)
        video.width, video.height = round(document.width * scale), round(document.height * scale)
        codec = video.codec_context
        codec.pix_fmt, codec.color_range = "yuv420p", ColorRange.MPEG
        codec.colorspace = codec.color_primaries = codec.color_trc = BT_709
        track = movie.add_stream("mov_text")
        track.time_base = track.codec_context.time_base = MILLISECOND
        track.codec_context.subtitle_header = _HEADER
        shown = 0
        for cue, image, said in zip(cues, pixels(job, document, scale), timed(material.shots), strict=True):
            frame = av.VideoFrame.from_image(image).reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            for frame.pts in range(shown, shown + cue.frames):
                frame.time_base = Fraction(1, timing.RATE)
                movie.mux(video.encode(frame))
            shown += cue.frames
            packet = _subtitle(*said)
            packet.stream = track
            movie.mux(packet)
        movie.mux(video.encode())
