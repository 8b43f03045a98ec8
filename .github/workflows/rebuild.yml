name: Rebuild

# Runs may overlap: each scores all that is waiting, and `maintain publish` redoes its commit if another pushes first.
on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

env:
  IONOSCORE_HOME: /tmp/ionoscore

jobs:
  # The only job that saves a cache, and it opens no entry.
  truth:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: pipx install .
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: /tmp/ionoscore/**/*.h5
          key: truth-${{ hashFiles('submissions/rules.yaml') }}
      - run: ionoscore maintain truth starter ionobench

  score:
    needs: truth
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install .
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: /tmp/ionoscore/**/*.h5
          key: truth-${{ hashFiles('submissions/rules.yaml') }}
      - run: ionoscore maintain score --since "$BEFORE" --output /tmp/records
        timeout-minutes: 330
        env:
          BEFORE: ${{ github.event.before }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: records
          path: /tmp/records
          if-no-files-found: ignore

  publish:
    needs: score
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the records and the table
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install .
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          pattern: records # unlike `name`, this may match nothing
          merge-multiple: true
          path: /tmp/records
      - run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          gh auth setup-git
          ionoscore maintain publish /tmp/records
        env:
          GH_TOKEN: ${{ github.token }}

  pages:
    needs: publish
    if: ${{ !cancelled() && needs.publish.result == 'success' }}
    runs-on: ubuntu-latest
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    permissions:
      contents: read
      pages: write # to deploy
      id-token: write # Pages asks where a deployment comes from
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: main # with the commit that `publish` just pushed
          persist-credentials: false
      - run: pipx install .
      - run: ionoscore leaderboard --site site
      - uses: actions/upload-pages-artifact@7b1f4a764d45c48632c6b24a0339c27f5614fb0b # v4.0.0
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
