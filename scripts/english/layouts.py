"""Synthetic lists, tables, records and mail, with layout breaks between the names."""

import random

from .segments import Segment, fill_template, make_break, make_plain_segments, tokenize
from .wording import sample_item, sample_template, sample_weighted

LABEL_WEIGHTS = {"PERSON": 10, "ORG": 6, "GPE": 6, "PRODUCT": 1, "WORK_OF_ART": 1}


def join_lines(lines):
    return [segment for line in lines for segment in [*line, make_break()]][:-1]


class LayoutGenerator:
    """`names_by_label` holds the word lists of the corpora's entities."""

    def __init__(self, names_by_label):
        self.names_by_label = names_by_label

    def make_list(self):
        label, is_mixed = sample_weighted(LABEL_WEIGHTS), random.random() < 0.3
        lines = [make_plain_segments(sample_template("list_headers"))] * (random.random() < 0.5)
        for _ in range(random.randint(2, 10)):
            if random.random() < (0.25 if is_mixed else 0.03):
                lines.append(make_plain_segments(sample_item("list_fillers")))
            else:
                lines.append(
                    [self._sample_name(sample_weighted(LABEL_WEIGHTS) if is_mixed else label)]
                )
        return join_lines(lines)

    def make_table(self):
        labels = [sample_weighted(LABEL_WEIGHTS) for _ in range(random.randint(2, 3))]
        headers = [sample_item("field_names", label) for label in labels]
        template = random.choice(["{}", "{}", "KEY : {}", "KEY\n{}", '" KEY " : " {} " ,'])
        lines = []
        if template == "{}" and random.random() < 0.5:
            lines = list(map(make_plain_segments, headers))
        for _ in range(random.randint(1, 4)):
            for label, header in zip(labels, headers, strict=True):
                *key_lines, value_line = template.replace("KEY", header).split("\n")
                lines += map(make_plain_segments, key_lines)
                lines.append(fill_template(value_line, self._sample_name(label)))
            if random.random() < 0.3:
                lines.append(make_plain_segments(sample_item("list_fillers")))
        return join_lines(lines)

    def make_mail(self, body):
        recipient = self._sample_name("PERSON")
        recipient.words = recipient.words[: random.choice([1, 1, 4])]
        street = [self._sample_name("PERSON").words[-1], sample_item("street_words")]
        signature = [
            make_plain_segments(sample_item("job_titles")),
            [self._sample_name("ORG")],
            [Segment([str(random.randint(1, 400))], None), Segment(street, "FAC")],
            [self._sample_name("GPE")],
        ]
        lines = [
            fill_template(sample_template("greetings"), recipient),
            body,
            make_plain_segments(sample_template("sign_offs")),
            [self._sample_name("PERSON")],
            *(line for line in signature if random.random() < 0.6),
        ]
        return join_lines(lines[random.choice([0, 0, 1, 3]) :])

    def _sample_name(self, label):
        words = random.choice(self.names_by_label[label])
        if label == "PERSON" and random.random() < 0.25:
            words = words[:1]
        return Segment(tokenize(" ".join(words)), label)
