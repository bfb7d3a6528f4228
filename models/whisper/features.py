"""From a recording to what Whisper's encoder reads."""

import os

import numpy as np

from ...core.audio.resample import resample
from ...core.speech import Audio, Samples

RATE = 16_000
WINDOW = 30 * RATE
FFT_SIZE, HOP = 400, 160

LEVEL_FRAME = RATE // 20
LEVEL_FLOOR = 1e-11  # power of the finest step of 16-bit sound, roughly
SYLLABLE_FRAMES = 3
SYLLABLE_DB = 4


class MelFeatures:
    """transformers' NumPy mel features. Its WhisperFeatureExtractor would import torch, if installed."""

    def __init__(self, mels: int) -> None:
        os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # "PyTorch was not found"
        from transformers import audio_utils

        self._spectrogram = audio_utils.spectrogram
        self._window = audio_utils.window_function(FFT_SIZE, "hann")
        self._filters = audio_utils.mel_filter_bank(
            1 + FFT_SIZE // 2, mels, 0, RATE / 2, RATE, norm="slaney", mel_scale="slaney"
        )

    def __call__(self, samples: Samples) -> Samples:
        """[3000, mels] for at most 30 s of sound."""
        padded = np.pad(samples, (0, WINDOW - len(samples)))
        logs = self._spectrogram(
            padded, self._window, FFT_SIZE, HOP, power=2, mel_filters=self._filters, log_mel="log10"
        )[:, :-1]
        return np.ascontiguousarray((np.maximum(logs, logs.max() - 8) + 4).T / 4, np.float32)


def mono_16k(audio: Audio) -> Samples:
    samples = np.nan_to_num(audio.samples, posinf=0, neginf=0)
    if samples.ndim == 2:
        # A channel wired the wrong way round would cancel the others.
        signs = np.where(samples[:, 0] @ samples < 0, -1, 1).astype(np.float32)
        samples = samples @ signs / len(signs)
    return resample(Audio(samples, audio.rate), RATE).samples


def lively_span(samples: Samples) -> tuple[int, int] | None:
    """The samples from the first to the last change of level like a syllable's; None if there is none.

    Whisper invents words in silence, hiss and hum, and large-v3-turbo does not report them as such.
    """
    sharpened = np.diff(samples)  # rumble wavers as speech does
    frames = sharpened[: len(sharpened) // LEVEL_FRAME * LEVEL_FRAME].reshape(-1, LEVEL_FRAME)
    levels = 10 * np.log10(np.square(frames, dtype=np.float64).mean(axis=1) + LEVEL_FLOOR)
    changes = np.flatnonzero(np.abs(levels[SYLLABLE_FRAMES:] - levels[:-SYLLABLE_FRAMES]) > SYLLABLE_DB)
    if not len(changes):
        return None
    return int(changes[0]) * LEVEL_FRAME, (int(changes[-1]) + SYLLABLE_FRAMES + 1) * LEVEL_FRAME
