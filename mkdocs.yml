site_name: newsieve
site_description: A Kafka service that tells news feeds which sentences are new
site_dir: .cache/site
use_directory_urls: false # so that the pages also open from disk

theme:
  name: material
  font: false # web fonts would be loaded from another host
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: teal}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal}

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

# `mkdocs build --strict` fails on any warning.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - Use it:
      - Read a day's news: guides/reading.md
      - Watch a name: guides/watching.md
      - Publish news: guides/publishing.md
      - Read your own Kafka topic: guides/intake.md
      - Group articles into stories: guides/stories.md
      - Build a feed: guides/feeds.md
      - Erase text: guides/erasing.md
      - Fit and try a model: guides/training.md
  - Run it:
      - Run on one machine: guides/serving.md
      - Deploy on Kafka: guides/deploying.md
      - Connect to Kafka: guides/kafka.md
      - Monitor: guides/monitoring.md
      - Recover and upgrade: guides/operating.md
  - Reference:
      - Commands: reference/commands.md
      - Settings: reference/settings.md
      - Events: reference/events.md
      - Read API: reference/api.md
      - Python library: reference/library.md
      - Input formats: reference/sources.md
      - How text is read: reference/text.md
      - Metrics: reference/metrics.md
      - Models and accuracy: reference/models.md
      - Performance: reference/performance.md
  - Contribute:
      - How it works: architecture.md
