#!/usr/bin/env bash
# Makes the built-in table of provider schemas, src/provider/schema/built_in.bin, from the real providers.
# It needs micromamba and Rust, and keeps its downloads in the user's cache folder.
set -euo pipefail
cd "$(dirname "$0")/../../.."
programs=${XDG_CACHE_HOME:-$HOME/.cache}/tftriage-schemas
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

current=(aws=6.46.0 azurerm=4.74.0 google=7.33.0 helm=3.1.2 kubectl=2.1.3 kubernetes=3.1.0
  local=2.9.0 postgresql=1.26.0 random=3.9.0 vault=5.9.0)
# The previous major releases. What they lack is marked as recent.
earlier=(aws=5.100.0 azurerm=3.62.1 google=6.49.2)

# Prints the schemas of the providers that are given as NAME=VERSION.
schemas_of() {
  local prefix folder
  prefix=$programs/$(cksum <<<"$*" | cut -d' ' -f1)
  folder=$(mktemp -d -p "$scratch")

  [[ -x $prefix/bin/terraform ]] ||
    micromamba create -y -q -p "$prefix" -c conda-forge terraform=1.15.5 "${@/#/terraform-provider-}" >&2
  printf 'provider "%s" {}\n' "${@%=*}" >"$folder/main.tf"
  echo 'resource "terraform_data" "brings_in_the_built_in_provider" {}' >>"$folder/main.tf"

  CHECKPOINT_DISABLE=1 "$prefix/bin/terraform" -chdir="$folder" init -plugin-dir="$prefix/plugins" >&2
  CHECKPOINT_DISABLE=1 "$prefix/bin/terraform" -chdir="$folder" providers schema -json
}

schemas_of "${current[@]}" >"$scratch/current.json"
schemas_of "${earlier[@]}" >"$scratch/earlier.json"

table=src/provider/schema/built_in
cargo run -q --example rebuild_schemas -- "$scratch/current.json" "$scratch/earlier.json" "$table.bin"
printf 'hashicorp/%s\n' "${current[@]/=/ }" >"$table.txt"
