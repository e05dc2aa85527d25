title: spacy_docrel
description: >
  Train, evaluate and package a relation extractor. As it stands, this fine-tunes the bundled model on the
  sample in corpus/. Choose your own data with variables:
  `spacy project run train . --vars.format docred --vars.train train.json --vars.dev dev.json`.

vars:
  config: configs/finetune.cfg
  # A file or folder for each, in a format that `spacy-docrel convert` reads.
  format: markup
  train: corpus/train
  dev: corpus/dev
  lang: en
  gpu_id: -1
  # The package is installed and loaded as <lang>_<name>.
  name: relations
  version: 0.1.0
  # The folder of the public corpora. The downloads below fill its docred/; docs/results.md names the others.
  assets: assets
  parser: en_core_web_sm
  # These type pairs hold all but one of BioRED's facts.
  biored: >-
    --id-separator , --undirected all --single-label
    --type-pair GeneOrGeneProduct:DiseaseOrPhenotypicFeature --type-pair GeneOrGeneProduct:GeneOrGeneProduct
    --type-pair ChemicalEntity:GeneOrGeneProduct --type-pair ChemicalEntity:DiseaseOrPhenotypicFeature
    --type-pair ChemicalEntity:ChemicalEntity --type-pair ChemicalEntity:SequenceVariant
    --type-pair SequenceVariant:DiseaseOrPhenotypicFeature --type-pair SequenceVariant:SequenceVariant

directories: [packages]

# spaCy checks MD5 only, and only warns. scripts/prepare_docred.py enforces the SHA-256 sums.
assets:
  - dest: assets/docred/train_partial.json.gz
    description: DocRED's annotated training set, which lacks about two thirds of its true facts
    url: https://huggingface.co/datasets/thunlp/docred/resolve/7985b4e0371e6c61a756feb41b7b27becf71c666/data/train_annotated.json.gz
    sha256: 0d01cd07cabd7f9077db6ea8628832cf60281b4228ec1ba54647f836a3b17d02
  - dest: assets/docred/dev_complete.json
    description: Re-DocRED's development set
    url: https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/dev_revised.json
    checksum: 99f5fda2cd7c32fcd974a623fe3b9bcb
    sha256: 051ee1d057204a5d08ef5502beacdadf191245b5eaf0e29ec2c607cf002c016f
  - dest: assets/docred/test_complete.json
    description: Re-DocRED's test set
    url: https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/test_revised.json
    sha256: ea673b7ef91e16510d7eb88863d3903e47318dc5653ef361266f27ae3b84723c
  - dest: assets/docred/train_complete.json
    description: Re-DocRED's training set, on which the published scores rest. The bundled weights do not use it
    url: https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/train_revised.json
    sha256: c40a137a1c57f3e2daaf5ebf511eaa1518f9305ffaa3052d46271921a91826f2

workflows:
  all: [convert, train, evaluate, package]
  bundled:
    [prepare-bundled, train-first, complete-labels, prune, train-pruned,
     train-teacher, recomplete-labels, train-bundled, bundle]
  redocred: [prepare-redocred, prepare-bags, run-redocred]
  cdr: [prepare-cdr, run-cdr]
  biored: [prepare-biored, run-biored]
  gda: [prepare-gda, run-gda]
  chr: [prepare-chr, run-chr]
  dialogre: [prepare-dialogre, run-dialogre]
  semeval: [prepare-semeval, run-semeval]
  jacred: [prepare-jacred, run-jacred]
  scirex: [prepare-scirex, train-scirex, evaluate-scirex]
  bags: [prepare-redocred, prepare-bags, run-bags]
  results:
    [prepare-redocred, prepare-cdr, prepare-biored, prepare-gda, prepare-chr,
     prepare-dialogre, prepare-semeval, prepare-jacred, prepare-bags, run-all]

