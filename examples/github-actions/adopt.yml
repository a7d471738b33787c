# Opens a pull request that adopts one root's drift with files alone. Your usual
# plan and apply finish the adoption. A later run updates the same request.
# The repository's settings must let Actions create pull requests.
name: Adopt drift

on:
  workflow_call:
    inputs:
      root: { type: string, required: true }
      workspace: { type: string, required: true }
      environment: { type: string, required: true }
  workflow_dispatch:
    inputs:
      root:
        description: Folder of the root module
        required: true
        default: infra
      workspace:
        description: Its workspace
        default: default
      environment:
        description: Its environment in .gcedrift.hcl, if it declares any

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
      WORKSPACE: ${{ inputs.workspace }}
      ENVIRONMENT: ${{ inputs.environment }}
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
      - name: Install modules and providers
        run: |
          if [ -f "$ROOT/terragrunt.hcl" ]; then exit 0; fi
          backend=true
          if grep -qs backend_config "$ROOT/.gcedrift.hcl"; then backend=false; fi
          terraform -chdir="$ROOT" init -input=false -lockfile=readonly -backend="$backend"

      - name: Edit the files
        run: |
          state=(--workspace "$WORKSPACE")
          if [ -n "$ENVIRONMENT" ]; then state=(--environment "$ENVIRONMENT"); fi
          gcedrift adopt "$ROOT" "${state[@]}" --declarative --write --partial --format markdown --output "$RUNNER_TEMP/body.md"
          cat "$RUNNER_TEMP/body.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # Of new files only Terraform's: the sign-in step leaves a credentials file in the checkout.
          git add --update
          git ls-files -z --others --exclude-standard -- '*.tf' '*.tfvars' | xargs -0 --no-run-if-empty git add --
          if git diff --cached --quiet; then
            echo "Nothing could be adopted with files alone. The job's summary says why."
            exit 0
          fi
          if [ "$(wc -c < "$RUNNER_TEMP/body.md")" -ge 64000 ]; then
            echo "The report is in the summary of $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID." > "$RUNNER_TEMP/body.md"
          fi
          title="Adopt drift in $ROOT (${ENVIRONMENT:-$WORKSPACE})"
          branch="adopt-drift/$(printf %s "$ROOT-${ENVIRONMENT:-$WORKSPACE}" | tr -c 'A-Za-z0-9_-' -)"
          git switch --create "$branch"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' commit --message "$title"
          git push --force origin "$branch"
          if [ "$(gh pr list --head "$branch" --json number --jq length)" -gt 0 ]; then
            gh pr edit "$branch" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --base "$GITHUB_REF_NAME" --head "$branch" --title "$title" --body-file "$RUNNER_TEMP/body.md"
          fi
