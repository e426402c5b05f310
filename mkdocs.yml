# The manual as a searchable site: `zensical serve`, with the extra `docs`.
site_name: PSDD Explorer
exclude_docs: "*.py"
theme:
  name: material
  font: false # The fonts would come from another host.
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }
nav:
  - Start here:
      - What is a PSDD?: index.md
      - From a formula to a circuit: formula-to-circuit.md
      - From your table to answers: table-to-answers.md
      - Preparing a class: preparing-a-class.md
  - The app:
      - Using the app: using.md
      - Queries: queries.md
      - Experiments: experiments.md
      - Teaching: teaching.md
      - Sharing and hosting: hosting.md
  - Your input:
      - Formulas: formulas.md
      - Columns: columns.md
      - Formats and limits: formats.md
  - Scripts:
      - Command line: command-line.md
      - Python API: api.md
      - Python reference: reference.md
  - How it works:
      - The algorithm: algorithm.md
      - Guided sampling: guided.md
      - Learners: learners.md
      - Compiling: compiling.md
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md
  - Glossary: glossary.md
