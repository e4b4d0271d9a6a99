from pathlib import Path

import pytest
import spacy
import torch
from thinc.api import CupyOps

from spacy_globalner.pipeline.shared import devices

from ..util import run_python


def test_tagging_and_training_on_a_simulated_gpu():
    arguments = "-p", "tests.devices.simulation", "tests/devices/checks.py"
    run_python("-m", "pytest", *arguments, cwd=Path(__file__).parents[2])


@pytest.fixture
def cpu_only_installation(monkeypatch):
    def reject_gpu(gpu_id):
        raise ValueError("No GPU devices detected")

    monkeypatch.setattr(spacy, "require_gpu", reject_gpu)
    monkeypatch.setattr(devices, "has_cupy", False)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_built", lambda: False)


@pytest.mark.usefixtures("cpu_only_installation")
def test_requiring_a_gpu_names_the_missing_part(monkeypatch):
    with pytest.raises(ValueError, match="is a CPU-only build"):
        devices.require_gpu(0)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    with pytest.raises(ValueError, match="Install the `cuda` extra"):
        devices.require_gpu(0)
    monkeypatch.setattr(devices, "has_cupy", True)
    with pytest.raises(ValueError, match="No GPU devices detected"):
        devices.require_gpu(0)


@pytest.mark.usefixtures("cpu_only_installation")
def test_cupy_with_a_cpu_only_torch_is_rejected(monkeypatch):
    monkeypatch.setattr(devices, "get_current_ops", CupyOps)
    with pytest.raises(ValueError, match="is a CPU-only build"):
        devices.get_device()


@pytest.mark.usefixtures("cpu_only_installation")
def test_a_command_reports_a_cpu_only_torch(globalner):
    Path("texts.txt").write_text("Visit Lima")
    assert "is a CPU-only build" in globalner("tag", "texts.txt", "--size", "small", "--gpu-id", 0)
