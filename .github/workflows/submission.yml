name: Submission

# A fork controls the workflows and artifacts of `pull_request`, so scoring must start from this trigger, which runs the
# base branch's file. The pull request is never checked out: `maintain check` reads one blob of it as data.
on: # zizmor: ignore[dangerous-triggers]
  pull_request_target:
    branches: [main]

permissions: {}

concurrency:
  group: submission-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  score:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    env:
      IONOSCORE_HOME: /tmp/ionoscore
    outputs:
      verdict: ${{ steps.verdict.outputs.json }}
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
      - run: ionoscore maintain check --head "$HEAD" --author "$AUTHOR" --verdict verdict.json
        timeout-minutes: 330
        env:
          HEAD: ${{ github.event.pull_request.head.sha }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
      - id: verdict
        if: ${{ !cancelled() }}
        run: echo "json=$(cat verdict.json)" >> "$GITHUB_OUTPUT"

  comment:
    needs: score
    if: ${{ !cancelled() && needs.score.outputs.verdict }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: pipx install .
      - run: ionoscore maintain comment --pull "$PULL" - <<< "$VERDICT"
        env:
          PULL: ${{ github.event.pull_request.number }}
          VERDICT: ${{ needs.score.outputs.verdict }}
          GITHUB_TOKEN: ${{ github.token }}
