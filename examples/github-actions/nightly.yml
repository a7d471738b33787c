# Scans every root and environment each night, and fails only for what is new or
# unreadable. adopt.yml then opens a pull request for each one that has drifted.
# With the secret CHAT_WEBHOOK, the news goes to Slack or Google Chat.
name: Drift report

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: drift-report

permissions:
  contents: read
  id-token: write # to sign in to Google Cloud
  security-events: write # only for the SARIF upload
  actions: read # the same, in a private repository

defaults:
  run:
    shell: bash

jobs:
  scan:
    runs-on: ubuntu-latest
    outputs:
      drifted: ${{ steps.scan.outputs.drifted }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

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
      - name: Install modules and backends of every root with a lock file
        run: |
          git ls-files -z '*.terraform.lock.hcl' | while IFS= read -r -d '' lock; do
            root=$(dirname "$lock")
            # Terragrunt looks after a unit, and gcedrift after an environment's backend.
            if [ -f "$root/terragrunt.hcl" ]; then continue; fi
            backend=true
            if grep -qs backend_config "$root/.gcedrift.hcl"; then backend=false; fi
            terraform -chdir="$root" init -input=false -backend="$backend" || echo "::warning::terraform init failed for $lock"
          done

      - uses: actions/cache/restore@v4
        with:
          path: drift-baseline.json
          key: drift-baseline-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: drift-baseline-

      - name: Scan
        id: scan
        run: |
          baseline=()
          if [ -f drift-baseline.json ]; then baseline=(--baseline drift-baseline.json); fi
          mkdir drift
          status=0
          gcedrift scan --recursive "${baseline[@]}" \
            --report json=drift/report.json --report html=drift/report.html --report chat=drift/chat.json \
            --report sarif=drift/report.sarif --report markdown=drift/report.md || status=$?
          if [ -f drift/report.md ]; then cat drift/report.md >> "$GITHUB_STEP_SUMMARY"; fi
          if [ "$status" -eq 0 ] || [ "$status" -eq 2 ]; then
            cp drift/report.json drift-baseline.json
            echo complete=true >> "$GITHUB_OUTPUT"
            drifted=$(jq -c '[.findings[] | select(.severity != "info" and (.needs_decision | not))
              | {root, workspace, environment: (.environment // "")}] | unique' drift/report.json)
            if [ "$drifted" != '[]' ]; then echo "drifted=$drifted" >> "$GITHUB_OUTPUT"; fi
          fi
          exit "$status"

      - name: Post the news
        id: post
        if: ${{ !cancelled() }}
        env:
          CHAT_WEBHOOK: ${{ secrets.CHAT_WEBHOOK }}
          OUTCOME: ${{ steps.scan.outcome }}
        run: |
          if [ -z "$CHAT_WEBHOOK" ]; then exit 0; fi
          mkdir -p drift
          if [ ! -f drift/chat.json ]; then echo '{"text": "*gcedrift:* The scan failed; see its log."}' > drift/chat.json; fi
          # A message without news has one line.
          if [ "$OUTCOME" = success ] && ! grep -qF '\n' drift/chat.json; then exit 0; fi
          curl --fail --silent --show-error --retry 3 --max-time 30 --output /dev/null \
            --header 'Content-Type: application/json; charset=UTF-8' --data-binary @drift/chat.json "$CHAT_WEBHOOK"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: drift
          path: drift/

      # An incomplete scan must neither become the baseline nor close alerts.
      # News that could not be posted stays new.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.scan.outputs.complete && steps.post.outcome == 'success' }}
        with:
          path: drift-baseline.json
          key: drift-baseline-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.scan.outputs.complete }}
        with:
          sarif_file: drift/report.sarif
          category: gcedrift

  adopt:
    needs: scan
    if: ${{ !cancelled() && needs.scan.outputs.drifted }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.scan.outputs.drifted) }}
    permissions:
      contents: write
      pull-requests: write
      id-token: write
    uses: ./.github/workflows/adopt.yml
    secrets: inherit
    with:
      root: ${{ matrix.root }}
      workspace: ${{ matrix.workspace }}
      environment: ${{ matrix.environment }}
