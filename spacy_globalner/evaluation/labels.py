"""Translation of a pipeline's labels into the label scheme of a gold corpus."""

from collections.abc import Collection, Iterable

# The names of one type in OntoNotes, CoNLL, WNUT17, WikiNER and common annotation projects.
_SYNONYMS = (
    ("PERSON", "PER", "PERS"),
    ("ORG", "ORGANIZATION", "ORGANISATION", "CORPORATION", "COMPANY"),
    ("LOC", "LOCATION", "PLACE"),
    ("FAC", "FACILITY"),
    ("PRODUCT", "PROD"),
    ("WORK_OF_ART", "CREATIVE_WORK", "WORK"),
    ("MISC", "MISCELLANEOUS"),
)
_CANONICAL_NAMES = {name: names[0] for names in _SYNONYMS for name in names}
# The OntoNotes types that CoNLL-style schemes merge into one.
_PLACE_TYPES = ("GPE", "FAC")
_MISC_TYPES = ("NORP", "EVENT", "LANGUAGE", "LAW", "PRODUCT", "WORK_OF_ART")


def infer_label_map(
    predicted_labels: Collection[str], gold_labels: Collection[str]
) -> dict[str, str]:
    """Map each predicted label that the gold lacks to the gold label of the same type, if any.

    predicted_labels: The labels that a pipeline predicted.
    gold_labels: The labels of the gold corpus.
    RETURNS: The labels to rename, such as {"PERSON": "PER", "GPE": "LOC"}.
    """
    gold_by_type = {_get_type(label): label for label in sorted(gold_labels, reverse=True)}
    label_map = {}
    for label in sorted(set(predicted_labels) - set(gold_labels)):
        entity_type = _get_type(label)
        if entity_type in gold_by_type:
            target = gold_by_type[entity_type]
        elif entity_type in _PLACE_TYPES and "GPE" not in gold_by_type:
            target = gold_by_type.get("LOC", "")
        elif entity_type in _MISC_TYPES:
            target = gold_by_type.get("MISC", "")
        else:
            target = ""
        # If the pipeline predicts both labels, merge only into the more general one: GPE into
        # LOC and COMPANY into ORG, but not ORG into COMPANY.
        is_generalization = entity_type in _PLACE_TYPES or target == entity_type
        if target and (is_generalization or target not in predicted_labels):
            label_map[label] = target
    return label_map


def parse_label_map(rules: Iterable[str]) -> dict[str, str]:
    """Parse rules such as "PER=PERSON" and "GPE,FAC=LOC" into a mapping of labels."""
    label_map: dict[str, str] = {}
    for rule in rules:
        left, _, target = (part.strip() for part in rule.partition("="))
        labels = [label.strip() for label in left.split(",")]
        if not (target and all(labels)) or "=" in target or "," in target:
            raise ValueError(
                f"Expected a label mapping such as PER=PERSON or GPE,FAC=LOC, got {rule!r}. "
                "Give each rule its own --map."
            )
        for label in labels:
            if label_map.setdefault(label, target) != target:
                raise ValueError(f"{label} is mapped to both {label_map[label]} and {target}.")
    return label_map


def _get_type(label: str) -> str:
    name = label.upper().replace("-", "_").replace(" ", "_")
    return _CANONICAL_NAMES.get(name, name)
