"""The JSON exports of annotation tools, converted to gold Docs."""
