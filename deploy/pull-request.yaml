# Copy this to .github/workflows/ in the repository of your Kettle files. See docs/deploying.md.
name: Kettle files
on: pull_request

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          # HEAD is the pull request merged into its base, and HEAD~1 is that base.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install
        id: install
        env:
          SAMOVAR_PACKAGE: ${{ vars.SAMOVAR_PACKAGE }}
        run: npm install --global "${SAMOVAR_PACKAGE:?Set this variable of the repository to the git URL of samovar.}"
      - name: Check
        run: samovar check .
      - name: Diff
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        # Exit code 1 means only that the files differ.
        run: samovar diff HEAD~1 HEAD --markdown >> "$GITHUB_STEP_SUMMARY" || test $? = 1
      - name: Test
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: samovar test
