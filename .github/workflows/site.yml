# Publishes the labs' site on GitHub Pages. It does nothing until the repository's owner starts it,
# or sets the variable PUBLISH_SITE to true. See docs/instructor.md.
name: Publish the site

on:
  workflow_dispatch:
  push:
    branches: [main, master]

permissions: {}

concurrency:
  group: site

jobs:
  build:
    if: >-
      vars.PUBLISH_SITE == 'true' ||
      (github.event_name == 'workflow_dispatch' && github.triggering_actor == github.repository_owner)
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Refuse a repository that holds a course's keys or built files
        run: |
          for private in keys gradebook.db out site; do
            if [ -e "$private" ]; then
              echo "::error::$private is in the repository. Remove it, and publish again."
              exit 1
            fi
          done
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python install.py
      - name: Build the handouts, with keys that are thrown away
        run: |
          .venv/bin/statlabs release
          rm -r keys gradebook.db
      - run: .venv/bin/statlabs site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
