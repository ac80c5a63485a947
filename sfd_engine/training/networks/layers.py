"""The three networks. Tensors are batch × frames × channels, with an even number of frames."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sfd_engine.features.grid import GRID
from sfd_engine.features.spectrum import BIN_HZ, FRAMES_PER_STEP, TO_BINS
from sfd_engine.models.classes import CLASS_COUNT

BANDS = 16
VOICE_SIZE = 96
_BOND_OUTPUTS = 8
_BAND_CHANNELS = GRID.channels // BANDS
_LAGS_S = np.geomspace(1 / 450, 1 / 62, 80)
_LOCAL_BINS = 40


def _constant(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def _log(magnitudes: Tensor) -> Tensor:
    return torch.log(magnitudes + 1e-3) / 2 + 1.5


def _lag_basis() -> Tensor:
    """Bins × lags: the cosines, then the sines, that turn a spectrum into its autocorrelation."""
    phase = 2 * np.pi * np.outer(BIN_HZ, _LAGS_S)
    return _constant(np.hstack([np.cos(phase), np.sin(phase)]))


class _Recurrent(nn.Module):
    """A residual bidirectional LSTM along one axis of steps × batch × bands × width."""

    def __init__(self, width: int, axis: int) -> None:
        super().__init__()
        self.axis = axis
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width, bidirectional=True)
        self.out = nn.Linear(2 * width, width)
        for bias in (self.lstm.bias_ih_l0, self.lstm.bias_ih_l0_reverse):
            nn.init.constant_(bias[width : 2 * width], 1.0)  # type: ignore[index]

    def forward(self, x: Tensor) -> Tensor:
        x = x.transpose(0, self.axis).contiguous()
        x = x + self.out(self.lstm(self.norm(x).flatten(1, 2))[0]).reshape(x.shape)
        return x.transpose(0, self.axis)


class _Attention(nn.Module):
    """Self-attention between whole steps, which lets a voice be recognised across a pause."""

    def __init__(self, width: int, size: int = 96, heads: int = 4) -> None:
        super().__init__()
        self.heads, self.size = heads, size
        self.squeeze = nn.Linear(BANDS * width, size)
        self.norm = nn.LayerNorm(size)
        self.project = nn.Linear(size, 3 * size)
        self.out = nn.Linear(size, BANDS * width)
        nn.init.zeros_(self.out.weight)

    def forward(self, x: Tensor) -> Tensor:
        steps, batch = x.shape[:2]
        parts = self.project(self.norm(self.squeeze(x.flatten(2))))
        query, key, value = parts.reshape(steps, batch, 3, self.heads, -1).permute(2, 1, 3, 0, 4)
        weights = (query @ key.transpose(2, 3) * (self.size / self.heads) ** -0.5).softmax(-1)
        return x + self.out((weights @ value).permute(2, 0, 1, 3).flatten(2)).reshape(x.shape)


class Grouping(nn.Module):
    """Gives each cell the logits of one talker, the other and neither, and a bond vector.

    The product of two bonds is 1 for cells of one talker and -1 for cells of different talkers.
    The network often knows that where it cannot tell which talker is which.

    LSTMs alternate along frequency and time over 16 bands. Each band sees its own
    autocorrelation, in which a pitch looks the same whatever the band.
    """

    filters: Tensor
    basis: Tensor
    local_bins: Tensor

    def __init__(self, width: int = 64, blocks: int = 4) -> None:
        super().__init__()
        detuning = (BIN_HZ - GRID.centre_hz[:, None]) / (1.019 * GRID.bandwidth_hz[:, None])
        filters = ((1 + detuning**2) ** -2).reshape(BANDS, _BAND_CHANNELS, -1).mean(1)
        centres = np.searchsorted(BIN_HZ, GRID.centre_hz.reshape(BANDS, -1).mean(1))
        first = np.clip(centres - _LOCAL_BINS // 2, 0, len(BIN_HZ) - _LOCAL_BINS)
        self.register_buffer("filters", _constant(filters))
        self.register_buffer("basis", _lag_basis())
        self.register_buffer("local_bins", torch.tensor(first[:, None] + np.arange(_LOCAL_BINS)))
        cells = FRAMES_PER_STEP * _BAND_CHANNELS
        self.enter = nn.Linear(2 * len(_LAGS_S) + _LOCAL_BINS + 3 * cells, 2 * width)
        self.band = nn.Parameter(0.1 * torch.randn(BANDS, 2 * width))
        self.embed = nn.Linear(2 * width, width)
        self.across = nn.ModuleList(_Recurrent(width, 2) for _ in range(blocks))
        self.along = nn.ModuleList(_Recurrent(width, 0) for _ in range(blocks))
        self.attend = nn.ModuleDict({str(i): _Attention(width) for i in range(1, blocks)})
        self.norm = nn.LayerNorm(width)
        self.skip = nn.Linear(3 * cells, width)
        self.hidden = nn.Linear(width, width)
        self.head = nn.Linear(width, 3 * cells)
        self.bond_hidden = nn.Linear(width + 3 * cells, 2 * width)
        self.bond_head = nn.Linear(2 * width, _BAND_CHANNELS * _BOND_OUTPUTS)

    def _periodicity(self, spectrum: Tensor) -> Tensor:
        banded = spectrum[:, :, None] * self.filters
        banded = banded / (banded.sum(-1, keepdim=True) + 1e-4)
        real, imag = (banded @ self.basis).chunk(2, -1)
        return torch.cat([2 * real, 3 * torch.sqrt(real * real + imag * imag) - 1], -1)

    def forward(self, ratemap: Tensor, spectrum: Tensor) -> tuple[Tensor, Tensor]:
        batch, steps = spectrum.shape[:2]
        cells = ratemap.reshape(batch, steps, FRAMES_PER_STEP, BANDS, _BAND_CHANNELS)
        cells = cells.permute(1, 0, 3, 2, 4).flatten(3)
        level = _log(cells**3)
        shape = torch.cat([level, 2 * cells - 1, 4 * (level - level.mean(-1, keepdim=True))], -1)
        spectrum = spectrum.transpose(0, 1).contiguous()
        local = _log(spectrum)[:, :, self.local_bins]
        periodicity = self._periodicity(spectrum)
        rest = torch.cat([2 * (local - local.mean(-1, keepdim=True)), shape], -1)
        x = self.enter(torch.cat([periodicity, rest.to(periodicity.dtype)], -1))
        x = self.embed(torch.relu(x + self.band.to(x.dtype)))
        for i, (across, along) in enumerate(zip(self.across, self.along, strict=True)):
            x = along(across(x))
            if str(i) in self.attend:
                x = self.attend[str(i)](x)
        x = self.norm(x)
        logits = self.head(torch.relu(self.hidden(x) + self.skip(shape)))
        logits = logits.reshape(steps, batch, BANDS, 3, FRAMES_PER_STEP, _BAND_CHANNELS)
        logits = logits.permute(1, 3, 0, 4, 2, 5).reshape(batch, 3, -1, GRID.channels).float()
        bonds = self.bond_head(torch.relu(self.bond_hidden(torch.cat([x, shape.to(x.dtype)], -1))))
        bonds = bonds.transpose(0, 1).reshape(batch, steps, GRID.channels, _BOND_OUTPUTS).float()
        return logits, bonds / torch.sqrt(1 + (bonds * bonds).sum(-1, keepdim=True))


class _Dilated(nn.Module):
    """A residual convolution of three taps over time, written as the matrix product it is."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.taps = nn.Linear(3 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        d = self.dilation
        y = functional.pad(self.norm(x), (0, 0, d, d))
        return x + torch.relu(self.taps(torch.cat([y[:, : -2 * d], y[:, d:-d], y[:, 2 * d :]], -1)))


