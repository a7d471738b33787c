# Opens a pull request with the edits that adopt one root's drift. It cannot
# change the state: a person does that after the merge, as the request says.
# The repository's settings must let Actions create pull requests.
name: Adopt drift

on:
  workflow_dispatch:
    inputs:
      root:
        description: Folder of the root module
        required: true
        default: infra

permissions:
  contents: write
  pull-requests: write
  id-token: write # to sign in to Google Cloud

defaults:
  run:
    shell: bash

jobs:
  adopt:
    runs-on: ubuntu-latest
    env:
      ROOT: ${{ inputs.root }}
    steps:
      - uses: actions/checkout@v5

      - name: Check out gcedrift
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.GCEDRIFT_REPOSITORY }}
          ref: ${{ vars.GCEDRIFT_REF }}
          token: ${{ secrets.GCEDRIFT_CHECKOUT_TOKEN || github.token }}
          path: gcedrift-source
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: gcedrift-source/go.mod
          cache-dependency-path: gcedrift-source/go.sum
      - name: Build gcedrift
        run: |
          go -C gcedrift-source build -o "$RUNNER_TEMP/bin/gcedrift" ./cmd/gcedrift
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
          rm -rf gcedrift-source

      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.READ_ONLY_ACCOUNT }}
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - run: terraform -chdir="$ROOT" init -input=false -lockfile=readonly

      - name: Edit the files
        run: |
          status=0
          gcedrift adopt "$ROOT" --format markdown --output "$RUNNER_TEMP/runbook.md" || status=$?
          # 2 means that something is left for a person; the runbook lists it.
          if [ "$status" -ne 0 ] && [ "$status" -ne 2 ]; then exit "$status"; fi
          cat "$RUNNER_TEMP/runbook.md" >> "$GITHUB_STEP_SUMMARY"
          gcedrift adopt "$ROOT" --write --partial

      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if git diff --quiet; then
            echo "No file needs an edit. The job's summary has any state commands."
            exit 0
          fi
          {
            echo "**After the merge, and before any apply,** run this to bring the state along:"
            printf '\n    gcedrift adopt %q --apply --partial\n\n' "$ROOT"
            if [ "$(wc -c < "$RUNNER_TEMP/runbook.md")" -lt 64000 ]; then
              cat "$RUNNER_TEMP/runbook.md"
            else
              echo "The runbook is in the summary of $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID."
            fi
          } > "$RUNNER_TEMP/body.md"
          branch="adopt-drift/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git switch --create "$branch"
          # Only tracked files: the sign-in step leaves a credentials file in the checkout.
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --all --message "Adopt drift in $ROOT"
          git push origin "$branch"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" --title "Adopt drift in $ROOT" --body-file "$RUNNER_TEMP/body.md"
