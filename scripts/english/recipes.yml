# The training runs of the English pipelines. `overrides` replace settings of `config`.
#
# Each of `stages` continues from the previous one, with a new learning rate schedule. With
# `average`, it ends at the mean of its initial and its final weights.

# The workflow `default`, which takes one CPU core for each model.
base:
  config: configs/english-base.cfg
  stages:
    - {steps: 1928, batch_words: 370, learning_rate: 4.0e-4}
    - {steps: 1753, batch_words: 540, learning_rate: 2.5e-4, average: true}
    # Without this stage, references from Wikipedia add no F1 on the dev sets.
    - steps: 400
      batch_words: 540
      learning_rate: 1.2e-4
      average: true
      overrides:
        corpora.train.article_rate: 0.35
        corpora.train.source_weights:
          {fewnerd: 11, wikinews: 17, ewt: 18, wnut17: 15, btc: 12, gum: 5, stackoverflow: 3,
           wikigold: 1, multiconer: 1, references: 13, layouts: 2, amounts: 1, products: 1}

small:
  config: configs/english-small.cfg
  stages:
    - {steps: 2260, batch_words: 740, learning_rate: 3.0e-4}
    # This stage overfits, so it helps only with `average`.
    - {steps: 2200, batch_words: 1140, learning_rate: 2.5e-4, average: true}

# The workflow `default-gpu`: a teacher labels all text, and the two models train on that for longer.
teacher:
  config: configs/english-base.cfg
  overrides:
    nlp.pipeline: [globalner_encoder, context_tagger]
    components.globalner_encoder.model.name: FacebookAI/roberta-large
    components.globalner_encoder.model.revision: main
    components.globalner_encoder.model.train_exits: false
    components.globalner_encoder.model.lora_rank: 0
    components.globalner_encoder.model.dropout: null
    components.globalner_encoder.model.precision: bf16
    components.context_tagger.min_confidence: null
    components.context_tagger.learn_rate_factor: 40.0
    corpora.train.source_weights:
      {fewnerd: 28, wikinews: 16, ewt: 17, wnut17: 10, btc: 10, gum: 7, stackoverflow: 3,
       wikigold: 2, multiconer: 3, layouts: 1, amounts: 1, products: 1}
  stages:
    - {steps: 1300, batch_words: 4000, learning_rate: 3.0e-5}

base-gpu:
  config: configs/english-base.cfg
  overrides:
    <<: &student_overrides
      components.globalner_encoder.model.dropout: 0.05
      corpora.train.article_rate: 0.25
      corpora.train.source_weights:
        {fewnerd: 21, wikinews: 21, amalgum: 10, squad: 6, ewt: 8, wnut17: 3.5, btc: 4, gum: 2,
         stackoverflow: 2, wikigold: 0.7, crossner: 1.3, multiconer: 2.5, references: 14,
         layouts: 3, amounts: 0.5, products: 0.5}
    components.context_tagger.learn_rate_factor: 2.0
    components.doc_attention.learn_rate_factor: 2.0
  stages:
    - {steps: 3000, batch_words: 9000, learning_rate: 7.0e-4}

small-gpu:
  config: configs/english-small.cfg
  overrides:
    <<: *student_overrides
    components.context_tagger.learn_rate_factor: 4.0
    components.doc_attention.learn_rate_factor: 4.0
  stages:
    - {steps: 5000, batch_words: 12000, learning_rate: 4.0e-4}
