# Training settings of the English models. `source_weights` are percentages of the words.
#
# Each of `stages` overrides settings, and continues from the previous one with a new learning rate
# schedule. With `average`, it ends at the mean of its initial and its final weights.

# The workflow `default`, which made the shipped weights on one CPU core each.
base:
  encoder:
    name: FacebookAI/roberta-base
    revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
    frozen_layers: 2
    lora_rank: 32
    dropout: 0.0
    precision: int8
  attention_width: 128
  link_rate: 0.7
  article_rate: 0.06
  batch_words: 500
  head_learning_rate_factor: 4
  source_weights:
    {fewnerd: 17, wikinews: 17, ewt: 16, wnut17: 12, btc: 9, gum: 7,
     wikigold: 2, multiconer: 1, references: 17, layouts: 2}
  stages:
    - {steps: 1928, learning_rate: 4.0e-4, batch_words: 330}
    - {steps: 1753, learning_rate: 2.5e-4, average: true}
    # Without this stage, references from Wikipedia add no F1 on the dev sets.
    - steps: 400
      learning_rate: 1.2e-4
      average: true
      article_rate: 0.35
      source_weights:
        {fewnerd: 12, wikinews: 18, ewt: 19, wnut17: 16, btc: 13, gum: 5,
         wikigold: 1, multiconer: 1, references: 13, layouts: 2}

small:
  encoder: {name: sentence-transformers/all-MiniLM-L6-v2, dropout: 0.0}
  attention_width: 64
  link_rate: 0.6
  article_rate: 0.06
  head_learning_rate_factor: 6
  stages:
    - steps: 2260
      batch_words: 700
      learning_rate: 3.0e-4
      source_weights:
        {fewnerd: 25, wikinews: 20, ewt: 14, wnut17: 8, btc: 8, gum: 6,
         wikigold: 2, multiconer: 1, references: 14, layouts: 2}
    # This stage overfits, so it helps only with `average`.
    - steps: 2200
      batch_words: 1100
      learning_rate: 2.5e-4
      average: true
      source_weights:
        {fewnerd: 24, wikinews: 20, ewt: 14, wnut17: 9, btc: 9, gum: 5,
         wikigold: 1, multiconer: 2, references: 14, layouts: 2}

# The workflow `default-gpu`: a teacher labels all text, and the two models train on that for longer.
teacher:
  encoder: {name: FacebookAI/roberta-large}
  attention_width: 0
  steps: 1300
  batch_words: 4000
  learning_rate: 3.0e-5
  head_learning_rate_factor: 40
  source_weights:
    {fewnerd: 30, wikinews: 16, ewt: 18, wnut17: 10, btc: 10, gum: 7, wikigold: 2, multiconer: 3, layouts: 1}

base-gpu:
  encoder:
    name: FacebookAI/roberta-base
    revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
    frozen_layers: 2
    lora_rank: 32
    dropout: 0.05
  attention_width: 128
  link_rate: 0.25
  article_rate: 0.25
  steps: 3000
  batch_words: 9000
  learning_rate: 7.0e-4
  head_learning_rate_factor: 2
  source_weights: &student_weights
    {fewnerd: 23, wikinews: 22, amalgum: 10, squad: 6, ewt: 8, wnut17: 3.5, btc: 4, gum: 2,
     wikigold: 0.7, crossner: 1.3, multiconer: 2.5, references: 14, layouts: 3}

small-gpu:
  encoder: {name: sentence-transformers/all-MiniLM-L6-v2, dropout: 0.05}
  attention_width: 64
  link_rate: 0.25
  article_rate: 0.25
  steps: 5000
  batch_words: 12000
  learning_rate: 4.0e-4
  head_learning_rate_factor: 4
  source_weights: *student_weights
