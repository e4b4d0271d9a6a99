"""Train the built-in ranker on the output of dataset.py.

Usage: python -m scripts.linker.train DATASET_DIRECTORY OUTPUT [--epochs N] [--seed N]

The candidates don't change between epochs, so they are featurized once. The inputs, the network
and the loss are those of `reference_linker`.
"""

import pickle
import random
from pathlib import Path

import torch
import typer
from safetensors.torch import save_file
from spacy.util import minibatch
from tqdm import trange

from spacy_globalner.nn.link_ranker import compute_ranking_loss, make_batch
from spacy_globalner.pipeline.linking.vocabulary import load_vectors
from spacy_globalner.registrations.linking import make_link_ranker

BATCH_MENTIONS = 192
LEARNING_RATE = 4e-3
DROPOUT = 0.2
# Random rows seldom mislead the tagger, so the mentions where they did are oversampled.
MISLED_REPEATS = {"ordinary_words": 3, "other_senses": 3, "namesakes": 2}
LOGIT_FACTORS = (0.6, 0.7, 0.8, 0.9, 1.0)
# One text in this many is held out.
DEV_MODULUS = 16


def make_batches(rows):
    return [
        (
            make_batch([item for item, _, _ in batch], load_vectors(), torch.device("cpu")),
            torch.tensor([target for _, targets, _ in batch for target in targets]),
        )
        for batch in minibatch(rows, BATCH_MENTIONS)
    ]


@torch.no_grad()
def evaluate_ranker(ranker, batches):
    """Return the mean loss, and the precision and the recall at the probability 0.5."""
    losses, correct_count, predicted_count, gold_count = [], 0, 0, 0
    for batch, targets in batches:
        output = ranker(batch)
        losses += compute_ranking_loss(output, batch, targets).tolist()
        is_linked = output[: len(targets)].exp() > 0.5
        correct_count += int((is_linked & targets).sum())
        predicted_count += int(is_linked.sum())
        gold_count += len(batch.mention_indices[targets].unique())
    precision, recall = (correct_count / max(n, 1) for n in (predicted_count, gold_count))
    return f"loss {sum(losses) / len(losses):.3f}, precision {precision:.3f}, recall {recall:.3f}"


@torch.no_grad()
def calibrate_ranker(ranker, batches):
    """Scale the logits by the factor that minimizes the loss of `batches`."""
    layer = ranker.output[-1]
    original = {name: weight.clone() for name, weight in layer.state_dict().items()}

    def compute_loss(factor):
        layer.load_state_dict({name: factor * weight for name, weight in original.items()})
        return sum(float(compute_ranking_loss(ranker(b), b, t).sum()) for b, t in batches)

    factor = min(LOGIT_FACTORS, key=compute_loss)
    print(f"Logit factor {factor}: summed loss {compute_loss(factor):.0f}")


def main(dataset_directory: Path, output: Path, epochs: int = 5, seed: int = 0):
    random.seed(seed)
    torch.manual_seed(seed)
    train_rows, dev_batches = [], {}
    for path in sorted(dataset_directory.glob("*.pickle")):
        rows = pickle.loads(path.read_bytes())
        for row in (row for row in rows if row[2] % DEV_MODULUS):
            final_label, first_label = row[0].label_ids
            count = MISLED_REPEATS.get(path.stem, 1) if final_label != first_label else 1
            train_rows += [row] * count
        dev_batches[path.stem] = make_batches([row for row in rows if not row[2] % DEV_MODULUS])
    batches = make_batches(random.sample(train_rows, len(train_rows)))
    ranker = make_link_ranker(pretrained=False)
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, epochs * len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for _ in trange(epochs, desc="epochs"):
        for batch, targets in random.sample(batches, len(batches)):
            compute_ranking_loss(ranker(batch, DROPOUT), batch, targets).mean().backward()
            torch.nn.utils.clip_grad_norm_(ranker.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    calibrate_ranker(ranker, [batch for part in dev_batches.values() for batch in part])
    for part, part_batches in dev_batches.items():
        print(f"{part}: {evaluate_ranker(ranker, part_batches)}")
    save_file(ranker.state_dict(), output)


if __name__ == "__main__":
    typer.run(main)
