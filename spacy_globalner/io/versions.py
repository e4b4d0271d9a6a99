"""Checking the version of a stored format."""


def check_version(version: object, max_version: int, description: str) -> None:
    """Raise ValueError, naming `description`, unless 1 <= `version` <= `max_version`."""
    if version not in range(1, max_version + 1):
        raise ValueError(
            f"{description} has format {version!r}, and this version of spacy-globalner reads "
            f"formats up to {max_version}. Upgrade spacy-globalner."
        )