commands:
  - name: convert
    help: Convert the training and development data
    script:
      - &convert_train python -m spacy_docrel convert --from ${vars.format} --lang ${vars.lang} "${vars.train}" data/train.spacy
      - &convert_dev python -m spacy_docrel convert --from ${vars.format} --lang ${vars.lang} "${vars.dev}" data/dev.spacy
    # Without the slashes, which do no harm to a file, spaCy joins neighbouring variables into one item.
    deps: ["${vars.train}/", "${vars.dev}/"]
    outputs: [data/train.spacy, data/dev.spacy]

  - name: train
    help: Convert the data and train a pipeline. Run it again to resume after an interruption
    script:
      - *convert_train
      - *convert_dev
      - >-
        python -m spacy train "${vars.config}" --output training --gpu-id ${vars.gpu_id} --nlp.lang ${vars.lang}
        --paths.train data/train.spacy --paths.dev data/dev.spacy --paths.checkpoints training
    deps: ["${vars.train}/", "${vars.dev}/", "${vars.config}"]
    outputs: [training/model-best]

  - name: evaluate
    help: Score the trained pipeline on the development data
    script:
      - >-
        python -m spacy_docrel evaluate data/dev.spacy --model training/model-best --train data/train.spacy
        --output metrics/dev.json --gpu-id ${vars.gpu_id}
    deps: [training/model-best, data/train.spacy, data/dev.spacy]
    no_skip: true

  - name: package
    help: Build a wheel of the trained pipeline under packages/
    script:
      - python -m spacy package training/model-best packages --name ${vars.name} --version ${vars.version} --build wheel --force
    deps: [training/model-best]
    outputs_no_cache: ["packages/${vars.lang}_${vars.name}-${vars.version}"]

  - name: prepare-bundled
    help: Convert the corpora of the bundled weights
    script:
      - python scripts/prepare_docred.py "${vars.assets}" data/docred
      - python -m spacy_docrel convert --from markup corpus/train data/written/train.spacy
      - python -m spacy_docrel convert --from markup corpus/dev data/written/dev.spacy
    deps: [scripts/prepare_docred.py, "${vars.assets}/docred", corpus]
    outputs: [data/docred, data/written]

  - name: train-first
    help: Train on the complete, the partly labelled and the written documents
    script:
      - >-
        python -m spacy train configs/bundled.cfg --output training/first --gpu-id ${vars.gpu_id}
        --paths.checkpoints training/first
    deps: [configs/bundled.cfg, data/docred, data/written]
    outputs: [training/first/model-last]

  - name: complete-labels
    help: Add that model's facts to the partly labelled documents
    script:
      - python -m spacy_docrel tune data/docred/dev.spacy training/first/model-tuned --model training/first/model-last
      - >-
        python -m spacy_docrel complete data/docred/partial.spacy data/completed.spacy
        --model training/first/model-tuned --gpu-id ${vars.gpu_id}
    deps: [training/first/model-last, data/docred]
    outputs: [data/completed.spacy]

  - name: prune
    help: Halve that model's feed-forward layers
    script:
      - python scripts/prune.py training/first/model-last training/pruned 768 data/docred/complete.spacy data/written/train.spacy
    deps: [scripts/prune.py, training/first/model-last, data/docred, data/written]
    outputs: [training/pruned]

  - name: train-pruned
    help: Go on training the pruned model, now on the completed labels
    script:
      - >-
        python -m spacy train configs/bundled.cfg --output training/small --gpu-id ${vars.gpu_id}
        --paths.checkpoints training/small --paths.partial data/completed.spacy
        --paths.start_from training/pruned --system.seed 1 --training.optimizer.learn_rate.initial_rate 0.0007
    deps: [configs/bundled.cfg, training/pruned, data/completed.spacy, data/docred, data/written]
    outputs: [training/small/model-last]

  - name: train-teacher
    help: Put the small model's upper layers on a larger encoder, and train them together
    script:
      - python scripts/graft.py training/small/model-last configs/teacher.cfg training/grafted data/docred/complete.spacy
      - >-
        python -m spacy train configs/teacher.cfg --output training/teacher --gpu-id ${vars.gpu_id}
        --paths.checkpoints training/teacher --paths.start_from training/grafted
    deps: [scripts/graft.py, configs/teacher.cfg, training/small/model-last, data/completed.spacy, data/docred]
    outputs: [training/teacher/model-last]

  - name: recomplete-labels
    help: Add the teacher's facts to the partly labelled documents
    script:
      - python -m spacy_docrel tune data/docred/dev.spacy training/teacher/model-tuned --model training/teacher/model-last
      - >-
        python -m spacy_docrel complete data/docred/partial.spacy data/recompleted.spacy
        --model training/teacher/model-tuned --gpu-id ${vars.gpu_id}
    deps: [training/teacher/model-last, data/docred]
    outputs: [data/recompleted.spacy]

  - name: train-bundled
    help: Go on training the small model, now on the teacher's labels
    script:
      - >-
        python -m spacy train configs/bundled.cfg --output training/bundled --gpu-id ${vars.gpu_id}
        --paths.checkpoints training/bundled --paths.partial data/recompleted.spacy
        --paths.start_from training/small/model-last --system.seed 2
        --training.optimizer.learn_rate.initial_rate 0.0007 --training.max_steps 3000
    deps: [configs/bundled.cfg, training/small/model-last, data/recompleted.spacy, data/docred, data/written]
    outputs: [training/bundled/model-last]

  - name: bundle
    help: Store the weights in the package, and score them on Re-DocRED's test set
    script:
      - python scripts/bundle.py training/bundled/model-last data/docred/dev.spacy data/written/dev.spacy
      - python -m spacy_docrel evaluate data/docred/test.spacy --train data/docred/partial.spacy --output metrics/bundled.json
    deps: [scripts/bundle.py, training/bundled/model-last, data/docred, data/written]
    outputs: [spacy_docrel/bundled/weights.safetensors]

  - name: prepare-redocred
    help: Convert Re-DocRED's development and test sets
    script:
      - >-
        python -m spacy_docrel convert --from docred "${vars.assets}/docred/dev_complete.json" data/redocred/train.spacy
        --select :400 --parser ${vars.parser}
      - >-
        python -m spacy_docrel convert --from docred "${vars.assets}/docred/dev_complete.json" data/redocred/dev.spacy
        --select 400: --parser ${vars.parser}
      - >-
        python -m spacy_docrel convert --from docred "${vars.assets}/docred/test_complete.json" data/redocred/test.spacy
        --select :250 --parser ${vars.parser}
    outputs: [data/redocred]

  - name: run-redocred
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results redocred]

  - name: prepare-cdr
    help: Convert CDR, with hypernym filtering
    script:
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/cdr/CDR_TrainingSet.PubTator.txt" data/cdr/train/first.spacy
        --id-separator '|' --type-pair Chemical:Disease
        --mesh "${vars.assets}/cdr/mesh_2017_tree.tsv" --parser ${vars.parser}
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/cdr/CDR_DevelopmentSet.PubTator.txt" data/cdr/train/second.spacy
        --select :400 --id-separator '|' --type-pair Chemical:Disease
        --mesh "${vars.assets}/cdr/mesh_2017_tree.tsv" --parser ${vars.parser}
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/cdr/CDR_DevelopmentSet.PubTator.txt" data/cdr/dev.spacy
        --select 400: --id-separator '|' --type-pair Chemical:Disease
        --mesh "${vars.assets}/cdr/mesh_2017_tree.tsv" --parser ${vars.parser}
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/cdr/CDR_TestSet.PubTator.txt" data/cdr/test.spacy
        --id-separator '|' --type-pair Chemical:Disease
        --mesh "${vars.assets}/cdr/mesh_2017_tree.tsv" --parser ${vars.parser}
    outputs: [data/cdr]

  - name: run-cdr
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results cdr]

  - name: prepare-biored
    help: Convert BioRED
    script:
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/biored/Train.PubTator" data/biored/train.spacy
        ${vars.biored}
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/biored/Dev.PubTator" data/biored/dev.spacy
        ${vars.biored}
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/biored/Test.PubTator" data/biored/test.spacy
        ${vars.biored}
    outputs: [data/biored]

  - name: run-biored
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results biored]

  - name: prepare-gda
    help: Convert GDA's test set, cut 70/10/20
    script:
      - >-
        python -m spacy_docrel convert --from eog "${vars.assets}/gda/test.data" data/gda/train.spacy
        --type-pair Gene:Disease --select :700
      - >-
        python -m spacy_docrel convert --from eog "${vars.assets}/gda/test.data" data/gda/dev.spacy
        --type-pair Gene:Disease --select 700:800
      - >-
        python -m spacy_docrel convert --from eog "${vars.assets}/gda/test.data" data/gda/test.spacy
        --type-pair Gene:Disease --select 800:
    outputs: [data/gda]

  - name: run-gda
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results gda]

  - name: prepare-chr
    help: Convert CHR's development set, cut 70/10/20
    script:
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/chr/dev.pubtator" data/chr/train.spacy
        --id-separator none --select :827
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/chr/dev.pubtator" data/chr/dev.spacy
        --id-separator none --select 827:945
      - >-
        python -m spacy_docrel convert --from pubtator "${vars.assets}/chr/dev.pubtator" data/chr/test.spacy
        --id-separator none --select 945:
    outputs: [data/chr]

  - name: run-chr
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results chr]

  - name: prepare-dialogre
    help: Convert DialogRE
    script:
      - >-
        python -m spacy_docrel convert --from dialogre "${vars.assets}/dialogre/en/train.json" data/dialogre/train.spacy
      - >-
        python -m spacy_docrel convert --from dialogre "${vars.assets}/dialogre/en/dev.json" data/dialogre/dev.spacy
      - >-
        python -m spacy_docrel convert --from dialogre "${vars.assets}/dialogre/en/test.json" data/dialogre/test.spacy
    outputs: [data/dialogre]

  - name: run-dialogre
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results dialogre]

  - name: prepare-semeval
    help: Convert SemEval-2010 task 8
    script:
      - >-
        python -m spacy_docrel convert --from semeval "${vars.assets}/semeval/TRAIN_FILE.TXT" data/semeval/train.spacy
        --select :-500
      - >-
        python -m spacy_docrel convert --from semeval "${vars.assets}/semeval/TRAIN_FILE.TXT" data/semeval/dev.spacy
        --select -500:
      - >-
        python -m spacy_docrel convert --from semeval "${vars.assets}/semeval/TEST_FILE_FULL.TXT" data/semeval/test.spacy
    outputs: [data/semeval]

  - name: run-semeval
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results semeval]

  - name: prepare-jacred
    help: Convert JacRED's development and test sets
    script:
      - >-
        python -m spacy_docrel convert --from docred "${vars.assets}/jacred/dev.json" data/jacred/train.spacy
        --lang xx --select :270
      - >-
        python -m spacy_docrel convert --from docred "${vars.assets}/jacred/dev.json" data/jacred/dev.spacy
        --lang xx --select 270:
      - >-
        python -m spacy_docrel convert --from docred "${vars.assets}/jacred/test.json" data/jacred/test.spacy
        --lang xx
    outputs: [data/jacred]

  - name: run-jacred
    help: Train and score its runs in docs/results.md
    script: [python -m benchmarks.results jacred]

  - name: prepare-bags
    help: Make bags of Re-DocRED's entity pairs, and mine constraints from the training documents
    script:
      - python -m spacy_docrel bags data/redocred/train.spacy data/bags/train.spacy --negatives 1
      - python -m spacy_docrel bags data/redocred/dev.spacy data/bags/dev.spacy --negatives 1
      - python -m spacy_docrel bags data/redocred/test.spacy data/bags/test.spacy --negatives 1
      - python -m spacy_docrel constraints mine data/redocred/train.spacy data/constraints.txt
    deps: [data/redocred]
    outputs: [data/bags, data/constraints.txt]

  - name: run-bags
    help: Train and score their runs in docs/results.md
    script: [python -m benchmarks.results bags]

  - name: prepare-scirex
    help: Convert SciREX, and keep the last 30 training papers for tuning
    script:
      - python -m spacy_docrel convert --from scirex "${vars.assets}/scirex/train.jsonl" data/scirex/train.spacy --select :-30
      - >-
        python -m spacy_docrel convert --from scirex --select=-30:
        "${vars.assets}/scirex/train.jsonl" data/scirex/tune.spacy
      - python -m spacy_docrel convert --from scirex "${vars.assets}/scirex/dev.jsonl" data/scirex/dev.spacy
    deps: ["${vars.assets}/scirex"]
    outputs: [data/scirex]

  - name: train-scirex
    help: Train doc_tuples and tune its thresholds. Run it again to resume after an interruption
    script:
      - >-
        python -m spacy train configs/scirex.cfg --output training/scirex --gpu-id ${vars.gpu_id}
        --paths.train data/scirex/train.spacy --paths.dev data/scirex/tune.spacy
        --paths.checkpoints training/scirex --paths.cache data/cache
      - python -m spacy_docrel tune data/scirex/tune.spacy training/scirex/model-tuned --model training/scirex/model-last
    deps: [configs/scirex.cfg, data/scirex]
    outputs: [training/scirex/model-tuned]

  - name: evaluate-scirex
    help: Score each stage on SciREX's dev papers, in the three settings of docs/tuples.md
    script:
      - >-
        python -m spacy_docrel evaluate data/scirex/dev.spacy --model training/scirex/model-tuned
        --output metrics/scirex.json --gpu-id ${vars.gpu_id}
    deps: [training/scirex/model-tuned, data/scirex]
    outputs: [metrics/scirex.json]

  - name: run-all
    help: Train and score every run in docs/results.md that has no score yet
    script: [python -m benchmarks.results]
