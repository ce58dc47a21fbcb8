site_name: unslant
site_description: Measure and remove name and gender bias in trained relation-extraction and coreference models.
use_directory_urls: false # so that the site also opens from disk
exclude_docs: hooks.py
hooks: [docs/hooks.py]

theme:
  name: material
  font: false # nothing is fetched from elsewhere
  features: [content.code.copy, navigation.footer, navigation.sections]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [sdk, plugins]
          options:
            docstring_style: google
            docstring_options: { returns_multiple_items: false, returns_named_value: false }
            extensions: [docs/hooks.py:Doctests]
            filters: ["!^_", "^__call__$"]
            merge_init_into_class: true
            separate_signature: true
            show_source: false

nav:
  - index.md
  - Tutorials:
      - tutorials/classifier.md
      - tutorials/narratives.md
      - tutorials/adapter.md
  - Tasks:
      - Bring a model:
          - tasks/adapters.md
          - tasks/wrapping.md
          - tasks/chat.md
          - tasks/extractors.md
          - tasks/resolvers.md
          - tasks/e2e.md
          - tasks/allennlp.md
      - Measure:
          - tasks/verifying.md
          - tasks/reports.md
          - tasks/groups.md
          - tasks/comparing.md
      - Correct:
          - tasks/repairing.md
          - tasks/debiasing.md
          - tasks/augmenting.md
      - Run fast:
          - tasks/speed.md
          - tasks/exporting.md
          - tasks/scale.md
      - Extend:
          - tasks/plugins.md
          - tasks/kit.md
  - Explanation:
      - explanation/methods.md
      - explanation/results.md
      - explanation/methods-coref.md
      - explanation/results-coref.md
      - explanation/intervals.md
      - explanation/responsible-use.md
      - explanation/architecture.md
  - Reference:
      - reference/reference.md
      - Python API:
          - reference/api/unslant.md
          - reference/api/plugin.md
          - reference/api/kit.md
          - reference/api/bridges.md
      - reference/formats.md
      - reference/formats-annotated.md
      - reference/formats-coref.md
      - reference/rules.md
      - reference/untested.md
      - reference/glossary.md
      - reference/bibliography.md
