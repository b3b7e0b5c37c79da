site_name: airflow-provider-hpc
site_description: Run batch jobs on HPC clusters from Apache Airflow.
strict: true
# So that site/index.html also works when it is opened as a file.
use_directory_urls: false

validation:
  nav:
    omitted_files: warn
    not_found: warn
  links:
    absolute_links: warn
    unrecognized_links: warn
    anchors: warn

theme:
  name: readthedocs
  # The theme would fetch highlight.js from another host.
  highlightjs: false
  navigation_depth: 2

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Start: index.md
  - Tutorial: tutorial.md
  - Running jobs:
      - guides/init.md
      - guides/clusters.md
      - guides/scripts.md
      - guides/experiments.md
      - guides/sweeps.md
      - guides/pilots.md
      - guides/long-jobs.md
      - guides/steps.md
      - guides/containers.md
      - guides/functions.md
      - guides/dags.md
      - guides/page.md
  - Benchmarking:
      - guides/benchmarks.md
      - guides/comparing.md
      - guides/ci.md
      - guides/scotty.md
  - Running the service:
      - guides/deployment.md
      - guides/reaper.md
  - Sites:
      - guides/login-nodes.md
      - guides/grid-engine.md
      - guides/saga.md
      - guides/other-schedulers.md
  - Reference:
      - reference/experiment-yaml.md
      - reference/clusters-yaml.md
      - reference/settings.md
      - reference/commands.md
      - reference/python.md
      - reference/routes.md
      - reference/results.md
      - reference/parsers.md
      - reference/limits.md
  - Background:
      - glossary.md
      - guarantees.md
      - tested.md
      - performance.md
      - architecture.md
