"""Run the stages of a recipe in recipes.yml, each with spaCy's training loop.

Usage: python -m scripts.english.run_recipe RECIPE RECORDS OUTPUT [--start PIPELINE] [--gpu-id N]

The result is OUTPUT/model-last. After an interruption, the same command resumes.
"""

import hashlib
import json
import shutil
import zlib
from pathlib import Path

import spacy
import srsly
import torch
import typer
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from weasel.util import get_checksum

from spacy_globalner.pipeline.shared.devices import require_gpu
from spacy_globalner.training.weights import blend_weights, read_weights

from . import reader  # noqa: F401 (It registers the config's functions.)
from .checkpoint import read_checkpoint

RECIPES = Path(__file__).with_name("recipes.yml")
WARMUP_FRACTION = 0.04


def make_overrides(stage, remaining_steps, seed):
    """Convert `stage` to config overrides. A resumed stage continues its learning rate decay."""
    schedule = {
        "initial_rate": stage["learning_rate"] * remaining_steps / stage["steps"],
        "warmup_steps": int(WARMUP_FRACTION * remaining_steps),
        "total_steps": remaining_steps,
    }
    return {
        **{f"training.optimizer.learn_rate.{key}": value for key, value in schedule.items()},
        **stage.get("overrides", {}),
        "training.batcher.size": stage["batch_words"],
        # With one seed, each stage and each resumed run would repeat the same texts.
        "system.seed": zlib.crc32(repr((seed, remaining_steps)).encode()),
    }


def run_stage(config_path, overrides, stage, seed, start, directory, gpu_id):
    """Train from the pipeline `start`, if any, and write the pipeline `directory`/model-last."""
    checkpoint_path = directory / "checkpoint.safetensors"
    weights, remaining_steps = {}, stage["steps"]
    if checkpoint_path.exists():
        weights, remaining_steps = read_checkpoint(checkpoint_path)
        print(f"Resuming with {remaining_steps} of {stage['steps']} steps left")
    overrides = overrides | make_overrides(stage, remaining_steps, seed)
    overrides |= {"paths.start": start and str(start), "paths.checkpoint": str(checkpoint_path)}
    nlp = init_nlp(spacy.util.load_config(config_path, overrides), use_gpu=gpu_id)
    blend_weights(nlp, weights)
    train(nlp, use_gpu=gpu_id)
    if stage.get("average"):
        blend_weights(nlp, read_weights(nlp, start), 0.5)
    directory.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(directory / "partial")
    (directory / "partial").rename(directory / "model-last")
    checkpoint_path.unlink(missing_ok=True)


def compute_run_id(*settings, paths):
    """Hash all inputs, so that a run never resumes from the checkpoint of another."""
    inputs = [settings, [path and get_checksum(path) for path in paths]]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:12]


def main(
    recipe_name: str,
    records: Path,
    output: Path,
    wikipedia: Path | None = None,
    start: str = "",
    recipes: Path = RECIPES,
    gpu_id: int = -1,
    seed: int = 0,
):
    recipe = srsly.read_yaml(recipes)[recipe_name]
    config_path, previous = Path(recipe["config"]), Path(start) if start else None
    if recipe["stages"][0].get("average") and not start:
        raise ValueError(f"The first stage of {recipe_name!r} has `average`, so it needs --start.")
    if gpu_id >= 0:
        require_gpu(gpu_id)
        torch.set_float32_matmul_precision("high")
    overrides = {"paths.records": str(records), "paths.wikipedia": wikipedia and str(wikipedia)}
    overrides |= recipe.get("overrides", {})
    run_id = compute_run_id(recipe, seed, paths=[config_path, records, wikipedia, previous])
    run_directory = output / f"run-{run_id}"
    for number, stage in enumerate(recipe["stages"], 1):
        print(f"Stage {number} of {len(recipe['stages'])}: {stage['steps']} steps", flush=True)
        directory = run_directory / f"stage-{number}"
        if not (directory / "model-last").exists():
            run_stage(config_path, overrides, stage, (seed, number), previous, directory, gpu_id)
        previous = directory / "model-last"
    shutil.rmtree(output / "model-last", ignore_errors=True)
    previous.rename(output / "model-last")
    shutil.rmtree(run_directory)
    print(f"Wrote {output / 'model-last'}")


if __name__ == "__main__":
    typer.run(main)
