# `make docs` builds this. The README is the front page, and docs/hooks.py fills in the API reference.
site_name: Morpork
site_dir: build/site
strict: true
exclude_docs: |
  /hooks.py
  __pycache__/
hooks: [docs/hooks.py]

theme:
  name: material
  font: false  # the site loads nothing from elsewhere
  features: [content.code.copy, navigation.sections, navigation.footer, search.highlight]

validation:
  anchors: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.snippets: {check_paths: true}  # docs/CHANGELOG.md includes the real one
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [!ENV [TREE, build/tree]]  # the folders, laid out as installed
          options:
            docstring_style: null
            filters: ["!^_"]
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: README.md
  - Tutorials:
      - tutorials/train-a-bot.md
      - tutorials/write-a-search.md
      - tutorials/study-a-change.md
      - tutorials/static-page.md
      - tutorials/front-end.md
  - Guides:
      - playing.md
      - environments.md
      - players.md
      - training.md
      - networks.md
      - evaluation.md
      - tournaments.md
      - hidden-goals.md
      - serving.md
      - webassembly.md
  - What we found:
      - results.md
      - findings.md
      - champion.md
      - narrativium.md
  - The board game:
      - rules.md
      - house-rules.md
      - ankh-morpork-environment.md
  - The narrative game:
      - narrative.md
      - scenarios.md
      - narrative-environment.md
  - Reference:
      - reference.md
      - api.md
      - moves.md
      - Changelog: CHANGELOG.md
  - Development:
      - architecture.md
      - contributing.md
