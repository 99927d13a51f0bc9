site_name: A Kafka guide
# Instant navigation needs the site's address.
site_url: !ENV SITE_URL
theme:
  name: material
  font: false
  features:
    - navigation.instant
  palette:
    - scheme: default
      toggle: { icon: material/brightness-7, name: Switch to dark mode }
    - scheme: slate
      toggle: { icon: material/brightness-4, name: Switch to light mode }
extra_javascript:
  - isrlab/fences.js
markdown_extensions:
  - pymdownx.superfences:
      custom_fences:
        - name: isrlab
          class: isrlab
          format: !!python/name:pymdownx.superfences.fence_code_format
