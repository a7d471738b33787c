# Applies a root, unless its plan would lose data. To let an intended destroy
# through, add an allow block with pipeline = "deploy" to .gcedrift.hcl.
name: Apply

on:
  push:
    branches: [main]

concurrency: apply

permissions:
  contents: read
  id-token: write # to sign in to Google Cloud

defaults:
  run:
    shell: bash

jobs:
  apply:
    runs-on: ubuntu-latest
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
          service_account: ${{ vars.APPLY_ACCOUNT }}
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      - name: Plan, guard and apply
        working-directory: infra
        run: |
          terraform init -input=false
          terraform plan -input=false -out=tfplan
          gcedrift guard tfplan --pipeline deploy
          terraform apply -input=false tfplan
