name: specs

on:
  pull_request:
  push:
    branches: [main]

env:
  # What pip installs. Outside ptxgen's own repository, write "ptxgen[cuda] @ git+<the URL of ptxgen>@<a tag>".
  PTXGEN: .[cuda]
  # The folder that holds your ptxgen.toml.
  PROJECT: .

permissions:
  contents: read

concurrency:
  group: specs-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        id: install
        run: pip install "$PTXGEN"
      - name: Summarise what changes for callers
        if: github.event_name == 'pull_request'
        run: |
          # A breaking change is for the reviewer to judge. Only specs that cannot be read fail this step.
          status=0
          ptxgen -C "$PROJECT" diff HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
          if [ "$status" = 1 ]; then
            echo "::warning title=Breaking change::These specs break callers; see the job summary."
          else
            exit "$status"
          fi
      - name: Check that the rendered files are current
        run: ptxgen -C "$PROJECT" render --check
      - name: Verify with ptxas
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: ptxgen -C "$PROJECT" verify