class _Exchange(nn.Module):
    """Tells each of a pair of talkers what the other has heard, so that they share no word."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.out = nn.Linear(width, width)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def forward(self, x: Tensor) -> Tensor:
        told = self.out(self.norm(x))
        return x + torch.stack([told[1::2], told[::2]], 1).flatten(0, 1)


class Acoustic(nn.Module):
    """Gives each frame the log posteriors of the HMM states of the talker who owns `mask`.

    The batch holds pairs: the two talkers of a mixture, one after the other.
    """

    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.front = nn.Sequential(
            nn.Conv2d(4, 16, (4, 5), stride=(FRAMES_PER_STEP, 2), padding=(1, 2)),
            nn.ReLU(),
            nn.Conv2d(16, 32, 3, stride=(1, 2), padding=1),
            nn.ReLU(),
        )
        self.embed = nn.Linear(32 * GRID.channels // 4, width)
        self.layers = nn.ModuleList(_Dilated(width, d) for d in (1, 2, 4, 8, 1, 2, 4, 1, 2))
        self.exchanges = nn.ModuleDict({str(i): _Exchange(width) for i in (2, 4, 6)})
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, FRAMES_PER_STEP * CLASS_COUNT)

    def forward(self, ratemap: Tensor, mask: Tensor, other_mask: Tensor) -> Tensor:
        power = ratemap**3
        planes = [_log(power), _log(power * mask), 2 * mask - 1, 3 * ratemap * (mask - other_mask)]
        x = self.front(torch.stack(planes, -1).permute(0, 3, 1, 2))
        x = self.embed(x.permute(0, 2, 3, 1).flatten(2))
        for i, layer in enumerate(self.layers):
            x = layer(x)
            if str(i) in self.exchanges:
                x = self.exchanges[str(i)](x)
        logits = self.head(self.norm(x)).reshape(ratemap.shape[0], -1, CLASS_COUNT)
        return logits.float().log_softmax(-1)


class VoiceSteps(NamedTuple):
    """How much each step counts, its vector, and what three of the layers made of it."""

    weights: Tensor
    vectors: Tensor
    layers: tuple[Tensor, ...]


class Voice(nn.Module):
    """Gives each step a vector for the voice of the talker who owns `mask`.

    Their weighted sum over any stretch points towards that voice. `female` is a direction in
    the same space, along which female voices are positive and male ones negative.
    """

    to_bins: Tensor
    basis: Tensor

    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.register_buffer("to_bins", _constant(TO_BINS))
        self.register_buffer("basis", _lag_basis()[:, : len(_LAGS_S)].clone())
        self.enter = nn.Linear(len(BIN_HZ) + 2 * GRID.channels + len(_LAGS_S), width)
        self.layers = nn.Sequential(*(_Dilated(width, d) for d in (1, 2, 1)))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, VOICE_SIZE + 1)
        self.female = nn.Parameter(torch.zeros(VOICE_SIZE))

    def forward(self, ratemap: Tensor, spectrum: Tensor, mask: Tensor) -> VoiceSteps:
        ratemap, mask = (ratemap[:, ::2] + ratemap[:, 1::2]) / 2, (mask[:, ::2] + mask[:, 1::2]) / 2
        own = spectrum * (mask @ self.to_bins).float()
        periodicity = 4 * (own / (own.sum(-1, keepdim=True) + 1e-3)) @ self.basis
        planes = [_log(own), _log(ratemap**3 * mask), 2 * mask - 1, periodicity.float()]
        heard = torch.cat(planes, -1)
        early = self.layers[0](self.enter(heard))
        late = self.norm(self.layers[1:](early))
        x = self.head(late).float()
        weights = torch.sigmoid(x[..., :1]) * (ratemap * mask).mean(-1, keepdim=True)
        return VoiceSteps(weights, x[..., 1:], (heard, early, late))
